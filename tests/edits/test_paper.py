"""The English examples are those of Alvi, Stevenson and Clough (2021), CC BY 4.0."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import naql
from naql.api.explain import compute_explanations
from naql.edits.paper import find_sentence_edits
from naql.edits.paper.patterns import load_paraphrase_rules
from naql.edits.paper.sentences import get_rejection_reason
from naql.edits.paper.substitution import align_smith_waterman
from naql.edits.tiling import find_greedy_tiles
from naql.text.pack import LanguagePack


def describe_edits(suspect, source, language="en"):
    """Return `(kind, source text, suspect text)` per edit, without the filter, which rejects short pairs."""
    edits = find_sentence_edits(naql.analyze(suspect, language), naql.analyze(source, language))
    return [
        (edit.kind, source[edit.source_start : edit.source_end], suspect[edit.start : edit.end])
        for edit in edits
    ]


@pytest.mark.parametrize(
    ("language", "left", "right"),
    [
        ("en", "I saw the cat", "The cat I saw"),
        ("en", "apples carrots bananas", "bananas carrots apples"),
        ("en", "University of Stanford", "Stanford University"),
        ("en", "apples and oranges", "oranges and apples"),
        ("en", "cars and trucks", "cars, trucks"),
        ("en", "PageRank Algorithm is a trademark of Google", "A trademark of Google has PageRank Algorithm"),
        ("en", "tail of the cat", "the cat’s tail"),
        (
            "en",
            "It is intended to help reuse existing code with little or no modification",
            "With little or no modification it is intended to help reuse existing code",
        ),
        ("fa", "نامه توسط علی", "علی نامه را"),
        ("ur", "لاہور کی یونیورسٹی", "یونیورسٹی لاہور"),
        ("ml", "കൊച്ചി എന്ന നഗരം", "നഗരം കൊച്ചി"),
    ],
)
def test_reorderings_are_detected_in_both_directions(language, left, right):
    assert describe_edits(left, right, language) == [("reordering", right, left)]
    assert describe_edits(right, left, language) == [("reordering", left, right)]


@pytest.mark.parametrize(
    ("suspect", "source", "new_text", "old_text"),
    [
        ("with minimal or no change", "with little or no change", "minimal", "little"),
        ("Long documents score badly", "Longer documents score badly", "Long", "Longer"),
        ("because they score badly", "because the documents score badly", "they", "the documents"),
        ("each sub problem is solved", "each subproblem is solved", "sub problem", "subproblem"),
        ("the web page that people often visit", "people often visit the webpage", "web page", "webpage"),
        ("required by every single user", "every single user will need", "required", "need"),
    ],
)
def test_substitutions_are_detected(suspect, source, new_text, old_text):
    assert ("substitution", old_text, new_text) in describe_edits(suspect, source)


def test_stopwords_and_unrelated_words_require_identical_context():
    assert describe_edits("will every single user", "every single user would") == []
    assert describe_edits("banana every single user", "every single user tribunal") == []


def test_reordering_counts_as_identical_context():
    assert describe_edits("Stanford University opened early", "University of Stanford began early") == [
        ("reordering", "University of Stanford", "Stanford University"),
        ("substitution", "began", "opened"),
    ]


def test_smith_waterman_is_local_and_allows_gaps():
    assert align_smith_waterman("xxabyc", "abcz") == [(2, 0), (3, 1), (5, 2)]
    assert align_smith_waterman("a" + "x" * 11 + "bc", "abc") == [(12, 1), (13, 2)]


@pytest.mark.parametrize(
    ("suspect", "source", "expected_reason"),
    [
        ("abcxyz", "abcdef", None),
        ("abcx", "abcde", "fewer than 5 words"),
        ("abc" + "x" * 38, "abc" + "x" * 30, "more than 40"),
        ("abwxyz", "abcdef", "share fewer than 3"),
        ("abcdyz", "abcdef", "differ in fewer than 3"),
        ("abcxxxx", "abcyyyy", "cosine under 0.25"),
        ("abcde", "abcdefghi", "under 60%"),
        ("abcdef", "abcdefghij", None),
    ],
)
def test_filter_returns_rejection_reason(suspect, source, expected_reason):
    actual_reason = get_rejection_reason(
        *(np.array(list(map(ord, words)), np.uint64) for words in (suspect, source))
    )
    assert expected_reason in actual_reason if expected_reason else actual_reason is None


def test_passage_is_explained_per_sentence():
    source = "Rain fell. The big dog quickly crossed the busy road. Nobody saw where it went after that."
    suspect = "Nobody saw where it went after that. The large dog rapidly crossed the crowded road."
    [explanation] = compute_explanations(suspect, source, "paper")
    assert [suspect[edit.start : edit.end] for edit in explanation.edits] == ["large", "rapidly", "crowded"]
    assert [(sentence.start, sentence.end) for sentence in explanation.left_out] == [(0, 36)]
    assert naql.explain("Some words here.", "", "paper") == naql.explain("", "Some words.", "paper") == []


@settings(derandomize=True, deadline=None)
@given(*[st.lists(st.integers(0, 2), max_size=16)] * 2, st.integers(1, 3))
def test_greedy_tiling_matches_brute_force_reference(suspect, source, min_length):
    expected, suspect_remaining, source_remaining = [], suspect[:], source[:]
    for length in range(16, min_length - 1, -1):
        for start in range(len(suspect_remaining) - length + 1):
            for source_start in range(len(source_remaining) - length + 1):
                if (
                    suspect_remaining[start : start + length]
                    == source_remaining[source_start : source_start + length]
                ):
                    (
                        suspect_remaining[start : start + length],
                        source_remaining[source_start : source_start + length],
                    ) = "a" * length, "b" * length
                    expected.append((start, source_start, length))
    assert find_greedy_tiles(np.array(suspect, np.uint64), np.array(source, np.uint64), min_length) == sorted(
        expected
    )


def test_pattern_file_is_optional_and_invalid_pattern_is_reported(tmp_path):
    assert (("X", "Y"), ("Y", "X")) in load_paraphrase_rules(LanguagePack(directory=tmp_path)).pattern_pairs
    (tmp_path / "paraphrases.yaml").write_text("format: 1\npatterns: [X of Y = X]")
    with pytest.raises(naql.UsageError, match=r"paraphrases\.yaml .* 'X of Y = X'"):
        load_paraphrase_rules(LanguagePack(directory=tmp_path))
