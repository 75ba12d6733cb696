"""Greedy String Tiling (Wise 1995): non-overlapping common substrings, selected longest first."""

import heapq

import numpy as np

from naql.metrics.ngrams import hash_ngrams
from naql.numeric.arrays import Hashes, compute_run_bounds, mark_run_starts
from naql.numeric.join import join_keys

type Tile = tuple[int, int, int]
"""`start, source_start, length`."""

_MAX_PAIRS_PER_NGRAM = 1600


def find_greedy_tiles(suspect: Hashes, source: Hashes, min_length: int) -> list[Tile]:
    """Return the tiles of `min_length` or more words, sorted by their start in `suspect`."""
    starts, source_starts = join_keys(
        hash_ngrams(suspect, min_length), hash_ngrams(source, min_length), _MAX_PAIRS_PER_NGRAM
    )
    order = np.lexsort((starts, source_starts - starts))
    starts, source_starts = starts[order], source_starts[order]
    bounds = compute_run_bounds(
        mark_run_starts(source_starts - starts) | mark_run_starts(starts - np.arange(len(starts)))
    )
    run_starts, lengths = bounds[:-1], np.diff(bounds) + min_length - 1
    heap = list(
        zip((-lengths).tolist(), starts[run_starts].tolist(), source_starts[run_starts].tolist(), strict=True)
    )
    heapq.heapify(heap)

    suspect_untiled, source_untiled = np.ones(len(suspect), bool), np.ones(len(source), bool)
    tiles = []
    while heap:
        negative_length, start, source_start = heapq.heappop(heap)
        suspect_view, source_view = (
            suspect_untiled[start : start - negative_length],
            source_untiled[source_start : source_start - negative_length],
        )
        is_untiled = suspect_view & source_view
        if (untiled_count := np.count_nonzero(is_untiled)) == len(is_untiled):
            suspect_view[:] = source_view[:] = False
            tiles.append((start, source_start, -negative_length))
        elif untiled_count >= min_length:
            for low, high in np.flatnonzero(np.diff(is_untiled, prepend=0, append=0)).reshape(-1, 2).tolist():
                if high - low >= min_length:
                    heapq.heappush(heap, (low - high, start + low, source_start + low))
    return sorted(tiles)
