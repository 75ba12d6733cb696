"""Model-written test cases for common spelling and keyboard variants."""

import json
from pathlib import Path

import pytest

import naql

CASES = list(map(json.loads, Path(__file__).with_name("cases.jsonl").read_bytes().splitlines()))


def parametrize_cases(kind):
    return pytest.mark.parametrize(
        "case", [case for case in CASES if case["kind"] == kind], ids=lambda case: case["id"]
    )


@parametrize_cases("same")
def test_spelling_variants_form_one_copied_match(case):
    for suspect, source in ((case["a"], case["b"]), (case["b"], case["a"])):
        result = naql.compare(suspect, source)
        assert (result.language, [match.kind for match in result.matches]) == (case["lang"], ["copied"])
        assert result.coverage >= 0.95


@parametrize_cases("distinct")
def test_different_word_prevents_full_copied_match(case):
    first, second = naql.analyze(case["a"]).normalized, naql.analyze(case["b"]).normalized
    assert sum(first_form != second_form for first_form, second_form in zip(first, second, strict=True)) == 1
    full_copy = (0, len(case["b"]), "copied")
    assert full_copy not in [
        (match.start, match.end, match.kind) for match in naql.compare(case["b"], case["a"]).matches
    ]


@parametrize_cases("unrelated")
def test_unrelated_texts_do_not_match(case):
    assert not naql.compare(case["b"], case["a"]).matches


@parametrize_cases("sentences")
def test_sentence_boundaries(case):
    assert [case["text"][start:end] for start, end in naql.analyze(case["text"]).sentences] == case[
        "sentences"
    ]
