import math
import random

import pytest

from naql.evaluate.measures import Measures, measure, measure_micro

PAIR = ("suspect", "source")


def to_character_sets(pair, span):
    suspect = {("suspect", pair[0], offset) for offset in range(*span[:2])}
    return suspect, {("source", pair[1], offset) for offset in range(*span[2:])}


def compute_reference_measures(cases, detections):
    """Return the macro and micro measures as Potthast et al. (2010) define them, on sets of characters."""
    case_sets, detection_sets = (
        [to_character_sets(pair, span) for pair, spans in side.items() for span in set(spans)]
        for side in (cases, detections)
    )

    def intersect_spans(a, b):
        return (a[0] & b[0]) | (a[1] & b[1]) if a[0] & b[0] and a[1] & b[1] else set()

    def compute_mean_fraction(spans, covering_spans):
        fractions = [
            len(set().union(*(intersect_spans(a, b) for b in covering_spans))) / len(a[0] | a[1])
            for a in spans
        ]
        return sum(fractions) / len(fractions)

    def count_characters(passages):
        return len(set().union(*(a | b for a, b in passages)))

    counts = [
        count
        for case in case_sets
        if (count := sum(bool(intersect_spans(case, detection)) for detection in detection_sets))
    ]
    granularity = sum(counts) / len(counts) if counts else 1
    correct_count = len(set().union(*(intersect_spans(a, b) for a in case_sets for b in detection_sets)))
    return (
        (
            compute_mean_fraction(detection_sets, case_sets),
            compute_mean_fraction(case_sets, detection_sets),
            granularity,
        ),
        (
            correct_count / count_characters(detection_sets),
            correct_count / count_characters(case_sets),
            granularity,
        ),
    )


def generate_spans(rng):
    def generate_span():
        start, source_start = rng.randrange(30), rng.randrange(30)
        return start, start + rng.randint(1, 25), source_start, source_start + rng.randint(1, 25)

    pairs = [(suspect, source) for suspect in "ab" for source in "ac"]
    return {pair: [generate_span() for _ in range(rng.randint(1, 3))] for pair in rng.sample(pairs, 3)}


def test_measures_match_set_based_reference():
    rng = random.Random(0)
    for _ in range(200):
        cases, detections = generate_spans(rng), generate_spans(rng)
        for function, expected in zip(
            (measure, measure_micro), compute_reference_measures(cases, detections), strict=True
        ):
            actual = function(cases, detections)
            assert (actual.precision, actual.recall, actual.granularity) == pytest.approx(expected)


def test_case_split_into_two_detections_has_granularity_two():
    actual = measure({PAIR: [(0, 100, 0, 100)]}, {PAIR: [(0, 25, 0, 25), (75, 125, 75, 125)]})
    assert actual == Measures(precision=0.75, recall=0.5, granularity=2)
    assert actual.plagdet == pytest.approx(0.6 / math.log2(3))


def test_detection_must_overlap_case_in_both_texts():
    assert measure({PAIR: [(0, 100, 0, 100)]}, {PAIR: [(0, 100, 100, 200)]}).plagdet == 0


def test_duplicate_detection_counts_once():
    assert measure({PAIR: [(0, 9, 0, 9)]}, {PAIR: [(0, 9, 0, 9)] * 2}).plagdet == 1


@pytest.mark.parametrize("function", [measure, measure_micro])
def test_empty_cases_or_detections_give_boundary_scores(function):
    one_span = {PAIR: [(0, 9, 0, 9)]}
    assert function({PAIR: []}, {}).plagdet == 1
    assert function({}, one_span) == function(one_span, {}) == Measures(0, 0, 1)
