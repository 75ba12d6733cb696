"""Breaks a document's coverage down by kind of match, and measures its excluded text."""

from naql.align.spans import KINDS
from naql.numeric.intervals import Interval
from naql.results.coverage import count_characters_by_group, count_non_whitespace
from naql.results.model import Result

_COUNTED = ""


def compute_kind_shares(text: str, result: Result) -> dict[str, float]:
    """Return the coverage of `text` by each kind of match. The values sum to the coverage.

    A character that is in matches of several kinds is assigned to the first of them in `KINDS`.
    """
    intervals: dict[str, list[Interval]] = {kind: [] for kind in KINDS}
    for match in result.matches:
        if not match.excluded:
            intervals[match.kind].append((match.start, match.end))
    total_count = result.assessed_characters or count_non_whitespace(text) or 1
    return {kind: count / total_count for kind, count in count_characters_by_group(text, intervals).items()}


def compute_excluded_shares(text: str, result: Result) -> dict[str, float]:
    """Return the fraction of all of `text` that is excluded for each reason. The values can be summed.

    Text that is also in a match that counts is not excluded.
    """
    intervals: dict[str, list[Interval]] = {_COUNTED: []}
    for boilerplate in result.boilerplate:
        intervals.setdefault(boilerplate.reason, []).append((boilerplate.start, boilerplate.end))
    for match in [*result.matches, *result.set_aside]:
        intervals.setdefault(match.excluded or _COUNTED, []).append((match.start, match.end))
    counts, total_count = count_characters_by_group(text, intervals), count_non_whitespace(text)
    return {reason: count / total_count for reason, count in counts.items() if count and reason != _COUNTED}
