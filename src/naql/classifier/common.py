"""Helpers shared by the feature groups."""

from collections.abc import Iterator

import numpy as np

from naql.numeric.arrays import Array, Floats, Ints
from naql.text.analysis import Analysis

type NamedFeatures = Iterator[tuple[str, float]]

SIDES = ("suspect", "source")
_MAX_VECTOR_WORDS = 3000


def get_weighted_vectors(analysis: Analysis) -> tuple[Floats, Floats]:
    """Return the vectors and weights of the `_MAX_VECTOR_WORDS` highest-weighted distinct words."""
    _, word_indices, counts = np.unique(analysis.forms, return_index=True, return_counts=True)
    weights = counts * (analysis.weights[word_indices] + 1.0)
    top_indices = np.argsort(-weights, kind="stable")[:_MAX_VECTOR_WORDS]
    entries: Ints = analysis.entries[word_indices[top_indices]]
    return analysis.lexicon.vectors[entries].astype(np.float32), weights[top_indices]


def normalize_vector(vector: Floats) -> Floats:
    """Scale `vector` to unit length, unless its norm is below 1."""
    return vector / max(float(np.linalg.norm(vector)), 1.0)


def compute_weighted_mean(weights: Array, values: Array) -> float:
    """Return the mean of `values` weighted by `weights`, whose sum is clamped to at least 1."""
    return float(weights @ values / max(weights.sum(), 1))


def compute_mean(values: Array) -> float:
    """Return the mean of `values`, or 0 if it is empty."""
    return float(values.sum() / max(len(values), 1))
