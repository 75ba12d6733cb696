"""Cross-language chunk similarity, from each word's maximum similarity to a word of the opposite chunk."""

from typing import NamedTuple

import numpy as np

from naql.align.batch import Batch
from naql.align.content import find_content_words
from naql.align.seed.blocks import Blocks
from naql.align.seed.chunks import split_into_chunks
from naql.align.similarity import FULL_STRENGTH, add_phonetic_bonus, compute_phonetic_ids, compute_strengths
from naql.numeric.arrays import Floats, Ints, compute_group_ids

MEASURES = ("forth", "back", "singular_forth", "singular_back")
"""Feature names. "forth" is the fraction of a suspect chunk's weight that a source chunk matches, and "back"
is the reverse. The "singular" variants count only each word's margin over its runner-up chunk, which a
common topic does not increase."""


class _ChunkWords(NamedTuple):
    """The content words of a range of chunks."""

    vectors: Floats
    phonetic_ids: Ints
    weights: Floats
    """A chunk-by-word matrix, which is 0 where the word is not in the chunk."""
    padded_indices: Ints
    """One column of word indices per chunk, padded with the last one so that a single `max` reduces all."""


def compute_max_similarities(batch: Batch, blocks: Blocks) -> Floats:
    """Return an array with one row per item of MEASURES and one column per cell of `blocks`."""
    parts = [np.zeros((len(MEASURES), 0), np.float32)]
    for row_start, row_count, column_start, column_count in zip(
        *(column.tolist() for column in blocks[1:]), strict=True
    ):
        suspect, source = (
            _collect_words(batch, row_start, row_count),
            _collect_words(batch, column_start, column_count),
        )
        products = add_phonetic_bonus(
            suspect.vectors @ source.vectors.T, suspect.phonetic_ids, source.phonetic_ids
        )
        cells = np.zeros((len(MEASURES), row_count, column_count), np.float32)
        if products.size:
            cells[0::2] = _compute_matched_fractions(np.ascontiguousarray(products.T), suspect, source)
            cells[1::2] = _compute_matched_fractions(products, source, suspect).transpose(0, 2, 1)
        parts.append(cells.reshape(len(MEASURES), -1))
    return np.concatenate(parts, axis=1)


def _collect_words(batch: Batch, first_chunk: int, chunk_count: int) -> _ChunkWords:
    content = batch.derived(find_content_words)
    bounds = batch.derived(split_into_chunks).content_starts[first_chunk : first_chunk + chunk_count + 1]
    words, sizes = slice(bounds[0], bounds[-1]), np.diff(bounds)
    weights = np.zeros((chunk_count, bounds[-1] - bounds[0]), np.float32)
    weights[compute_group_ids(sizes), np.arange(weights.shape[1])] = content.damped_weights[words]
    padded_indices = bounds[:-1] - bounds[0] + np.minimum(np.arange(sizes.max())[:, None], sizes - 1)
    return _ChunkWords(
        batch.texts.lexicon.vectors.take(content.entries[words], axis=0).astype(np.float32),
        batch.derived(compute_phonetic_ids)[words],
        weights,
        padded_indices,
    )


def _compute_matched_fractions(products: Floats, query: _ChunkWords, target: _ChunkWords) -> Floats:
    """Return the fraction of each `query` chunk's weight that each `target` chunk matches, and its margin.

    `products` has one row per word of `target` and one column per word of `query`.
    """
    best = compute_strengths(
        products.take(target.padded_indices, axis=0, mode="clip").max(axis=0), translated=True
    )
    measures = np.array([best, (best - find_runner_up(best, 0)).clip(0)])
    return (
        query.weights
        @ measures.transpose(0, 2, 1)
        / (FULL_STRENGTH * query.weights.sum(axis=1, keepdims=True).clip(1))
    )


def find_runner_up(values: Floats, axis: int) -> Floats:
    """Return the second largest of `values` along `axis`, or half of the value if there is only one."""
    return np.sort(values, axis).take([-2], axis) if values.shape[axis] > 1 else values / 2
