"""Finds the passages that the members of a cluster share, and the sources that explain them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from naql.numeric.intervals import Interval, merge_intervals
from naql.results.clusters import DisjointSets
from naql.results.model import ClusterEvidence, Result, SharedPassage
from naql.text.document import Document

_MIN_EXPLAINED_FRACTION = 0.75
"""Sources explain a passage if their matches cover this fraction of its occurrences."""


class _Occurrence(NamedTuple):
    path: str
    start: int
    end: int


def collect_cluster_evidence(
    paths: Sequence[str], results_by_path: Mapping[str, Result], texts: Mapping[str, Document]
) -> ClusterEvidence:
    """Return the evidence for the cluster of `paths`. `results_by_path` holds every suspect."""
    passages = []
    for occurrences in _group_occurrences([results_by_path[path] for path in paths]):
        path, start, end = min(occurrences, key=lambda item: (item.start - item.end, item))
        passages.append(
            SharedPassage(
                text=texts[path].text[start:end],
                path=path,
                start=start,
                end=end,
                documents=sorted({occurrence.path for occurrence in occurrences}),
                sources=_find_explaining_sources(occurrences, results_by_path),
            )
        )
    passages.sort(key=lambda item: (-len(item.documents), -len(item.text), item.path, item.start))
    explained_length = sum(len(passage.text) for passage in passages if passage.sources)
    total_length = sum(len(passage.text) for passage in passages)
    return ClusterEvidence(list(paths), passages, explained_length >= _MIN_EXPLAINED_FRACTION * total_length)


def _group_occurrences(members: Collection[Result]) -> list[list[_Occurrence]]:
    """Return the matched intervals of `members`, grouped by the matches that connect them."""
    intervals: dict[str, list[Interval]] = {member.path: [] for member in members}
    matches = [
        (member.path, match)
        for member in members
        for match in member.matches
        if not match.excluded and match.source in intervals
    ]
    for path, match in matches:
        intervals[path].append((match.start, match.end))
        intervals[match.source].append((match.source_start, match.source_end))
    intervals = {path: merge_intervals(path_intervals) for path, path_intervals in intervals.items()}

    def find_occurrence(path: str, offset: int) -> _Occurrence:
        index = bisect_right(intervals[path], offset, key=lambda interval: interval[0]) - 1
        return _Occurrence(path, *intervals[path][index])

    groups = DisjointSets[_Occurrence]()
    for path, match in matches:
        groups.merge_sets(
            find_occurrence(path, match.start), find_occurrence(match.source, match.source_start)
        )
    return groups.list_sets()


def _find_explaining_sources(
    occurrences: Sequence[_Occurrence], results_by_path: Mapping[str, Result]
) -> list[str]:
    """Return the sources, other than suspects, that together cover most of `occurrences`: largest first."""
    lengths_by_source, covered_length = Counter[str](), 0
    for path, start, end in occurrences:
        result, overlaps = results_by_path[path], defaultdict(list)
        for match in [*result.matches, *result.set_aside]:
            if match.source not in results_by_path and match.start < end and start < match.end:
                overlaps[match.source].append((max(match.start, start), min(match.end, end)))
        lengths_by_source.update({source: _sum_lengths(parts) for source, parts in overlaps.items()})
        covered_length += _sum_lengths([part for parts in overlaps.values() for part in parts])
    if covered_length < _MIN_EXPLAINED_FRACTION * sum(end - start for _, start, end in occurrences):
        return []
    return sorted(lengths_by_source, key=lambda source: (-lengths_by_source[source], source))


def _sum_lengths(intervals: list[Interval]) -> int:
    return sum(end - start for start, end in merge_intervals(intervals))
