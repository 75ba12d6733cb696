"""Resolves passages that overlap in the suspect, in favor of the best one."""

from dataclasses import dataclass

import numpy as np

from naql.align.batch import Batch
from naql.align.spans import SUMMARIZED, Spans
from naql.numeric.arrays import Floats


@dataclass(frozen=True)
class DropOverlaps:
    share: float = 0.5
    """A passage is dropped if a better one covers more than this fraction of its suspect words."""

    def filter(self, batch: Batch, seeds: Spans, passages: Spans) -> Spans:
        passages = passages.sort_by_position()
        priority = passages.score * np.minimum(passages.length, passages.source_length)
        priority[passages.kind == SUMMARIZED] += passages.length.max(initial=0)
        return drop_covered_spans(passages, priority, self.share)


def drop_covered_spans(spans: Spans, priority: Floats, max_fraction: float) -> Spans:
    """Drop the `spans` of which one with a higher `priority` covers over `max_fraction` in the suspect."""
    left, right = spans.find_overlaps(spans)
    is_worse = (priority[left] < priority[right]) | ((priority[left] == priority[right]) & (left > right))
    is_covered = spans[left].compute_overlap_lengths(spans[right])[0] > max_fraction * spans.length[left]
    return spans[np.bincount(left[is_worse & is_covered], minlength=len(spans)) == 0]
