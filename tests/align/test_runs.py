from random import Random

import pytest

import naql
from naql.align.batch import Batch
from naql.align.runs import find_verbatim_runs
from naql.align.spans import COPIED, EDITED

WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord"]


def find_run_tuples(suspect, source):
    batch = Batch([(naql.analyze(suspect, "en"), naql.analyze(source, "en"))])
    runs, shift = find_verbatim_runs(batch), batch.whole.source_start[0]
    columns = runs.start, runs.end, runs.source_start - shift, runs.source_end - shift, runs.kind
    return set(zip(*(column.tolist() for column in columns), strict=True))


def find_runs_brute_force(suspect, source, min_length):
    for start in range(len(suspect)):
        for source_start in range(len(source)):
            if start and source_start and suspect[start - 1] == source[source_start - 1]:
                continue
            length = 0
            for word, source_word in zip(suspect[start:], source[source_start:], strict=False):
                if word != source_word:
                    break
                length += 1
            if length >= min_length:
                yield start, start + length, source_start, source_start + length, COPIED


@pytest.mark.parametrize("seed", range(25))
def test_runs_equal_brute_force_result(seed):
    rng = Random(seed)
    source, suspect = rng.choices(WORDS, k=120), rng.choices(WORDS, k=60)
    for _ in range(3):
        source_start, insert_index = rng.randrange(110), rng.randrange(len(suspect))
        suspect[insert_index:insert_index] = source[source_start : source_start + rng.randint(3, 20)]
    actual = find_run_tuples(" ".join(suspect), " ".join(source))
    all_runs = set(find_runs_brute_force(suspect, source, 5))
    contained_runs = {
        inner
        for inner in all_runs
        for outer in all_runs
        if outer[0] <= inner[0] and inner[1] <= outer[1] and inner[:2] != outer[:2]
    }
    assert {run for run in actual if run[1] - run[0] >= 5} == all_runs - contained_runs


def test_runs_ignore_spaces_and_punctuation():
    source = "The keeper lit the lamp at dusk, and wound the clock work every second hour."
    suspect = "Thekeeper lit the lamp at dusk and wound the clockwork -- every second hour"
    assert find_run_tuples(suspect, source) == {(0, 13, 0, 15, COPIED)}


def test_equal_skeleton_with_different_form_is_edited():
    sentence = "Each group dissolved {} grams of salt in a beaker of warm water"
    assert find_run_tuples(sentence.format("2.5"), sentence.format("25")) == {(0, 13, 0, 13, EDITED)}
