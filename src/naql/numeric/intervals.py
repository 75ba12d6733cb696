"""Half-open integer intervals."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import Any

type Interval = tuple[int, int]


def merge_intervals(intervals: Iterable[Interval]) -> list[Interval]:
    """Return `intervals` sorted, with overlapping and adjacent ones merged."""
    merged: list[Interval] = []
    for start, end in sorted(intervals):
        if not merged or start > merged[-1][1]:
            merged.append((start, end))
        elif end > merged[-1][1]:
            merged[-1] = merged[-1][0], end
    return merged


def find_overlapping[Item: tuple[Any, ...]](
    intervals: Sequence[Item], start: int, end: int
) -> Sequence[Item]:
    """Return the sorted, disjoint `intervals` that overlap `start:end`. They may have further fields."""
    first = bisect_right(intervals, start, key=lambda interval: interval[1])
    return intervals[first : bisect_left(intervals, end, key=lambda interval: interval[0])]


def compute_overlap(intervals: Sequence[Interval], start: int, end: int) -> int:
    """Return how much of `start:end` the sorted, disjoint `intervals` cover."""
    return sum(
        min(end, upper) - max(start, lower) for lower, upper in find_overlapping(intervals, start, end)
    )
