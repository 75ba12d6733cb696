"""Write the text pairs for speed.py: python benchmarks/texts.py DATA OUT

Each subdirectory of OUT gets a suspect.txt and a source.txt.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

import naql
from naql.train.compose import edit_words

CORPORA = {"en": "pan13", "fa": "align-fa", "ur": "align-ur", "ml": "align-ml"}
CHARACTER_COUNTS = {"essay": 6000, "thesis": 300_000}
ENGLISH_BOOK_CHARACTER_COUNTS = {"book": 620_000, "ten-books": 6_200_000}
_SENTENCES_PER_PASSAGE, _COPY_INTERVAL = 8, 10


def read_unique_sentences(corpus: Path) -> list[str]:
    texts = [
        path.read_text("utf-8-sig") for part in ("src", "susp") for path in sorted(corpus.glob(f"{part}/*"))
    ]
    sentences = (text[start:end] for text in texts for start, end in naql.analyze(text).sentences.tolist())
    return list(dict.fromkeys(" ".join(sentence.split()) for sentence in sentences))


def compose_pair(sentences: list[str], character_count: int) -> tuple[str, str]:
    """Return a suspect and a source of about `character_count` characters each, built from `sentences`.

    Their passages differ, except that every tenth is copied with a fifth of its words edited.
    """
    random, suspect, source, size = Random(0), [], [], 0
    for passage_index, start in enumerate(range(0, len(sentences), 2 * _SENTENCES_PER_PASSAGE)):
        source_passage, suspect_passage = (
            sentences[start : start + _SENTENCES_PER_PASSAGE],
            sentences[start + _SENTENCES_PER_PASSAGE : start + 2 * _SENTENCES_PER_PASSAGE],
        )
        if passage_index % _COPY_INTERVAL == 1:
            suspect_passage = [
                edit_words(sentence, 0.2, " ".join(suspect_passage).split(), random)
                for sentence in source_passage
            ]
        source.append(" ".join(source_passage))
        suspect.append(" ".join(suspect_passage))
        size += len(source[-1]) + len(suspect[-1])
        if size >= 2 * character_count:
            return "\n\n".join(suspect), "\n\n".join(random.sample(source, len(source)))
    sys.exit(f"a corpus has too few sentences for two texts of {character_count:,} characters")


def generate_translated_pairs(data_directory: Path) -> Iterator[tuple[str, tuple[str, str]]]:
    documents = list(map(json.loads, (data_directory / "parallel" / "ntrex.jsonl").read_bytes().splitlines()))
    for name, selected_documents in (("essay", documents[:2]), ("thesis", documents)):
        suspect, source = (
            "\n\n".join(" ".join(document[code]) for document in selected_documents) for code in ("fa", "en")
        )
        yield f"fa-en-{name}", (suspect, source)


def generate_repetitive_pairs() -> Iterator[tuple[str, tuple[str, str]]]:
    random = Random(0)
    for suffix, scale in (("", 1), ("-tenth", 0.1)):
        sentence = "The keeper climbed the tower every evening to light the lamp. " * int(50_000 * scale)
        letters = "".join(random.choices("etaoinshrdlu", k=int(1_000_000 * scale)))
        rows = (" ".join(str(random.randrange(100)) for _ in range(8)) for _ in range(int(80_000 * scale)))
        lines = list(rows)
        yield f"sentence{suffix}", (sentence, sentence)
        yield f"letters{suffix}", (letters, letters)
        yield f"numbers{suffix}", ("\n".join(lines[::2]), "\n".join(lines[1::2]))


def generate_pairs(data_directory: Path) -> Iterator[tuple[str, tuple[str, str]]]:
    for code, corpus in CORPORA.items():
        sentences = read_unique_sentences(data_directory / corpus)
        for name, character_count in (
            CHARACTER_COUNTS | ENGLISH_BOOK_CHARACTER_COUNTS if code == "en" else CHARACTER_COUNTS
        ).items():
            yield f"{code}-{name}", compose_pair(sentences, character_count)
    yield from generate_translated_pairs(data_directory)
    yield from generate_repetitive_pairs()


if __name__ == "__main__":
    for name, texts in generate_pairs(Path(sys.argv[1])):
        directory = Path(sys.argv[2], name)
        directory.mkdir(parents=True)
        for side, text in zip(("suspect", "source"), texts, strict=True):
            (directory / f"{side}.txt").write_text(text, "utf-8")
