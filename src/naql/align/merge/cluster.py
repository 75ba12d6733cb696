"""Merges seeds that are close together in both texts."""

from dataclasses import dataclass

import numpy as np

from naql.align.batch import Batch
from naql.align.match_features import compute_weighted_lengths
from naql.align.spans import SUMMARIZED, TRANSLATED, Spans
from naql.numeric.arrays import Ints, mark_run_starts


@dataclass(frozen=True)
class Cluster:
    gap: int = 30
    """The maximum gap between adjacent members of a cluster, in suspect words."""
    source_gap: int = 30
    """The maximum gap in source words."""
    least_score: float = 0.0
    """The minimum score of a member."""
    least_mass: float = 0.0
    """The minimum sum of the score-weighted lengths of a cluster's members, in words."""

    def merge(self, batch: Batch, seeds: Spans, passages: Spans) -> Spans:
        members = passages[passages.score >= self.least_score]
        group_ids = members.pair * 3 + (members.kind == TRANSLATED) + 2 * (members.kind == SUMMARIZED)
        # A split in one text may create a gap in the other, so iterate to a fixed point.
        while True:
            coarse_ids = split_at_gaps(group_ids, members.start, members.end, self.gap)
            group_ids = split_at_gaps(coarse_ids, members.source_start, members.source_end, self.source_gap)
            if group_ids.max(initial=0) == coarse_ids.max(initial=0):
                has_min_length = np.bincount(group_ids, compute_weighted_lengths(members)) >= self.least_mass
                return members.merge_groups(group_ids)[has_min_length].sort_by_position()


def split_at_gaps(group_ids: Ints, starts: Ints, ends: Ints, max_gap: int) -> Ints:
    """Split each group of ranges at gaps over `max_gap` words; return new group ids, consecutive from 0."""
    order = np.argsort((group_ids << 32) + starts, kind="stable")
    max_ends = np.maximum.accumulate(((group_ids << 32) + ends)[order])
    is_first = mark_run_starts(group_ids[order])
    is_first[1:] |= ((group_ids << 32) + starts)[order][1:] - max_ends[:-1] > max_gap
    new_ids = np.empty_like(group_ids)
    new_ids[order] = np.cumsum(is_first) - 1
    return new_ids
