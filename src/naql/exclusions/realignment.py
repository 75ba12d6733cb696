"""Realigns the matches near excluded text, with that text masked.

A quotation biases the aligner towards reporting reuse around it, especially in texts on
the same topic. A match counts only to the extent that it is detected without that context.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from naql.align.match import Match
from naql.align.settings import Settings
from naql.align.significance import compute_significance_threshold
from naql.align.spans import COPIED, KINDS
from naql.exclusions.boilerplate import mask_intervals
from naql.exclusions.rules import COMMON, TEMPLATE
from naql.numeric.intervals import Interval
from naql.parallel.alignment import align_pairs
from naql.parallel.local import LocalExecutor
from naql.text.document import Document

_CONTEXT_CHARACTERS = 3000
_MAX_REALIGNED_CHARACTERS = 6000
"""A longer match depends little on its context, and would be slow to realign."""

_MIN_OVERLAP_CHARACTERS = 30


class _Window(NamedTuple):
    """One side of a match with its context, in which excluded text is masked."""

    text: str
    origin: int
    """The offset of `text` in its document."""


def realign_matches(
    matches_by_suspect: Mapping[int, list[Match]],
    suspect_texts: Mapping[int, str],
    documents_by_path: Mapping[str, Document],
    settings: Settings,
) -> dict[int, list[Match]]:
    """Return `matches_by_suspect`, with each match near excluded text reduced to its realigned parts.

    The significance threshold is computed from the size of `documents_by_path`, which holds the readable
    suspects and the matched sources.
    """
    windows_by_suspect = {
        suspect_id: dict(_iter_window_pairs(matches, suspect_texts[suspect_id], documents_by_path))
        for suspect_id, matches in matches_by_suspect.items()
    }
    window_pairs = [pair for windows in windows_by_suspect.values() for pair in windows.values()]
    texts = sorted({window.text for pair in window_pairs for window in pair})
    text_ids = {text: text_id for text_id, text in enumerate(texts)}
    pairs = {(text_ids[suspect.text], text_ids[source.text]) for suspect, source in window_pairs}
    threshold = compute_significance_threshold(len(documents_by_path))
    matches_by_pair = dict(
        align_pairs(dict(enumerate(texts)), pairs, threshold, settings, LocalExecutor(1), None)
    )

    def get_realigned_parts(match: Match, windows: tuple[_Window, _Window] | None) -> Iterator[Match]:
        if windows is None:
            return iter([match])
        suspect, source = windows
        window_matches = matches_by_pair[text_ids[suspect.text], text_ids[source.text]]
        return _clip_to_match(window_matches, match, suspect.origin, source.origin)

    return {
        suspect_id: [
            part
            for index, match in enumerate(matches)
            for part in get_realigned_parts(match, windows_by_suspect[suspect_id].get(index))
        ]
        for suspect_id, matches in matches_by_suspect.items()
    }


def _iter_window_pairs(
    matches: Sequence[Match], suspect_text: str, documents_by_path: Mapping[str, Document]
) -> Iterator[tuple[int, tuple[_Window, _Window]]]:
    """Yield the index and the `(suspect, source)` windows of each match that needs realignment."""
    excluded_by_source = defaultdict(list)
    for match in matches:
        # Boilerplate was masked in the first alignment.
        if match.excluded not in (None, COMMON, TEMPLATE):
            excluded_by_source[match.source].append(match)
    max_ends_by_source = {}
    for source, excluded_matches in excluded_by_source.items():
        excluded_matches.sort(key=attrgetter("start"))
        max_ends_by_source[source] = list(accumulate(map(attrgetter("end"), excluded_matches), max))
    for index, match in enumerate(matches):
        if (
            match.excluded
            or match.kind == KINDS[COPIED]
            or match.end - match.start > _MAX_REALIGNED_CHARACTERS
        ):
            continue
        lower_bound, upper_bound = match.start - _CONTEXT_CHARACTERS, match.end + _CONTEXT_CHARACTERS
        candidates = excluded_by_source[match.source]
        first = bisect_right(max_ends_by_source.get(match.source, []), lower_bound)
        last = bisect_left(candidates, upper_bound, key=attrgetter("start"))
        neighbours = [excluded for excluded in candidates[first:last] if lower_bound < excluded.end]
        if neighbours:
            suspect_mask = [(neighbour.start, neighbour.end) for neighbour in neighbours]
            source_mask = [(neighbour.source_start, neighbour.source_end) for neighbour in neighbours]
            source_text = documents_by_path[match.source].text
            suspect_window = _build_window(suspect_text, match.start, match.end, suspect_mask)
            source_window = _build_window(source_text, match.source_start, match.source_end, source_mask)
            yield index, (suspect_window, source_window)


def _build_window(text: str, start: int, end: int, masked_intervals: list[Interval]) -> _Window:
    """Return `text[start:end]` with its context, and with newlines over `masked_intervals`."""
    origin = max(start - _CONTEXT_CHARACTERS, 0)
    window = text[origin : end + _CONTEXT_CHARACTERS]
    intervals = ((max(start - origin, 0), max(end - origin, 0)) for start, end in masked_intervals)
    return _Window(mask_intervals(window, intervals), origin)


def _clip_to_match(
    window_matches: list[Match], original: Match, suspect_origin: int, source_origin: int
) -> Iterator[Match]:
    """Yield the `window_matches` that overlap `original`, clipped to it and with document offsets."""
    for match in window_matches:
        start, end = match.start + suspect_origin, match.end + suspect_origin
        if min(end, original.end) - max(start, original.start) < min(_MIN_OVERLAP_CHARACTERS, end - start):
            continue
        unclipped = match.source_start + source_origin, match.source_end + source_origin
        source_start = unclipped[0] if start >= original.start else max(unclipped[0], original.source_start)
        source_end = unclipped[1] if end <= original.end else min(unclipped[1], original.source_end)
        if source_start >= source_end:
            source_start, source_end = unclipped
        yield replace(
            match,
            start=max(start, original.start),
            end=min(end, original.end),
            source_start=source_start,
            source_end=source_end,
            source=original.source,
        )
