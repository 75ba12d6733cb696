import numpy as np
import pytest

from naql.align.spans import Spans
from naql.numeric.join import group_equal_keys, is_member, join_keys
from naql.text.hashing import mix_hashes


def generate_keys(rng, count, key_limit):
    return mix_hashes(rng.integers(1, key_limit, count).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15))


@pytest.mark.parametrize("seed", range(20))
def test_join_keys_matches_nested_loop(seed):
    rng = np.random.default_rng(seed)
    left, right = generate_keys(rng, seed * 7, 40), generate_keys(rng, 90 - seed * 4, 60)
    expected = {
        (i, j)
        for i, left_key in enumerate(left)
        for j, right_key in enumerate(right)
        if left_key == right_key
    }
    actual = list(zip(*(side.tolist() for side in join_keys(left, right, 10_000)), strict=True))
    assert sorted(actual) == sorted(expected)
    assert is_member(left, right).tolist() == [key in right for key in left]


def test_high_frequency_key_is_paired_in_order():
    left, right = join_keys(np.full(1000, 7, np.uint64), np.full(1000, 7, np.uint64), 64)
    assert left.tolist() == right.tolist() == list(range(1000))


def test_keys_differing_in_low_bits_form_separate_groups():
    order, is_first = group_equal_keys(np.array([1, 2, 1, 2, 1], np.uint64))
    assert order.tolist() == [0, 2, 4, 1, 3]
    assert is_first.tolist() == [True, False, False, True, False]


@pytest.mark.parametrize("seed", range(10))
def test_span_overlaps_match_nested_loop(seed):
    rng = np.random.default_rng(seed)

    def generate_spans(count):
        start = rng.integers(0, 60, count)
        end = start + rng.integers(1, 25, count)
        return Spans.of(rng.integers(0, 3, count), start, end, start, end)

    left, right = generate_spans(15), generate_spans(seed * 2)
    expected = [
        (i, j)
        for i in range(len(left))
        for j in range(len(right))
        if left.pair[i] == right.pair[j] and left.start[i] < right.end[j] and right.start[j] < left.end[i]
    ]
    assert sorted(zip(*(rows.tolist() for rows in left.find_overlaps(right)), strict=True)) == expected
