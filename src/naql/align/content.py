"""Content words (non-stopwords) and their frequency-damped term weights."""

from typing import NamedTuple

import numpy as np

from naql.align.batch import Batch
from naql.numeric.arrays import (
    Array,
    Hashes,
    Ints,
    compute_group_ids,
    compute_prefix_sums,
    compute_run_bounds,
)
from naql.numeric.join import group_equal_keys, salt_hashes

_REFERENCE_LENGTH = 1000
"""In a text with more content words, term frequencies are scaled down to this length."""
_DAMPING_RATE = 0.7


class ContentWords(NamedTuple):
    """Columns with one row per content word of a batch."""

    words: Ints
    entries: Ints
    terms: Hashes
    weights: Ints
    damped_weights: Ints
    """`weights`, damped by term frequency: a term repeated in a text identifies its topic, not its source."""
    row_offsets: Ints
    """For each word index of the batch, including the end, the count of content words before it."""


def find_content_words(batch: Batch) -> ContentWords:
    """Return the content words of all texts in `batch`."""
    texts = batch.texts
    is_content = texts.weights > 0
    words, row_offsets = np.flatnonzero(is_content), compute_prefix_sums(is_content)
    entries = texts.entries[words]
    terms, weights = texts.lexicon.terms.take(entries), texts.weights[words].astype(np.int64)
    text_lengths = np.diff(row_offsets[texts.word_bounds])
    text_ids = compute_group_ids(text_lengths)
    order, is_first = group_equal_keys(salt_hashes(text_ids, terms))
    term_counts = np.diff(compute_run_bounds(is_first))
    scaled_counts = (
        term_counts * np.minimum(1, _REFERENCE_LENGTH / text_lengths.clip(1))[text_ids[order[is_first]]]
    )
    damping = np.empty(len(words), np.float32)
    damping[order] = np.repeat(1 / (1 + _DAMPING_RATE * np.log(scaled_counts.clip(1))), term_counts)
    return ContentWords(
        words, entries, terms, weights, np.ceil(damping * weights).astype(np.int64), row_offsets
    )


def compute_damped_weights(batch: Batch) -> Array:
    """Return the damped weight of every word in `batch`; 0 for a stopword."""
    content, weights = batch.derived(find_content_words), np.zeros(len(batch.texts.entries), np.uint8)
    weights[content.words] = content.damped_weights
    return weights
