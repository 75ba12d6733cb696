"""Similarities within a region: of word pairs, of chunk pairs and of window pairs.

All sums are of integers, so they are exact in any order.
"""

import numpy as np

from naql.align.rewrites.side import RegionSide
from naql.align.similarity import add_phonetic_bonus
from naql.numeric.arrays import Array, Floats
from naql.text.embeddings import VECTOR_NORM, Vectors

MAX_STRENGTH = 255
WORD_CHANNELS = STRENGTH, PHRASE, CONTEXT = range(3)

_SYNONYM_COSINE_RANGE, _TRANSLATION_COSINE_RANGE = (0.15, 0.85), (0.12, 0.72)
_PHRASE_RADIUS = 3
_MEAN_PRIOR_CHUNKS = 2
"""Shrinks the mean vector of a short text, which is mostly the passage itself."""


def compare_words(suspect: RegionSide, source: RegionSide, translated: bool) -> Array:
    """Return bytes indexed by suspect word, channel and source word, with a last zero word on each side.

    STRENGTH is the similarity of the two words. PHRASE limits it to that of the best pair of nearby
    words. CONTEXT counts the equal neighbours, stopwords included, of equal words.
    """
    products = suspect.word_vectors @ source.word_vectors.T
    if translated:
        add_phonetic_bonus(products, suspect.phonetic_ids, source.phonetic_ids)
    is_comparable = (suspect.packs[:, None] != source.packs) == translated
    if not is_comparable.all():
        products *= is_comparable[suspect.chunk_ids][:, source.chunk_ids]
    low, high = _TRANSLATION_COSINE_RANGE if translated else _SYNONYM_COSINE_RANGE
    products *= MAX_STRENGTH / (high - low) / VECTOR_NORM**2
    products -= MAX_STRENGTH * low / (high - low)
    row_count, column_count = products.shape
    channels = np.zeros((row_count + 1, len(WORD_CHANNELS), column_count + 1), np.uint8)
    strengths = channels[:-1, STRENGTH, :-1]
    strengths[:] = products.clip(0, MAX_STRENGTH, out=products)
    if not translated:
        rows, columns = np.divmod(np.flatnonzero(suspect.terms[:, None] == source.terms), column_count)
        strengths[rows, columns] = MAX_STRENGTH
        channels[rows, CONTEXT, columns] = (
            suspect.previous_terms[rows] == source.previous_terms[columns]
        ).astype(np.uint8) + (suspect.next_terms[rows] == source.next_terms[columns])
    np.minimum(strengths, _compute_neighbor_maxima(strengths), out=channels[:-1, PHRASE, :-1])
    return channels


def _compute_neighbor_maxima(strengths: Array) -> Array:
    """Return each cell's maximum over the nearby cells that are in neither its row nor its column."""
    row_count, column_count = strengths.shape
    width = column_count + _PHRASE_RADIUS
    padded = np.zeros((row_count + 2 * _PHRASE_RADIUS + 2, width), np.uint8)
    padded[_PHRASE_RADIUS + 1 : -_PHRASE_RADIUS - 1, :column_count] = strengths
    # In the flattened array a shift along either axis is one contiguous slice.
    cells = padded.ravel()
    for stride in (1, width):
        length = len(cells) - 2 * _PHRASE_RADIUS * stride
        maxima = np.zeros(length, np.uint8)
        for step in range(2 * _PHRASE_RADIUS + 1):
            if step != _PHRASE_RADIUS:
                np.maximum(maxima, cells[step * stride : step * stride + length], out=maxima)
        cells = maxima
    return cells[column_count : column_count + row_count * width].reshape(row_count, width)[:, :column_count]


def center_vectors(suspect: Vectors, source: Vectors, per_side: bool) -> tuple[Floats, Floats]:
    """Subtract the mean vector, which represents the subject: that of both sides, or of each side."""
    suspect_sum, source_sum = suspect.sum(axis=0), source.sum(axis=0)
    if per_side:
        return (
            suspect - np.rint(suspect_sum / (len(suspect) + _MEAN_PRIOR_CHUNKS)),
            source - np.rint(source_sum / (len(source) + _MEAN_PRIOR_CHUNKS)),
        )
    mean = np.rint((suspect_sum + source_sum) / (len(suspect) + len(source) + _MEAN_PRIOR_CHUNKS))
    return suspect - mean, source - mean


def compute_cosines(
    suspect: RegionSide, source: RegionSide, suspect_vectors: Array, source_vectors: Array
) -> tuple[Floats, Floats]:
    """Return the cosines of all chunk pairs and of all window pairs, given one vector per chunk."""
    scaled, poolings, chunk_norms, window_norms = [], [], [], []
    for side, vectors in ((suspect, suspect_vectors), (source, source_vectors)):
        scaled.append(vectors * np.rint(4 * np.sqrt(side.sizes + 1))[:, None])
        poolings.append(side.windows.membership.astype(np.float64))
        gram = scaled[-1] @ scaled[-1].T
        chunk_norms.append(np.sqrt(gram.diagonal() + 1))
        window_norms.append(np.sqrt((poolings[-1] @ gram * poolings[-1]).sum(axis=1) + 1))
    products = scaled[0] @ scaled[1].T
    window_cosines = (poolings[0] @ products @ poolings[1].T).astype(np.float32)
    window_cosines *= (1 / window_norms[0]).astype(np.float32)[:, None]
    window_cosines *= (1 / window_norms[1]).astype(np.float32)
    return products / chunk_norms[0][:, None] / chunk_norms[1], window_cosines
