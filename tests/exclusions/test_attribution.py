from naql.align.match import Match
from naql.results.attribution import ATTRIBUTION_LABELS, compute_attribution_shares, get_attribution


def make_match(start, end, **fields):
    return Match(start, end, 0, 1, "copied", 1.0, **fields)


def test_each_combination_has_its_own_label():
    matches = [
        make_match(0, 1, quoted=quoted, cited=cited) for quoted in (True, False) for cited in (True, False)
    ]
    assert list(map(get_attribution, matches)) == list(ATTRIBUTION_LABELS)


def test_shares_are_disjoint_and_ignore_other_exclusions():
    matches = [
        make_match(0, 20, excluded="quotation", quoted=True, cited=True),
        make_match(10, 30, cited=True),
        make_match(0, 60),
        make_match(60, 100, excluded="bibliography", cited=True),
    ]
    expected = {"quoted_cited": 0.2, "quoted": 0, "cited": 0.1, "unattributed": 0.3}
    assert compute_attribution_shares("x" * 100, matches) == expected
