"""Guarantees that every long verbatim run is reported, regardless of the earlier stages."""

from dataclasses import dataclass

import numpy as np

from naql.align.batch import Batch
from naql.align.filter.overlaps import DropOverlaps
from naql.align.long_runs import find_long_runs, find_overlapping_long_runs, trim_to_runs
from naql.align.spans import UNDECIDED, Spans


@dataclass(frozen=True)
class KeepVerbatim:
    def filter(self, batch: Batch, seeds: Spans, passages: Spans) -> Spans:
        passage_ids, overlapping_runs = find_overlapping_long_runs(batch, passages)
        members = Spans.concatenate(
            [passages, overlapping_runs.changed(kind=np.full(len(passage_ids), UNDECIDED, np.int8))]
        )
        passages = trim_to_runs(batch, members.merge_groups(np.append(np.arange(len(passages)), passage_ids)))

        runs = batch.derived(find_long_runs)
        run_ids, passage_ids = runs.find_overlaps(passages)
        covered_lengths = np.bincount(
            run_ids, runs[run_ids].compute_overlap_lengths(passages[passage_ids])[0], len(runs)
        )
        uncovered_runs = DropOverlaps(share=0.9).filter(batch, seeds, runs[covered_lengths < runs.length])
        return Spans.concatenate([passages, uncovered_runs])
