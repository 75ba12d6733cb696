"""Splits a partly excluded match into counted and excluded sub-matches.

Offsets are relative to the start of each side's passage.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np
lazy from rapidfuzz.distance import Levenshtein

from naql.align.engine import Engine
from naql.align.match import Match
from naql.align.spans import COPIED, EDITED, KINDS, TRANSLATED
from naql.exclusions.rules import QUOTATION
from naql.numeric.arrays import Bools, Ints, slice_by_budget
from naql.numeric.intervals import Interval
from naql.text.analysis import Analysis
lazy from naql.align.excerpts import analyze_pairs_jointly

MIN_QUOTATION_WORDS = 4
"""Fewer words between quotation marks are a term or a title."""

_MIN_CONTEXT_WORDS = 4
"""This many aligned words around a quotation show that it was copied together with its context."""

_MIN_REMAINDER_WORDS = 4
"""Fewer copied words next to an excluded passage only fit it into a sentence."""

_MIN_SHARED_WEIGHT_FRACTION = 0.3
_SENTENCE_SNAP_WORDS = 3
_CHARACTERS_PER_BATCH = 1 << 21

type ExcludedInterval = tuple[int, int, str]
"""`(start, end, reason)`."""


class PartlyExcludedMatch(NamedTuple):
    """The input for splitting one match. Many matches in a class have equal inputs, and are split once."""

    suspect_passage: str
    source_passage: str
    kind: str
    excluded_intervals: tuple[ExcludedInterval, ...]
    """Where two overlap, the later one takes precedence."""
    quotations: tuple[Interval, ...]
    source_quotations: tuple[Interval, ...]
    source_has_quotation_marks: bool
    """Whether `source_passage` contains a quotation mark, even an unpaired one."""


class SubMatch(NamedTuple):
    start: int
    end: int
    source_start: int
    source_end: int
    kind: str
    excluded: str | None

    def to_match(self, parent: Match) -> Match:
        """Return this part of `parent` as a `Match` with document offsets."""
        suspect = parent.start + self.start, parent.start + self.end
        source = parent.source_start + self.source_start, parent.source_start + self.source_end
        return Match(*suspect, *source, self.kind, parent.score, parent.source, self.excluded)


def split_matches(matches: Sequence[PartlyExcludedMatch], engine: Engine) -> Iterator[list[SubMatch]]:
    """Yield the sub-matches of each of the `matches`."""
    passage_pairs = [(match.suspect_passage, match.source_passage) for match in matches]
    sizes = [len(suspect) + len(source) for suspect, source in passage_pairs]
    for batch in slice_by_budget(sizes, _CHARACTERS_PER_BATCH):
        analysis_pairs = analyze_pairs_jointly(engine, passage_pairs[batch])
        for match, (suspect, source) in zip(matches[batch], analysis_pairs, strict=True):
            yield _MatchSplitter(match, suspect, source, engine.settings.min_words).split_match()


class _MatchSplitter:
    """Splits one match. Its `start` and `end` parameters are word indices into the suspect's passage."""

    def __init__(
        self, match: PartlyExcludedMatch, suspect: Analysis, source: Analysis, min_words: int
    ) -> None:
        self._match, self._suspect, self._source, self._min_words = match, suspect, source, min_words
        self._word_count, self._source_word_count = len(suspect.words), len(source.words)

    def split_match(self) -> list[SubMatch]:
        match, reasons = self._match, np.full(self._word_count, "", object)
        if self._word_count and self._source_word_count:
            for start, end in self._find_excluded_quotations():
                reasons[start:end] = QUOTATION
            word_ranges = _find_word_ranges(
                self._suspect, [interval[:2] for interval in match.excluded_intervals]
            )
            for (start, end), (_, _, reason) in zip(word_ranges, match.excluded_intervals, strict=True):
                reasons[start:end] = reason
        runs = _find_equal_runs(reasons.tolist())
        if len(runs) < 2:
            excluded = (runs[0][2] or None) if runs else None
            return [
                SubMatch(0, len(match.suspect_passage), 0, len(match.source_passage), match.kind, excluded)
            ]
        if match.kind == KINDS[COPIED]:
            # Every word is aligned, so `min_words` applies to the counted runs in total.
            runs = [
                (start, end, reason)
                for start, end, reason in runs
                if reason or end - start >= _MIN_REMAINDER_WORDS
            ]
            has_min_words = sum(end - start for start, end, reason in runs if not reason) >= self._min_words
            return [
                self._build_sub_match(start, end, reason)
                for start, end, reason in runs
                if reason or has_min_words
            ]
        return [
            self._build_sub_match(start, end, reason)
            for start, end, reason in runs
            if (self._is_in_source(start, end) if reason else end - start >= self._min_words)
        ]

    def _find_excluded_quotations(self) -> list[tuple[int, int]]:
        """Return the quoted word ranges, except where the marks were copied together with their context."""
        match, min_length = self._match, min(MIN_QUOTATION_WORDS, self._word_count)
        quotations = _find_word_ranges(self._suspect, match.quotations)
        quotations = [(start, end) for start, end in quotations if end - start >= min_length]
        # Rewording moves quotation marks, so their positions do not identify the copied ones.
        has_moved_marks = (
            match.kind not in (KINDS[COPIED], KINDS[EDITED]) and match.source_has_quotation_marks
        )
        if not quotations or not (has_moved_marks or match.source_quotations):
            return quotations
        is_context = np.ones(self._word_count, bool)
        for start, end in quotations:
            is_context[start:end] = False
        if not self._is_context_reused(is_context):
            return quotations
        if has_moved_marks:
            return []
        # Nested quotations stay separate, so the candidates for an overlap are bounded by a running maximum.
        source_ranges = sorted(_find_word_ranges(self._source, match.source_quotations))
        max_ends = list(accumulate((end for _, end in source_ranges), max))

        def is_quoted_in_source(start: int, end: int) -> bool:
            source_start, source_end = int(self._source_boundaries[start]), int(self._source_boundaries[end])
            first, last = bisect_right(max_ends, source_start), bisect_left(source_ranges, (source_end,))
            return any(
                2 * (min(quoted_end, source_end) - max(quoted_start, source_start))
                >= max(quoted_end - quoted_start, source_end - source_start, 1)
                for quoted_start, quoted_end in source_ranges[first:last]
            )

        return [(start, end) for start, end in quotations if not is_quoted_in_source(start, end)]

    def _is_context_reused(self, is_context: Bools) -> bool:
        """Return whether the words outside the quotations, given by `is_context`, come from the source."""
        aligned_count = int(is_context[self._aligned_indices[0]].sum())
        return aligned_count >= max(_MIN_CONTEXT_WORDS, 0.6 * int(is_context.sum())) or any(
            is_context_run and end - start >= self._min_words and self._is_in_source(start, end)
            for start, end, is_context_run in _find_equal_runs(is_context.tolist())
        )

    def _is_in_source(self, start: int, end: int) -> bool:
        """Return whether enough of the words `start:end` occur in the corresponding part of the source.

        A match may extend into original text, such as the phrase that introduces a quotation.
        """
        if self._match.kind == KINDS[TRANSLATED]:
            return True
        source_start = max(self._source_boundaries[start] - _MIN_CONTEXT_WORDS, 0)
        source_end = self._source_boundaries[end] + _MIN_CONTEXT_WORDS
        entries, lexicon = self._suspect.entries[start:end], self._suspect.lexicon
        is_shared = np.isin(
            lexicon.terms[entries], lexicon.terms[self._source.entries[source_start:source_end]]
        )
        weights = lexicon.weights[entries].astype(float)
        return bool(weights[is_shared].sum() >= _MIN_SHARED_WEIGHT_FRACTION * weights.sum())

    def _build_sub_match(self, start: int, end: int, reason: str) -> SubMatch:
        source_start = min(int(self._source_boundaries[start]), self._source_word_count - 1)
        source_end, kind = max(int(self._source_boundaries[end]), source_start + 1), self._match.kind
        suspect_indices, source_indices = self._aligned_indices
        aligned = source_indices[slice(*np.searchsorted(suspect_indices, [start, end]))]
        if len(aligned) == end - start == aligned[-1] + 1 - aligned[0]:
            source_start, source_end = int(aligned[0]), int(aligned[-1]) + 1
            forms = self._suspect.lexicon.forms
            if np.array_equal(forms[self._suspect.entries[start:end]], forms[self._source.entries[aligned]]):
                kind = KINDS[COPIED]
        return SubMatch(
            *_compute_character_span(self._suspect, start, end),
            *_compute_character_span(self._source, source_start, source_end),
            kind,
            reason or None,
        )

    @cached_property
    def _aligned_indices(self) -> tuple[Ints, Ints]:
        """The suspect and source indices of the terms that both sides have in the same order."""
        edits = Levenshtein.editops(self._suspect.terms.tolist(), self._source.terms.tolist(), score_hint=32)
        index_pairs = [
            (block.a + step, block.b + step)
            for block in edits.as_matching_blocks()
            for step in range(block.size)
        ]
        suspect_indices, source_indices = np.array(index_pairs, np.int64).reshape(-1, 2).T
        # `searchsorted` would copy a strided array on every call.
        return suspect_indices.copy(), source_indices.copy()

    @cached_property
    def _source_boundaries(self) -> Ints:
        """The source word boundary that corresponds to each suspect word boundary, both ends included."""
        suspect_indices, source_indices = self._aligned_indices
        anchors = (
            np.concatenate([[-1], suspect_indices, [self._word_count]]),
            np.concatenate([[-1], source_indices, [self._source_word_count]]),
        )
        boundaries = np.ceil(np.interp(np.arange(self._word_count + 1) - 0.5, *anchors)).astype(np.int64)
        if self._match.kind == KINDS[TRANSLATED]:
            starts = self._source.sentence_starts
            nearest = starts[np.searchsorted((starts[1:] + starts[:-1]) / 2, boundaries)]
            boundaries = np.where(abs(nearest - boundaries) <= _SENTENCE_SNAP_WORDS, nearest, boundaries)
        boundaries[suspect_indices + 1], boundaries[suspect_indices] = source_indices + 1, source_indices
        boundaries[0], boundaries[-1] = 0, self._source_word_count
        return boundaries.clip(0, self._source_word_count)


def _find_word_ranges(analysis: Analysis, intervals: Sequence[Interval]) -> list[tuple[int, int]]:
    """Return the index range of the words that start within each of the character `intervals`."""
    return [(start, end) for start, end in np.searchsorted(analysis.words[:, 0], intervals).tolist()]


def _compute_character_span(analysis: Analysis, start: int, end: int) -> Interval:
    """Return the character span of the words `start:end`, including their attached punctuation."""
    spans, text = analysis.words, analysis.text
    start_offset, end_offset = 0, len(text)
    if start > 0:
        separator = text[spans[start - 1, 1] : spans[start, 0]]
        has_whitespace = _find_first_whitespace(separator) < len(separator)
        start_offset = int(spans[start, 0]) - _find_first_whitespace(separator[::-1]) * has_whitespace
    if end < len(spans):
        end_offset = int(spans[end - 1, 1]) + _find_first_whitespace(text[spans[end - 1, 1] : spans[end, 0]])
    return start_offset, end_offset


def _find_first_whitespace(text: str) -> int:
    """Return the offset of the first whitespace character in `text`, or its length if it has none."""
    return next((offset for offset, character in enumerate(text) if character.isspace()), len(text))


def _find_equal_runs[Value](values: list[Value]) -> list[tuple[int, int, Value]]:
    """Return `(start, end, value)` for each run of equal `values`."""
    runs, start = [], 0
    for value, group in groupby(values):
        end = start + len(list(group))
        runs.append((start, end, value))
        start = end
    return runs
