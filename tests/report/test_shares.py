import random

import pytest

from naql import Match, Result
from naql.align.spans import KINDS
from naql.results.coverage import compute_coverage
from naql.results.model import CHECKED, Boilerplate
from naql.results.shares import compute_excluded_shares, compute_kind_shares

TEXT = "word " * 100


def test_shares_of_overlapping_matches_sum_to_coverage():
    rng = random.Random(0)
    for _ in range(100):
        matches = [
            Match(
                start,
                start + rng.randrange(100),
                0,
                1,
                rng.choice(KINDS),
                1,
                "a",
                rng.choice([None, "quotation"]),
            )
            for start in rng.sample(range(400), 8)
        ]
        result = Result("b", CHECKED, matches=matches)
        coverage = sum(compute_kind_shares(TEXT, result).values())
        assert coverage == pytest.approx(compute_coverage(TEXT, matches))
        all_matches = [Match(match.start, match.end, 0, 1, match.kind, 1) for match in matches]
        excluded_share = sum(compute_excluded_shares(TEXT, result).values())
        assert coverage + excluded_share == pytest.approx(compute_coverage(TEXT, all_matches))


def test_boilerplate_is_excluded_and_leaves_the_denominator():
    result = Result(
        "b",
        CHECKED,
        matches=[Match(250, 500, 0, 1, "edited", 1)],
        boilerplate=[Boilerplate(0, 250, "template")],
        assessed_characters=200,
    )
    assert compute_excluded_shares(TEXT, result) == {"template": 0.5}
    assert compute_kind_shares(TEXT, result)["edited"] == 1
