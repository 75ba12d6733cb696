"""Trim passages to their aligned n-grams (Ehsan and Shakery 2016, section 3.3)."""

from dataclasses import dataclass

import numpy as np

from naql.align.batch import Batch
from naql.align.content import find_content_words
from naql.align.papers.bags import Bags
from naql.align.papers.parameters import require_at_least
from naql.align.spans import Spans
from naql.numeric.arrays import Ints, compute_group_ids, concatenate_ranges

type Link = tuple[int, int]
"""The indices of an aligned suspect n-gram and source n-gram."""


@dataclass(frozen=True)
class NgramAlignment:
    """A filter that trims unaligned n-grams from both ends of a passage, or drops it if none aligns."""

    terms: int = 9
    """The n-gram length, excluding stopwords."""
    least_shared: int = 3
    """The minimum number of terms that two aligned n-grams have in common."""

    def __post_init__(self) -> None:
        require_at_least(1, terms=self.terms, least_shared=self.least_shared)

    def filter(self, batch: Batch, seeds: Spans, passages: Spans) -> Spans:
        content, bounds = batch.derived(find_content_words), compute_ngram_bounds(batch, self.terms)
        content_offsets = content.row_offsets[bounds]
        bags = Bags.from_ranges(batch.texts.forms[content.words], content_offsets[:-1], content_offsets[1:])
        ngram_starts = np.searchsorted(bounds, [passages.start, passages.source_start], "right") - 1
        ngram_ends = np.searchsorted(bounds, [passages.end, passages.source_end])
        aligned_rows, aligned_ranges = [], []
        for row, (starts, ends) in enumerate(zip(ngram_starts.T, ngram_ends.T, strict=True)):
            if links := find_outer_links(
                bags[starts[0] : ends[0]], bags[starts[1] : ends[1]], self.least_shared
            ):
                aligned_rows.append(row)
                aligned_ranges.append([starts + links[0], starts + links[1] + 1])
        word_ranges = bounds[np.array(aligned_ranges, int).reshape(-1, 2, 2)]
        (start, source_start), (end, source_end) = word_ranges.transpose(1, 2, 0)
        passages = passages[np.array(aligned_rows, int)]
        return passages.changed(
            start=np.maximum(start, passages.start),
            end=np.minimum(end, passages.end),
            source_start=np.maximum(source_start, passages.source_start),
            source_end=np.minimum(source_end, passages.source_end),
        )


def compute_ngram_bounds(batch: Batch, ngram_length: int) -> Ints:
    """Return the index of each n-gram's first word, followed by the word count of `batch`.

    An n-gram has `ngram_length` content words; a sentence's last n-gram takes the remainder.
    """
    content, sentence_starts = batch.derived(find_content_words), batch.texts.sentence_starts
    content_offsets = content.row_offsets[sentence_starts]
    ngram_length = min(ngram_length, len(content.words) + 1)
    split_counts = ((np.diff(content_offsets) + ngram_length // 2) // ngram_length - 1).clip(0)
    inner_starts = content.words[
        content_offsets[compute_group_ids(split_counts)]
        + ngram_length * concatenate_ranges(np.ones_like(split_counts), split_counts)
    ]
    return np.sort(np.concatenate([sentence_starts, inner_starts]))


def find_outer_links(suspect: Bags, source: Bags, min_common_terms: int) -> tuple[Link, Link] | None:
    """Return the first and last link of the monotonic alignment with the most common terms.

    Return None if no two bags of `suspect` and `source` have `min_common_terms` terms in common.
    """
    # A packed score is `term_count * cell_count + first_cell`, so no traceback matrix is needed.
    cell_count = len(suspect) * len(source)
    prefix_max = np.zeros(len(source) + 1, np.int64)
    best_score, links = 0, None
    for rows, block in suspect.count_common_terms(source):
        for row, common_counts in enumerate(block, rows.start):
            columns = np.flatnonzero(common_counts >= min_common_terms)
            if not len(columns):
                continue
            previous = prefix_max[columns]
            packed_scores = (
                np.where(previous, previous, row * len(source) + columns)
                + common_counts[columns] * cell_count
            )
            score, first_cell = divmod(int(packed_scores.max()), cell_count)
            if score > best_score:
                best_score = score
                links = divmod(first_cell, len(source)), (row, int(columns[packed_scores.argmax()]))
            prefix_max[columns + 1] = np.maximum(prefix_max[columns + 1], packed_scores)
            np.maximum.accumulate(prefix_max, out=prefix_max)
    return links
