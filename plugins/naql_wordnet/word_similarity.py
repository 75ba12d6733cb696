"""The paper's eight word similarity measures (equations 1 to 9, and 16)."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from naql_wordnet.wordnet import Lemma, WordNet

MEASURES = ("path", "depth", "lch", "wup", "res", "lin", "jcn", "combined")

_TAXONOMY_DEPTH = 19
_PATH_WEIGHT = 0.5


def compute_word_similarities(
    wordnet: WordNet, suspect: Sequence[Lemma], source: Sequence[Lemma]
) -> NDArray[np.float64]:
    """Return a `suspect` by `source` matrix per measure: the maximum similarity, in [0, 1], over senses.

    Each measure is maximal at one common ancestor, for the senses nearest to that ancestor. Comparing
    the words' ancestors is therefore sufficient, and sense pairs are never enumerated.
    """
    (rows, suspect_concepts, suspect_values), (columns, source_concepts, source_values) = (
        _collect_ancestors(wordnet, lemmas) for lemmas in (suspect, source)
    )
    left, right = np.nonzero(suspect_concepts[:, None] == source_concepts)
    ancestor_depth, ancestor_information = suspect_values[left, :2].T
    distance, depth_sum, information_sum = (suspect_values[left, 2:] + source_values[right, 2:]).T
    scores_by_measure = (
        1 / (distance + 1),
        np.exp(2 * ancestor_depth - depth_sum),
        1 - np.log(distance + 1) / math.log(2 * _TAXONOMY_DEPTH),
        2 * ancestor_depth / depth_sum,
        ancestor_information / wordnet.max_information_content,
        2 * ancestor_information / information_sum.clip(1e-9),
        1 / (information_sum - 2 * ancestor_information).clip(1),
    )
    matrices = np.zeros((len(MEASURES), len(suspect) * len(source)))
    cells = rows[left] * len(source) + columns[right]
    for matrix, scores in zip(matrices, scores_by_measure, strict=False):
        np.maximum.at(matrix, cells, scores)
    matrices[-1] = _PATH_WEIGHT * matrices[0] + (1 - _PATH_WEIGHT) * matrices[1]
    return matrices.reshape(-1, len(suspect), len(source))


def _collect_ancestors(
    wordnet: WordNet, lemmas: Sequence[Lemma]
) -> tuple[NDArray[np.int64], NDArray[np.uint64], NDArray[np.float64]]:
    """Return the index into `lemmas`, the concept id and the values of every ancestor of `lemmas`."""
    concepts, values = zip(*map(wordnet.get_ancestors, lemmas), strict=True)
    lemma_indices = np.repeat(np.arange(len(lemmas)), list(map(len, concepts)))
    return lemma_indices, np.concatenate(concepts), np.concatenate(values)
