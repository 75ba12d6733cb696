"""Print each pack's sentence splitting F1, language identification accuracy and analysis speed.

python benchmarks/languages.py CORPORA

CORPORA contains treebanks/CODE.conllu, parallel/ntrex.jsonl, pan13 and align-CODE.
"""

import json
import re
import sys
import time
from itertools import accumulate
from pathlib import Path

import naql
from naql.text.analyzer import Analyzer

ENDS_IN_PUNCTUATION = re.compile(r"[.!?؟۔…][\"'”’»)\]]*$")
ARABIC_KEYBOARD = str.maketrans("یکہ", "يكه")
TIMED_CHARACTERS = 2_400_000


def read_treebank_sentences(path: Path) -> list[str]:
    return re.findall(r"^# text = (.*\S)", path.read_text(encoding="utf-8"), re.MULTILINE)


def compute_sentence_f1(sentences: list[str]) -> float:
    sentences = list(filter(ENDS_IN_PUNCTUATION.search, sentences))
    expected_ends = {end - 1 for end in accumulate(len(sentence) + 1 for sentence in sentences)}
    detected_ends = set(naql.analyze(" ".join(sentences)).sentences[:, 1].tolist())
    return 2 * len(expected_ends & detected_ends) / (len(expected_ends) + len(detected_ends))


def format_identification_accuracy(sentences: list[str], code: str) -> str:
    """Return how many pairs of `sentences`, and their Arabic-keyboard variants, are identified as `code`."""
    texts = list(map(" ".join, zip(sentences[::2], sentences[1::2], strict=False)))
    texts += [variant for text in texts if (variant := text.translate(ARABIC_KEYBOARD)) != text]
    correct_count = sum(
        analysis.language == code for analysis in Analyzer(naql.languages()).analyze_texts(texts)
    )
    return f"{correct_count} of {len(texts)}"


def read_timing_sample(corpus: Path) -> list[str]:
    texts, character_count = [], 0
    for path in sorted(corpus.glob("s*/*.txt"), key=lambda path: path.name[::-1]):
        if character_count < TIMED_CHARACTERS:
            texts.append(path.read_text(encoding="utf-8"))
            character_count += len(texts[-1])
    return texts


def measure_seconds_per_character(texts: list[str]) -> float:
    start = time.process_time()
    Analyzer(naql.languages()).analyze_texts(texts)
    return (time.process_time() - start) / sum(map(len, texts))


def main(corpora: Path) -> None:
    documents = list(map(json.loads, (corpora / "parallel" / "ntrex.jsonl").read_bytes().splitlines()))
    corpus_names = {"en": "pan13", "fa": "align-fa", "ml": "align-ml", "ur": "align-ur"}
    texts = {code: read_timing_sample(corpora / corpus_name) for code, corpus_name in corpus_names.items()}
    rounds = [
        {code: measure_seconds_per_character(sample) for code, sample in texts.items()} for _ in range(7)
    ]
    fastest = {code: min(timings[code] for timings in rounds) for code in texts}
    print("| Pack | Sentence ends, F1 | Identified | Time a character, English = 1 |\n|---|---|---|---|")
    for code in corpus_names:
        treebank = read_treebank_sentences(corpora / "treebanks" / f"{code}.conllu")
        news = [sentence for document in documents for sentence in document[code]]
        metrics = (
            f"{compute_sentence_f1(treebank):.4f} | {format_identification_accuracy(news + treebank, code)}"
        )
        print(f"| {code} | {metrics} | {fastest[code] / fastest['en']:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
