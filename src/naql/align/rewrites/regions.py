"""Selects the regions of a pair in which windows are scored: the surroundings of unexplained seeds."""

import numpy as np

from naql.align.batch import Batch
from naql.align.merge.cluster import split_at_gaps
from naql.align.seed.chunks import split_into_chunks
from naql.align.spans import TRANSLATED, Spans
from naql.numeric.arrays import Ints

_REGION_SIZE = 20, 36
"""In chunks, for the suspect and the source."""
_MARGIN = 5
"""The minimum distance from a seed to a region's border, so that the windows around the seed fit."""


def select_regions(batch: Batch, seeds: Spans) -> Spans:
    """Return regions, in chunk indices, that contain all of `seeds`. Their size is bounded."""
    chunks = batch.derived(split_into_chunks)
    starts = np.searchsorted(chunks.starts, seeds.boundaries[0::2], "right") - 1
    cells = Spans.of(seeds.pair, starts[0], starts[0] + 1, starts[1], starts[1] + 1, kind=seeds.kind)
    group_ids = cells.pair * 2 + (cells.kind == TRANSLATED)
    text_ids = batch.suspects, batch.sources
    for side_starts, side_text_ids, size in zip(starts, text_ids, _REGION_SIZE, strict=True):
        is_long_text = (np.diff(chunks.text_bounds)[side_text_ids] > size)[cells.pair]
        group_ids = _split_into_strips(group_ids, side_starts * is_long_text, size - 2 * _MARGIN)
    regions = cells.merge_groups(group_ids)

    boundaries = []
    for (start, end), side_text_ids, size in zip(
        regions.boundaries.reshape(2, 2, -1), text_ids, _REGION_SIZE, strict=True
    ):
        text_start, text_end = (chunks.text_bounds[side_text_ids[regions.pair] + step] for step in (0, 1))
        start = np.maximum(np.minimum((start + end - size) // 2, text_end - size), text_start)
        boundaries += [start, np.minimum(start + size, text_end)]
    regions = regions.with_boundaries(np.array(boundaries))
    keys = np.array([regions.pair, regions.kind, regions.start, regions.source_start])
    return regions[np.unique(keys, axis=1, return_index=True)[1]]


def _split_into_strips(group_ids: Ints, positions: Ints, width: int) -> Ints:
    """Return finer group ids, such that the `positions` of each group span at most `width`."""
    group_ids = split_at_gaps(group_ids, positions, positions + 1, width // 2)
    origins = np.full(group_ids.max(initial=-1) + 1, positions.max(initial=0))
    np.minimum.at(origins, group_ids, positions)
    return np.unique((group_ids << 32) + (positions - origins[group_ids]) // width, return_inverse=True)[1]
