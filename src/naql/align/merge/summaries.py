"""Proposes summaries: suspect intervals whose seeds are spread over a much longer source interval."""

from dataclasses import dataclass

import numpy as np

from naql.align.batch import Batch
from naql.align.merge.cluster import split_at_gaps
from naql.align.runs import find_verbatim_runs
from naql.align.spans import SUMMARIZED, TRANSLATED, Spans


@dataclass(frozen=True)
class ProposeSummaries:
    """Appends summaries to the passages. A filter must choose between a summary and the passages in it."""

    gap: int = 30
    least_score: float = 0.15
    least_total: float = 1.8
    """The minimum sum of the seed scores in a summary."""
    least_spread: float = 1.5
    """The minimum ratio of source length to suspect length."""
    longest_source: int = 3000
    """The maximum source range, in words. A summary covers the entire source if that is no longer."""

    def merge(self, batch: Batch, seeds: Spans, passages: Spans) -> Spans:
        members = seeds[(seeds.score >= self.least_score) & (seeds.kind != TRANSLATED)]
        group_ids = split_at_gaps(members.pair, members.start, members.end, self.gap)
        candidates = members.merge_groups(group_ids)
        candidates = candidates[
            (np.bincount(group_ids, members.score) >= self.least_total)
            & (candidates.source_length >= self.least_spread * candidates.length)
            & (candidates.source_length <= self.longest_source)
        ]
        runs = batch.derived(find_verbatim_runs)
        candidate_ids, run_ids = candidates.find_overlaps(runs)
        copied_ids = candidate_ids[
            candidates[candidate_ids].compute_overlap_lengths(runs[run_ids])[0] * 2
            > candidates.length[candidate_ids]
        ]
        candidates = candidates[np.bincount(copied_ids, minlength=len(candidates)) == 0]
        whole = batch.whole[candidates.pair]
        is_short = whole.source_length <= self.longest_source
        summaries = candidates.changed(
            source_start=np.where(is_short, whole.source_start, candidates.source_start),
            source_end=np.where(is_short, whole.source_end, candidates.source_end),
            kind=np.full(len(candidates), SUMMARIZED, np.int8),
        )
        return Spans.concatenate([passages, summaries])
