import json
import random
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import naql
from naql.edits import methods

CASES = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "languages/cases.jsonl").read_text("utf-8").splitlines()
]
PASSAGE = (
    "The council met on Monday to discuss the new bridge. Engineers had warned that the old one was unsafe. "
    "Shopkeepers fear that the work will keep customers away for months."
)


def parametrize_cases(kind):
    return pytest.mark.parametrize(
        "case", [case for case in CASES if case["kind"] == kind], ids=lambda case: case["id"]
    )


def describe_edits(suspect, source, **options):
    return [
        (edit.kind, source[edit.source_start : edit.source_end], suspect[edit.start : edit.end])
        for edit in naql.explain(suspect, source, **options)
    ]


@parametrize_cases("same")
def test_surface_form_and_spacing_variants_produce_no_edits(case):
    assert describe_edits(case["b"], case["a"]) == describe_edits(case["a"], case["b"]) == []


@parametrize_cases("distinct")
def test_changed_word_produces_one_substitution(case):
    [(kind, old_text, new_text)] = describe_edits(case["b"], case["a"])
    assert (kind, case["word_a"] in old_text, case["word_b"] in new_text) == ("substitution", True, True)


@pytest.mark.parametrize(
    ("suspect", "source", "expected"),
    [
        (
            "It runs with minimal or no change.",
            "It runs with little or no change.",
            [("substitution", "little", "minimal")],
        ),
        ("The very old bridge fell down.", "The old bridge fell down.", [("insertion", "", "very")]),
        ("The bridge fell down.", "The bridge fell down last night.", [("deletion", "last night", "")]),
        (
            "On Monday the council met in secret.",
            "The council met in secret on Monday.",
            [("reordering", "on Monday", "On Monday")],
        ),
        ("dog", "cat", [("substitution", "cat", "dog")]),
        ("a web page", "a webpage", []),
        ("Some words.", "", [("insertion", "", "Some words")]),
        ("…", "Some words.", [("deletion", "Some words", "")]),
        ("", "", []),
        ("او دیروز کتاب زیبایی خرید.", "او ديروز كتاب قشنگی خريد.", [("substitution", "قشنگی", "زیبایی")]),
        ("من به مدرسه می روم", "من به مدرسه می‌روم", []),
        ("دیروز علی به بازار رفت.", "علی به بازار رفت دیروز.", [("reordering", "دیروز", "دیروز")]),
        ("وہ کل بہت جلدی اسکول گیا۔", "وہ کل جلدی اسکول گیا۔", [("insertion", "", "بہت")]),
        ("یہ آپ کیلئے ہے", "یہ آپ کے لیے ہے", []),
        ("കുട്ടി ഇന്നലെ പുസ്തകം വാങ്ങി.", "കുട്ടി ഇന്നലെ പുതിയ പുസ്തകം വാങ്ങി.", [("deletion", "പുതിയ", "")]),
        (
            "കുട്ടി ഇന്നലെ രാവിലെ അവ കടയിൽ നിന്ന് വാങ്ങി.",
            "കുട്ടി ഇന്നലെ രാവിലെ കടയിൽ നിന്ന് വാങ്ങി.",
            [("insertion", "", "അവ")],
        ),
    ],
)
def test_explain_returns_expected_edits(suspect, source, expected):
    assert describe_edits(suspect, source) == expected


def test_swapped_short_words_are_reorderings():
    assert {kind for kind, _, _ in describe_edits("The man bit the dog.", "The dog bit the man.")} == {
        "reordering"
    }


def test_empty_span_is_at_insertion_point():
    [edit] = naql.explain("The very old bridge fell.", "The old bridge fell.")
    assert (edit.start, edit.end, edit.source_start, edit.source_end) == (4, 8, 3, 3)


def test_inserted_and_moved_sentences_are_single_edits():
    first, second, third = (f"{sentence.strip()}." for sentence in PASSAGE.split(".")[:3])
    inserted = "A local poet wrote to the paper about the ducks"
    assert describe_edits(f"{first} {inserted}. {second} {third}", PASSAGE) == [("insertion", "", inserted)]
    assert describe_edits(f"{third} {first} {second}", PASSAGE) == [("reordering", third[:-1], third[:-1])]


def test_removing_all_spaces_produces_no_edits():
    assert describe_edits(PASSAGE.replace(" ", ""), PASSAGE) == []


def test_matches_argument_restricts_edits_to_matches():
    suspect = "My own opening has nothing to do with it. " + PASSAGE.replace("warned", "cautioned")
    matches = naql.compare(suspect, PASSAGE).matches
    assert describe_edits(suspect, PASSAGE, matches=matches) == [("substitution", "warned", "cautioned")]


def test_long_text_produces_only_actual_edits():
    rng = random.Random(0)
    words = [rng.choice(PASSAGE.replace(".", "").lower().split()) for _ in range(5000)]
    edited_words = [*words[:1000], "zebra", *words[1001:4000], "quietly", *words[4000:]]
    assert describe_edits(" ".join(edited_words), " ".join(words)) == [
        ("substitution", words[1000], "zebra"),
        ("insertion", "", "quietly"),
    ]


WORD_LISTS = st.lists(
    st.sampled_from([*PASSAGE.split()[:16], "2.5", "web", "page", "webpage", "ی", "خانه", "അവ"]), max_size=25
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(WORD_LISTS, WORD_LISTS)
def test_edits_are_disjoint_and_unedited_text_is_equal(suspect, source):
    texts = " ".join(suspect), " ".join(source)
    edits = naql.explain(*texts)
    spans_by_side = (
        [(edit.start, edit.end) for edit in edits],
        [(edit.source_start, edit.source_end) for edit in edits],
    )
    remainders = []
    for text, spans in zip(texts, spans_by_side, strict=True):
        spans = [(0, 0), *sorted(span for span in spans if span[1] > span[0]), (len(text), len(text))]
        assert all(previous[1] <= following[0] for previous, following in pairwise(spans))
        remainder = "".join(text[previous[1] : following[0]] for previous, following in pairwise(spans))
        remainders.append("".join(filter(str.isalnum, remainder.lower())).replace("ی", ""))
    assert remainders[0] == remainders[1]
    for edit in edits:
        assert (edit.start == edit.end) == (edit.kind == "deletion")
        assert (edit.source_start == edit.source_end) == (edit.kind == "insertion")


def test_unknown_method_and_oversized_passage_raise_usage_error(monkeypatch):
    with pytest.raises(naql.UsageError, match="choose from: default, paper"):
        naql.explain("a", "b", method="best")
    monkeypatch.setattr(methods, "MAX_PASSAGE_WORDS", 10)
    with pytest.raises(naql.UsageError, match="over the limit of 10"):
        naql.explain(PASSAGE, "b")
