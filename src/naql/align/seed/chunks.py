"""Sentence chunks, which seeds are made of: sentences, with short ones merged and long ones split."""

from typing import NamedTuple

import numpy as np

from naql.align.batch import Batch
from naql.align.content import find_content_words
from naql.align.similarity import compute_space_ids
from naql.numeric.arrays import (
    Floats,
    Ints,
    compute_group_ids,
    compute_prefix_sums,
    concatenate_ranges,
    mark_run_starts,
)
from naql.text.embeddings import Vectors, quantize

_MIN_CONTENT_WORDS = 3
_MAX_CHUNK_WORDS, _SPLIT_CHUNK_WORDS = 64, 32
_WORD_BATCH_SIZE = 768
"""The vectors of this many words fit in the CPU cache."""


class Chunks(NamedTuple):
    starts: Ints
    """The index of each chunk's first word, followed by the word count."""
    content_starts: Ints
    """`starts`, as row indices into the batch's content words."""
    text_bounds: Ints
    packs: Ints


def split_into_chunks(batch: Batch) -> Chunks:
    """Return the chunks of all texts in `batch`. No chunk crosses a text or language boundary."""
    texts, row_offsets = batch.texts, batch.derived(find_content_words).row_offsets
    is_first = mark_run_starts(texts.sentence_packs) | mark_run_starts(texts.compute_sentence_text_ids())
    is_first[1:] |= np.diff(row_offsets[texts.sentence_starts])[:-1] >= _MIN_CONTENT_WORDS
    starts = texts.sentence_starts[np.append(is_first, True)]
    lengths = np.diff(starts)
    split_counts = np.where(lengths > _MAX_CHUNK_WORDS, -(-lengths // _SPLIT_CHUNK_WORDS), 1)
    parent_ids = compute_group_ids(split_counts)
    split_indices = concatenate_ranges(np.zeros_like(split_counts), split_counts)
    starts = starts[parent_ids] + split_indices * lengths[parent_ids] // split_counts[parent_ids]
    starts = np.append(starts, len(texts.entries))
    packs = texts.sentence_packs[is_first][parent_ids]
    return Chunks(starts, row_offsets[starts], np.searchsorted(starts, texts.word_bounds), packs)


def compute_chunk_norms(batch: Batch) -> Floats:
    """Return the L2 norm of each chunk's damped word weights."""
    square_sums = compute_prefix_sums(batch.derived(find_content_words).damped_weights ** 2)
    return np.sqrt(np.diff(square_sums[batch.derived(split_into_chunks).content_starts]).clip(1)).astype(
        np.float32
    )


def compute_relative_sizes(batch: Batch) -> Floats:
    """Return the log ratio of each chunk's letter count to the mean for its text."""
    chunks = batch.derived(split_into_chunks)
    letter_starts, counts = batch.texts.letter_starts[chunks.starts], np.diff(chunks.text_bounds)
    means = np.diff(letter_starts[chunks.text_bounds]) / counts.clip(1)
    return np.log((np.diff(letter_starts) + 1) / (np.repeat(means, counts) + 1))


def compute_chunk_vectors(batch: Batch) -> Vectors:
    """Return the quantized weighted sum of each chunk's word vectors."""
    chunks, content = batch.derived(split_into_chunks), batch.derived(find_content_words)
    word_vectors = batch.texts.lexicon.vectors
    lengths = np.diff(chunks.content_starts) * (batch.derived(compute_space_ids)[chunks.packs] >= 0)
    vectors = np.zeros((len(lengths), word_vectors.shape[1]), np.int8)
    # Square roots of the term weights find more translations. Rounding to integers keeps the sums exact.
    weights = np.rint(np.sqrt(content.damped_weights.astype(np.float32)) * 4)
    # Chunks of equal length form a rectangular array, which one matrix product sums.
    for length in np.flatnonzero(np.bincount(lengths))[int(0 in lengths) :].tolist():
        chunk_ids, step = np.flatnonzero(lengths == length), 1 + _WORD_BATCH_SIZE // length
        rows = chunks.content_starts[chunk_ids, None] + np.arange(length)
        entries, row_weights = content.entries[rows], weights[rows][:, None]
        sums = [
            row_weights[start : start + step]
            @ word_vectors.take(entries[start : start + step], axis=0).astype(np.float32)
            for start in range(0, len(chunk_ids), step)
        ]
        vectors[chunk_ids] = quantize(np.concatenate(sums)[:, 0])
    return vectors
