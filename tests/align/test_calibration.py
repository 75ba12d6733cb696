"""The optional attribute by which a filter stage declares that its scores are probabilities."""

from dataclasses import replace

import pytest

from naql.align.engine import Engine
from naql.align.match import Match
from naql.align.settings import Settings
from naql.align.significance import drop_insignificant_matches
from samples import read_demo_essay, read_demo_source


class PlainFilter:
    def filter(self, batch, seeds, passages):
        return passages


class CalibratedFilter(PlainFilter):
    calibrated_scores = True


@pytest.mark.parametrize(("pipeline", "expected"), [("default", True), ("ngram", False)])
def test_builtin_pipelines_declare_calibrated_scores(pipeline, expected):
    assert Engine(Settings(pipeline=pipeline)).pipeline.calibrated_scores is expected


@pytest.mark.parametrize(("stage", "expected_count"), [(PlainFilter(), 1), (CalibratedFilter(), 0)])
def test_significance_threshold_applies_only_to_calibrated_scores(stage, expected_count):
    engine = Engine(Settings())
    engine.pipeline = replace(engine.pipeline, filters=[stage])
    pairs = engine.analyze_pairs([(read_demo_essay("en-independent"), read_demo_source("en"))])
    [matches] = drop_insignificant_matches(engine, pairs, [[Match(0, 90, 0, 90, "paraphrased", 0.6)]], 0.9)
    assert len(matches) == expected_count
