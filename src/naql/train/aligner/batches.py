"""Conversion of examples to training batches, whose cases are in word offsets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from naql.align.batch import Batch
from naql.align.spans import SUMMARIZED, UNDECIDED, Spans
from naql.numeric.arrays import Bools, Floats, Ints, slice_by_budget
from naql.text.analyzer import Analyzer
from naql.text.embeddings import SentenceEmbeddings
from naql.train.aligner.augmentation import is_summary
from naql.train.compose import Example

_CHARACTERS_PER_BATCH = 1_500_000


@dataclass
class TrainingBatch:
    """Analyzed examples with their ground truth.

    `exact` and both weights have one element per pair. `seeds` and `passages` are the output of the stages
    fitted so far.
    """

    batch: Batch
    truth: Spans
    exact: Bools
    weights: Floats
    window_weights: Floats
    seeds: Spans = field(default_factory=Spans.empty)
    passages: Spans = field(default_factory=Spans.empty)

    def find_nearest_cases(self, spans: Spans) -> tuple[Ints, Floats]:
        """Return for each of `spans` its most overlapping case or -1, and the fraction that cases cover."""
        span_ids, case_ids = spans.find_overlaps(self.truth)
        overlaps, source_overlaps = spans[span_ids].compute_overlap_lengths(self.truth[case_ids])
        fractions = (
            (overlaps + source_overlaps)
            * (source_overlaps > 0)
            / (spans.length + spans.source_length)[span_ids]
        )
        nearest_case_ids = np.full(len(spans), -1)
        order = np.argsort(fractions, kind="stable")
        order = order[fractions[order] > 0]
        nearest_case_ids[span_ids[order]] = case_ids[order]
        return nearest_case_ids, np.bincount(span_ids, fractions, len(spans)).clip(max=1)


def build_training_batches(
    examples: Sequence[Example],
    weights: Floats,
    analyzer: Analyzer,
    encoder: SentenceEmbeddings | None = None,
) -> Iterator[TrainingBatch]:
    """Analyze `examples` and yield them in batches of bounded size.

    `weights` has a row per example: its weight in general, and for window scoring.
    """
    sizes = [len(example.suspect) + len(example.source) + 1 for example in examples]
    for batch_slice in slice_by_budget(sizes, _CHARACTERS_PER_BATCH):
        batch_examples = examples[batch_slice]
        suspects = analyzer.analyze_texts([example.suspect for example in batch_examples])
        sources = analyzer.analyze_texts([example.source for example in batch_examples])
        batch = Batch(list(zip(suspects, sources, strict=True)), sentence_embeddings=encoder)
        cases = [
            (
                pair,
                *np.searchsorted(suspects[pair].words[:, 0], case[:2]) + batch.whole.start[pair],
                *np.searchsorted(sources[pair].words[:, 0], case[2:]) + batch.whole.source_start[pair],
                SUMMARIZED if is_summary(example, case) else UNDECIDED,
            )
            for pair, example in enumerate(batch_examples)
            for case in example.cases
        ]
        pair, start, end, source_start, source_end, kind = np.array(cases, np.int64).reshape(-1, 6).T
        truth = Spans.of(pair, start, end, source_start, source_end, kind=kind)
        yield TrainingBatch(
            batch, truth, np.array([example.exact for example in batch_examples]), *weights[batch_slice].T
        )
