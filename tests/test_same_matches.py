"""Tests that matches do not depend on spelling variants, file format or batch size."""

import html
import random

import pytest

import naql
from file_builders import build_docx, build_docx_run
from naql.align import engine, match_features
from samples import DEMO, read_demo_essay, read_demo_source

REUSED_ESSAYS = ["en-paraphrased", "fa-edited", "ml-edited", "ur-paraphrased"]
SPELLING_VARIANTS = {
    "en": [("fi", "ﬁ"), ("o", "о"), ("'", "’"), ("tion", "\xadtion")],
    "fa": [("ی", "ي"), ("ک", "ك"), ("ست", "سـت"), ("ب", "بَ")],
    "ml": [("ൽ", "ല്\u200d"), ("ൻ", "ന്\u200d"), ("ർ", "ര്\u200d"), ("ോ", "\u0d47\u0d3e")],
    "ur": [("ک", "ك"), ("ی", "ي"), ("ست", "سـت")],
}


def find_matched_words(suspect, name):
    """Return the normalized words, source offsets and kind of each match of `suspect` in its demo source."""
    text = suspect if isinstance(suspect, str) else naql.read(suspect).text
    matches = naql.compare(suspect, read_demo_source(name[:2])).matches
    assert matches
    return [
        (
            naql.analyze(text[match.start : match.end], name[:2]).normalized,
            match.source_start,
            match.source_end,
            match.kind,
        )
        for match in matches
    ]


@pytest.mark.parametrize("name", REUSED_ESSAYS)
@pytest.mark.parametrize("seed", range(4))
def test_matches_are_invariant_to_spelling_variants(name, seed):
    rng = random.Random(seed)

    def apply_random_variant(word):
        old, new = rng.choice(SPELLING_VARIANTS[name[:2]])
        return word.replace(old, new, 1)

    text = " ".join(map(apply_random_variant, read_demo_essay(name).split(" ")))
    assert text != read_demo_essay(name)
    assert find_matched_words(text, name) == find_matched_words(read_demo_essay(name), name)


@pytest.mark.parametrize("name", REUSED_ESSAYS)
def test_matches_are_invariant_to_file_format(name, tmp_path):
    text = read_demo_essay(name)
    paragraphs = text.strip().split("\n\n")
    files = {
        "utf-16.txt": text.replace("\n", "\r\n").encode("utf-16"),
        "essay.md": f"# {text}".encode(),
        "essay.html": "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs).encode(),
        "essay.docx": build_docx(
            "".join(f"<w:p>{build_docx_run(paragraph)}</w:p>" for paragraph in paragraphs)
        ),
    }
    for file_name, content in files.items():
        (tmp_path / file_name).write_bytes(content)
        assert find_matched_words(tmp_path / file_name, name) == find_matched_words(text, name), file_name


def test_matches_are_invariant_to_batch_size(monkeypatch):
    expected = naql.check(DEMO / "essays", DEMO / "sources", jobs=1)
    for word_count, passage_count in ((1, 600), (1_000_000, 1), (2000, 3)):
        monkeypatch.setattr(engine, "_WORDS_PER_BATCH", word_count)
        monkeypatch.setattr(match_features, "_PASSAGE_BATCH_SIZE", passage_count)
        assert naql.check(DEMO / "essays", DEMO / "sources", jobs=1) == expected
