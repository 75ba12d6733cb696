import pytest

from naql.results.clusters import find_clusters


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        ({"ab": 900, "bc": 900, "xy": 200}, ["abc", "xy"]),
        ({"ab": 900, "bc": 160}, ["abc"]),
        ({"ab": 900, "cd": 900, "bc": 160}, ["ab", "cd"]),
        ({"ab": 900, "cd": 900, "bc": 400}, ["ab", "cd"]),
        ({"ab": 900, "cd": 900, "bc": 400, "ad": 400}, ["abcd"]),
        ({"ab": 170, "cd": 170, "bc": 160}, ["abcd"]),
    ],
    ids=["chain", "single-member", "weak", "only-link", "corroborated", "equally-strong"],
)
def test_weak_link_does_not_join_two_groups(links, expected):
    clusters = find_clusters({tuple(pair): evidence for pair, evidence in links.items()})
    assert list(map("".join, clusters)) == expected
