from itertools import product
from random import Random

import pytest

import naql
from samples import read_demo_source, split_paragraphs

PROSE, OTHER_PROSE = (
    split_paragraphs(read_demo_source("en"))[1],
    split_paragraphs(read_demo_source("en-honeybees"))[1],
)
VALUES = {
    "binary": ["0", "1"],
    "sparse": ["0", "0", "0", "1"],
    "counts": list("0123"),
    "persian-digits": list("۰۱۲۳"),
    "decimals": [f"{value / 10}" for value in range(40)],
    "yes-no": ["yes", "no"],
    "yes-no-fa": ["بله", "خیر"],
    "yes-no-ml": ["അതെ", "അല്ല"],
    "yes-no-ur": ["ہاں", "نہیں"],
    "likert": ["Strongly agree", "Agree", "Neither agree nor disagree", "Disagree", "Strongly disagree"],
}
LABELS = sorted({word for word in read_demo_source("en").lower().split() if word.isalpha() and len(word) > 5})
LAYOUTS = {
    "tabs": lambda index, row: "\t".join(row),
    "spaces": lambda index, row: " ".join(row),
    "numbered": lambda index, row: "\t".join([f"Sample {index + 1}", *row]),
    "labelled": lambda index, row: (
        "| " + " | ".join([" ".join(LABELS[2 * index : 2 * index + 2]), *row]) + " |"
    ),
}


def generate_rows(name, rng):
    return [rng.choices(VALUES[name], k=6) for _ in range(24)]


def format_table(rows, layout="tabs"):
    return "\n".join(LAYOUTS[layout](index, row) for index, row in enumerate(rows))


def compare_tables(table, source_table):
    return naql.compare(f"{PROSE}\n\n{table}", f"{OTHER_PROSE}\n\n{source_table}").matches


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", VALUES)
def test_independent_tables_have_no_matches(name, layout):
    rng = Random(name + layout)
    assert compare_tables(*(format_table(generate_rows(name, rng), layout) for _ in range(2))) == []


@pytest.mark.parametrize("change_count", [0, 4])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", VALUES)
def test_copied_table_is_matched(name, layout, change_count):
    rng = Random(name + layout)
    rows = generate_rows(name, rng)
    source_table = format_table(rows, layout)
    for row in rng.sample(rows, change_count):
        row[2] = rng.choice([value for value in VALUES[name] if value != row[2]])
    table = format_table(rows, layout)
    matched_length = sum(match.end - match.start for match in compare_tables(table, source_table))
    assert 0.8 * len(table) <= matched_length <= len(table)


@pytest.mark.parametrize("seed", range(5))
def test_truth_tables_with_independent_outputs_have_no_matches(seed):
    rng = Random(seed)
    tables = (
        "A\tB\tC\tD\tE\tOutput\n"
        + format_table([[*inputs, rng.choice("01")] for inputs in product("01", repeat=5)])
        for _ in range(2)
    )
    assert compare_tables(*tables) == []


def test_copied_prose_is_matched_without_the_independent_table_after_it():
    rng = Random(0)
    suspect, source = (f"{PROSE}\n\n{format_table(generate_rows('counts', rng))}" for _ in range(2))
    [match] = naql.compare(suspect, source).matches
    assert suspect[match.start : match.end].startswith(PROSE)
    assert match.end < len(PROSE) + 12


def test_prose_with_many_numbers_is_matched():
    text = "Yields were 12, 15, 19 and 23 tonnes in 1990, 1991, 1992 and 1993, against 8, 9 and 11 in 1980."
    [match] = compare_tables(text, text)
    assert (match.end - match.start, match.kind) == (len(text), "copied")
