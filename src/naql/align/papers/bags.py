"""Term sets for ranges of a text, and the sizes of their pairwise intersections."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from naql.numeric.arrays import (
    Array,
    Hashes,
    Ints,
    compute_group_ids,
    compute_prefix_sums,
    concatenate_ranges,
)
from naql.numeric.join import group_equal_keys, join_keys, salt_hashes
from naql.text.hashing import mix_hashes

_CELL_BATCH_SIZE = 1_000_000
_MAX_CELLS_PER_TERM = 250_000


@dataclass(frozen=True)
class Bags:
    """A ragged array of term sets: bag `i` is `terms[bounds[i] : bounds[i + 1]]`."""

    terms: Hashes
    bounds: Ints

    @classmethod
    def from_ranges(cls, terms: Array, starts: Ints, ends: Ints) -> Self:
        """Build one bag per `terms[start:end]`. `terms` holds hashes or other integers."""
        bag_ids = compute_group_ids(ends - starts)
        hashes = mix_hashes(terms[concatenate_ranges(starts, ends - starts)].astype(np.uint64))
        order, is_first = group_equal_keys(salt_hashes(bag_ids, hashes))
        unique_indices = np.sort(order[is_first])
        return cls(
            hashes[unique_indices],
            compute_prefix_sums(np.bincount(bag_ids[unique_indices], minlength=len(starts))),
        )

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, rows: slice) -> Self:
        bounds = self.bounds[rows.start : rows.stop + 1]
        return type(self)(self.terms[bounds[0] : bounds[-1]], bounds - bounds[0])

    @property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    def count_common_terms(self, column_bags: Self) -> Iterator[tuple[slice, Ints]]:
        """Yield `(rows, counts)` blocks of the matrix of intersection sizes, to bound memory use.

        The matrix has a row per bag of `self` and a column per bag of `column_bags`.
        """
        column_count, column_ids = len(column_bags), compute_group_ids(column_bags.sizes)
        block_size = max(_CELL_BATCH_SIZE // max(column_count, 1), 1)
        for first_row in range(0, len(self) if column_count else 0, block_size):
            rows = slice(first_row, min(first_row + block_size, len(self)))
            row_bags = self[rows]
            row_terms, column_terms = join_keys(row_bags.terms, column_bags.terms, _MAX_CELLS_PER_TERM)
            cells = compute_group_ids(row_bags.sizes)[row_terms] * column_count + column_ids[column_terms]
            yield rows, np.bincount(cells, minlength=len(row_bags) * column_count).reshape(-1, column_count)
