"""The input and output type of stages: pairs of word ranges, stored as columns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from naql.numeric.arrays import Array, Floats, Ints, compute_group_ids, concatenate_ranges

KINDS = ("copied", "edited", "paraphrased", "summarized", "translated")
COPIED, EDITED, PARAPHRASED, SUMMARIZED, TRANSLATED = range(5)
UNDECIDED = -1


@dataclass(frozen=True)
class Spans:
    """Seeds or passages. Ranges are word indices into `batch.texts`, end exclusive."""

    pair: Ints
    start: Ints
    end: Ints
    source_start: Ints
    source_end: Ints
    score: Floats
    kind: Ints
    """An index into KINDS. The pipeline assigns the kinds that the stages leave UNDECIDED."""

    @classmethod
    def of(
        cls,
        pair: Ints,
        start: Ints,
        end: Ints,
        source_start: Ints,
        source_end: Ints,
        score: Floats | float = 1.0,
        kind: Ints | int = UNDECIDED,
    ) -> Self:
        """Build spans from columns, broadcasting a scalar `score` or `kind`."""
        columns: list[Array] = [
            *(np.asarray(column, np.int64) for column in (pair, start, end, source_start, source_end)),
            np.full(len(pair), score, np.float64),
            np.full(len(pair), kind, np.int8),
        ]
        return cls(*columns)

    @classmethod
    def empty(cls) -> Self:
        column = np.zeros(0, np.int64)
        return cls.of(column, column, column, column, column)

    @classmethod
    def concatenate(cls, parts: Iterable[Self]) -> Self:
        columns = zip(*(part.columns for part in [cls.empty(), *parts]), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.pair)

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(*[column[rows] for column in self.columns])

    @property
    def columns(self) -> list[Array]:
        return list(vars(self).values())

    @property
    def boundaries(self) -> Ints:
        """A new array with the rows `start`, `end`, `source_start` and `source_end`."""
        return np.array([self.start, self.end, self.source_start, self.source_end])

    @property
    def length(self) -> Ints:
        return self.end - self.start

    @property
    def source_length(self) -> Ints:
        return self.source_end - self.source_start

    def changed(self, **columns: Any) -> Self:
        """Return a copy with `columns` replaced."""
        return replace(self, **columns)

    def with_boundaries(self, boundaries: Ints) -> Self:
        """Return a copy whose `start`, `end`, `source_start` and `source_end` are `boundaries[0:4]`."""
        return self.changed(
            start=boundaries[0], end=boundaries[1], source_start=boundaries[2], source_end=boundaries[3]
        )

    def sort_by_position(self) -> Self:
        """Return a copy sorted by pair, then by suspect range, then by source range."""
        return self[np.lexsort(self.columns[4::-1])]

    def merge_groups(self, group_ids: Ints) -> Self:
        """Return each group's bounding span, with its maximum score. `group_ids` are consecutive from 0."""
        order = np.argsort(group_ids, kind="stable")
        group_starts = np.searchsorted(group_ids[order], np.arange(group_ids.max(initial=-1) + 1))
        minimum, maximum = np.minimum, np.maximum
        reducers = (minimum, minimum, maximum, minimum, maximum, maximum, maximum)
        reductions = zip(reducers, self.columns, strict=True)
        return type(self)(*(reducer.reduceat(column[order], group_starts) for reducer, column in reductions))

    def find_overlaps(self, other: Self) -> tuple[Ints, Ints]:
        """Return the indices `i, j` at which `self[i]` and `other[j]` overlap in the same pair's suspect."""
        order = np.lexsort((other.start, other.pair))
        starts = (other.pair[order] << 32) + other.start[order]
        max_ends = np.maximum.accumulate((other.pair[order] << 32) + other.end[order])
        first = np.searchsorted(max_ends, (self.pair << 32) + self.start, "right")
        counts = np.maximum(np.searchsorted(starts, (self.pair << 32) + self.end) - first, 0)
        left, right = compute_group_ids(counts), order[concatenate_ranges(first, counts)]
        overlaps = other.end[right] > self.start[left]
        return left[overlaps], right[overlaps]

    def compute_overlap_lengths(self, other: Self) -> tuple[Ints, Ints]:
        """Return each row's overlap with the same row of `other`, in suspect words and in source words.

        A gap gives a negative length.
        """
        return (
            np.minimum(self.end, other.end) - np.maximum(self.start, other.start),
            np.minimum(self.source_end, other.source_end) - np.maximum(self.source_start, other.source_start),
        )
