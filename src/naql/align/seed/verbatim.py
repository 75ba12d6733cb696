"""Seeds from verbatim runs."""

from dataclasses import dataclass

from naql.align.batch import Batch
from naql.align.runs import find_verbatim_runs
from naql.align.spans import Spans


@dataclass(frozen=True)
class VerbatimSeeds:
    words: int = 6
    """The minimum run length, in words."""

    def seed(self, batch: Batch) -> Spans:
        runs = batch.derived(find_verbatim_runs)
        runs = runs[runs.length >= batch.whole.length[runs.pair].clip(max=self.words)]
        return Spans.of(runs.pair, runs.start, runs.end, runs.source_start, runs.source_end)
