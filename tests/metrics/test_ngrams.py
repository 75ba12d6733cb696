from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from naql.metrics.lcs import compute_lcs_length
from naql.metrics.ngrams import (
    compute_containment,
    compute_resemblance,
    compute_resemblance_matrix,
    hash_ngrams,
)

UNITS = st.lists(st.integers(0, 3), max_size=30)
quick_settings = settings(derandomize=True, deadline=None, max_examples=150)


def hash_units(units, n):
    return hash_ngrams(np.array(units, np.uint64), n)


def count_ngrams(units, n):
    return Counter(tuple(units[start : start + n]) for start in range(len(units) - n + 1))


def compute_reference_lcs(suspect, source):
    row = [0] * (len(source) + 1)
    for unit in suspect:
        above = row[:]
        for column, source_unit in enumerate(source):
            row[column + 1] = (
                above[column] + 1 if unit == source_unit else max(row[column], above[column + 1])
            )
    return row[-1]


@quick_settings
@given(UNITS, UNITS, st.integers(1, 11))
def test_metrics_follow_their_definitions(suspect, source, n):
    suspect_counts, source_counts = count_ngrams(suspect, n), count_ngrams(source, n)
    grams = hash_units(suspect, n), hash_units(source, n)
    assert compute_resemblance(*grams) == len(suspect_counts.keys() & source_counts.keys()) / max(
        len(suspect_counts.keys() | source_counts.keys()), 1
    )
    assert compute_containment(*grams) == (suspect_counts & source_counts).total() / max(
        suspect_counts.total(), 1
    )


@quick_settings
@given(st.lists(UNITS, max_size=4), st.lists(UNITS, max_size=4))
def test_matrix_matches_pairwise_resemblance(suspects, sources):
    rows, columns = ([hash_units(units, 2) for units in side] for side in (suspects, sources))
    assert compute_resemblance_matrix(rows, columns).tolist() == [
        [compute_resemblance(row, column) for column in columns] for row in rows
    ]


def test_ngrams_stay_within_their_group():
    units = np.arange(5, dtype=np.uint64)
    assert (
        hash_ngrams(units, 2, np.array([0, 0, 1, 1, 1])).tolist() == hash_ngrams(units, 2)[[0, 2, 3]].tolist()
    )


@pytest.mark.parametrize(("length", "vocabulary_size"), [(0, 2), (20, 3), (400, 5), (600, 700)])
def test_lcs_matches_dynamic_programming_reference(length, vocabulary_size):
    rng = np.random.default_rng(length)
    words = rng.integers(0, 2**64, vocabulary_size, np.uint64)
    suspect, source = rng.choice(words, length), rng.choice(words, length + 7)
    assert compute_lcs_length(suspect, source) == compute_reference_lcs(suspect.tolist(), source.tolist())
