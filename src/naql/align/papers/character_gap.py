"""Merge seeds by their distance in characters (Ehsan and Shakery 2016, section 3.2)."""

from dataclasses import dataclass

import numpy as np

from naql.align.batch import Batch
from naql.align.merge.cluster import Cluster
from naql.align.spans import Spans
from naql.numeric.arrays import compute_prefix_sums


@dataclass(frozen=True)
class CharacterGap:
    gap: int = 1500
    """The paper's t2: seeds merge if fewer than `gap` characters separate them in both texts."""

    def merge(self, batch: Batch, seeds: Spans, passages: Spans) -> Spans:
        analyses = batch.texts.analyses
        text_offsets = compute_prefix_sums([len(analysis.text) for analysis in analyses])[:-1]
        word_starts, word_ends = np.concatenate(
            [analysis.words + offset for analysis, offset in zip(analyses, text_offsets, strict=True)]
        ).T
        character_spans = passages.changed(
            start=word_starts[passages.start],
            end=word_ends[passages.end - 1],
            source_start=word_starts[passages.source_start],
            source_end=word_ends[passages.source_end - 1],
        )
        merged = Cluster(self.gap - 1, self.gap - 1).merge(batch, seeds, character_spans)
        return merged.changed(
            start=np.searchsorted(word_starts, merged.start),
            end=np.searchsorted(word_ends, merged.end, "right"),
            source_start=np.searchsorted(word_starts, merged.source_start),
            source_end=np.searchsorted(word_ends, merged.source_end, "right"),
        )
