"""Seeds from overlapping sentence windows, or fragments (Ehsan and Shakery 2016, section 3.1)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from naql.align.batch import Batch
from naql.align.content import find_content_words
from naql.align.papers.bags import Bags
from naql.align.papers.parameters import require_at_least
from naql.align.spans import Spans
from naql.align.texts import Texts
from naql.numeric.arrays import Ints, compute_group_ids, compute_prefix_sums, concatenate_ranges
from naql.numeric.join import is_member


@dataclass(frozen=True)
class FragmentCosine:
    """A seeder that links each suspect fragment to the most similar source fragment."""

    threshold: float = 0.3
    """The paper's t1, which the cosine must exceed."""
    sentences: int = 2
    """The paper's n: sentences per fragment. Adjacent fragments overlap by one sentence."""
    least_terms: int = 3
    """The minimum number of terms that two linked fragments have in common."""

    def __post_init__(self) -> None:
        require_at_least(1, sentences=self.sentences, least_terms=self.least_terms)

    def seed(self, batch: Batch) -> Spans:
        return Spans.concatenate(self._iter_seeds(batch))

    def _iter_seeds(self, batch: Batch) -> Iterator[Spans]:
        content = batch.derived(find_content_words)
        starts, ends, text_bounds = compute_fragments(batch.texts, self.sentences)
        bags = Bags.from_ranges(
            batch.texts.forms[content.words], content.row_offsets[starts], content.row_offsets[ends]
        )
        for pair_id, (suspect, source) in enumerate(zip(batch.suspects, batch.sources, strict=True)):
            suspect_bags, source_bags = (
                bags[text_bounds[text_id] : text_bounds[text_id + 1]] for text_id in (suspect, source)
            )
            # The vector space has dimensions for the source's terms only.
            suspect_sizes = np.diff(
                compute_prefix_sums(is_member(suspect_bags.terms, source_bags.terms))[suspect_bags.bounds]
            )
            for rows, common_counts in suspect_bags.count_common_terms(source_bags):
                cosines = common_counts / np.sqrt(np.outer(suspect_sizes[rows], source_bags.sizes).clip(1))
                cosines[common_counts < self.least_terms] = -np.inf
                max_cosines = cosines.max(axis=1)
                seed_rows = np.flatnonzero(max_cosines > self.threshold)
                suspect_fragments = text_bounds[suspect] + rows.start + seed_rows
                source_fragments = text_bounds[source] + cosines[seed_rows].argmax(1)
                yield Spans.of(
                    np.full(len(seed_rows), pair_id),
                    starts[suspect_fragments],
                    ends[suspect_fragments],
                    starts[source_fragments],
                    ends[source_fragments],
                    max_cosines[seed_rows],
                )


def compute_fragments(texts: Texts, fragment_size: int) -> tuple[Ints, Ints, Ints]:
    """Split `texts` into fragments of `fragment_size` sentences.

    Return each fragment's start and end word index, and the index of each text's first fragment.
    """
    sentence_counts = np.diff(texts.sentence_bounds)
    fragment_size = min(fragment_size, len(texts.sentence_starts))
    stride = max(fragment_size - 1, 1)
    counts = np.where(sentence_counts > 0, 1 - (fragment_size - sentence_counts).clip(max=0) // stride, 0)
    text_ids = compute_group_ids(counts)
    starts = texts.sentence_bounds[text_ids] + stride * concatenate_ranges(np.zeros_like(counts), counts)
    ends = np.minimum(starts + fragment_size, texts.sentence_bounds[text_ids + 1])
    return texts.sentence_starts[starts], texts.sentence_starts[ends], compute_prefix_sums(counts)
