"""The workload that defines the benchmarks' unit of time: python benchmarks/yardstick.py CORPUS

On one core and in plain Python, it reads both files of every pair of a corpus in PAN's layout, and
counts the word 5-grams that they have in common. One yardstick is the time this takes on `pan13`.
"""

import sys
from pathlib import Path

NGRAM_LENGTH = 5


def read_ngrams(path: Path) -> set[tuple[str, ...]]:
    words = path.read_text("utf-8").lower().split()
    shifted = [words[shift:] for shift in range(NGRAM_LENGTH)]
    return set(zip(*shifted, strict=False))


def count_shared_ngrams(corpus: Path) -> int:
    names = (corpus / "pairs").read_text("utf-8-sig").split()
    count = 0
    for suspect, source in zip(names[::2], names[1::2], strict=True):
        count += len(read_ngrams(corpus / "susp" / suspect) & read_ngrams(corpus / "src" / source))
    return count


if __name__ == "__main__":
    print(count_shared_ngrams(Path(sys.argv[1])))
