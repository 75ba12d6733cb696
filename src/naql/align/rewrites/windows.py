"""All windows of consecutive chunks on one side of a region, and reductions over them."""

from functools import cache
from typing import NamedTuple

import numpy as np

from naql.numeric.arrays import Array, Floats, Ints

MAX_WINDOW_CHUNKS = 8


class WindowSet(NamedTuple):
    """One element or row per window. Chunk indices are relative to the region."""

    start: Ints
    end: Ints
    membership: Floats
    """1 for each chunk inside the window."""
    slots: Ints
    """The chunk before the window, its chunks (the last one repeated), and the chunk after it."""

    def compute_inside_maxima(self, values: Array) -> Array:
        """Return, for each window, the maximum over its rows of `values`, which has one row per chunk."""
        maxima = np.empty((MAX_WINDOW_CHUNKS, *values.shape), values.dtype)
        maxima[0] = values
        for length in range(1, min(MAX_WINDOW_CHUNKS, len(values))):
            np.maximum(maxima[length - 1, :-length], values[length:], out=maxima[length, :-length])
        return maxima[self.end - self.start - 1, self.start]

    def compute_outside_maxima(self, values: Array) -> Array:
        """Return, for each window, the maximum over the other rows of `values`; 0 if there are none."""
        before, after = np.zeros((2, len(values) + 1, values.shape[1]), values.dtype)
        # A loop over rows is several times faster than `accumulate` along the first axis.
        for index in range(len(values)):
            np.maximum(before[index], values[index], out=before[index + 1])
            np.maximum(after[-1 - index], values[-1 - index], out=after[-2 - index])
        return np.maximum(before[self.start], after[self.end])


@cache
def enumerate_windows(chunk_count: int, is_text_start: bool, is_text_end: bool) -> WindowSet:
    """Return the windows of a range of `chunk_count` chunks.

    A window may touch the range's border only where the text ends too, so its neighbours are always known.
    """
    all_ends = np.arange(chunk_count)[:, None] + np.arange(1, MAX_WINDOW_CHUNKS + 1)
    is_valid = all_ends <= chunk_count - (not is_text_end)
    is_valid[0] &= is_text_start
    start, end = np.nonzero(is_valid)[0], all_ends[is_valid]
    chunk_ids = np.arange(chunk_count)
    membership = (start[:, None] <= chunk_ids) & (chunk_ids < end[:, None])
    inner = np.minimum(start[:, None] + np.arange(MAX_WINDOW_CHUNKS), end[:, None] - 1)
    return WindowSet(start, end, membership.astype(np.float32), np.column_stack([start - 1, inner, end]))
