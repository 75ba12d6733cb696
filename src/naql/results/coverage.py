"""Computes the fraction of a text that matches cover."""

from collections.abc import Iterable, Mapping

from naql.align.match import Match
from naql.numeric.intervals import Interval, merge_intervals


def compute_coverage(text: str, matches: Iterable[Match], assessed_characters: int | None = None) -> float:
    """Return the fraction of the non-whitespace characters of `text` that non-excluded `matches` cover.

    `assessed_characters`, from the document's `Result`, is the denominator. The default is all of `text`.
    """
    if not (covered_count := count_covered_characters(text, matches)):
        return 0.0
    return min(covered_count / (assessed_characters or count_non_whitespace(text)), 1.0)


def compute_coverage_by_source(
    text: str, matches: Iterable[Match], assessed_characters: int | None = None
) -> dict[str, float]:
    """Return `compute_coverage` for each source alone, in descending order. Sources may overlap."""
    matches_by_source: dict[str, list[Match]] = {}
    for match in matches:
        if not match.excluded:
            matches_by_source.setdefault(match.source, []).append(match)
    total_count = assessed_characters or (count_non_whitespace(text) if matches_by_source else 0)
    coverages = {
        source: compute_coverage(text, source_matches, total_count)
        for source, source_matches in matches_by_source.items()
    }
    return dict(sorted(coverages.items(), key=lambda item: (-item[1], item[0])))


def count_covered_characters(text: str, matches: Iterable[Match]) -> int:
    """Return the number of non-whitespace characters of `text` that non-excluded `matches` cover."""
    intervals = merge_intervals((match.start, match.end) for match in matches if not match.excluded)
    return sum(count_non_whitespace(text[start:end]) for start, end in intervals)


def count_characters_by_group(text: str, groups: Mapping[str, Iterable[Interval]]) -> dict[str, int]:
    """Count the non-whitespace characters of `text` in each group's intervals and in no earlier group's."""
    counts: dict[str, int] = {}
    merged: list[Interval] = []
    for name, intervals in groups.items():
        merged = merge_intervals([*merged, *intervals])
        counts[name] = sum(count_non_whitespace(text[start:end]) for start, end in merged) - sum(
            counts.values()
        )
    return counts


def count_non_whitespace(text: str) -> int:
    return sum(map(len, text.split()))
