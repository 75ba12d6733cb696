"""The paper's 34 sentence similarity features (equations 10 to 20)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from naql_wordnet.word_similarity import MEASURES, compute_word_similarities
from naql_wordnet.wordnet import Lemma, WordNet

FEATURES = (
    *(
        f"{criterion}-{measure}"
        for criterion in ("cosine", "dice", "jaccard", "order")
        for measure in MEASURES
    ),
    "hybrid",
    "fuzzy",
)

_SEMANTIC_WEIGHT = 0.8
_FUZZY_THRESHOLDS = np.array([1e-9, 0.3, 0.5, 0.7, 1.0])
_FUZZY_GRADES = np.array([0.0, 0.2, 0.3, 0.5, 0.7, 1.0])


def compute_sentence_features(
    wordnet: WordNet, suspect: Sequence[Lemma], source: Sequence[Lemma]
) -> NDArray[np.float64]:
    """Return a value in [0, 1] for each of `FEATURES`. `suspect` and `source` must not be empty."""
    suspect_lemmas, suspect_positions = _deduplicate_lemmas(suspect)
    source_lemmas, source_positions = _deduplicate_lemmas(source)
    is_equal = np.array([lemma.text for lemma in suspect_lemmas])[:, None] == np.array(
        [lemma.text for lemma in source_lemmas]
    )
    # Identical words score 2 until clipped, so that a word is more similar to itself than to a synonym.
    similarities = np.maximum(compute_word_similarities(wordnet, suspect_lemmas, source_lemmas), 2 * is_equal)

    # The joint word set is the suspect's words, followed by those that occur only in the source.
    is_source_only = ~is_equal.any(axis=0)
    semantic, order = np.concatenate(
        [
            _encode_present_words(suspect_positions),
            _encode_nearest_words(similarities[:, :, is_source_only], suspect_positions),
        ],
        axis=2,
    )
    source_semantic, source_order = np.concatenate(
        [
            _encode_nearest_words(similarities.transpose(0, 2, 1), source_positions),
            _encode_present_words(source_positions[is_source_only]),
        ],
        axis=2,
    )
    dot_product = (semantic * source_semantic).sum(axis=1)
    squared_norm, source_squared_norm = (semantic**2).sum(axis=1), (source_semantic**2).sum(axis=1)
    cosine = dot_product / np.sqrt(squared_norm * source_squared_norm)
    dice = 2 * dot_product / (squared_norm + source_squared_norm)
    jaccard = dot_product / (squared_norm + source_squared_norm - dot_product)
    syntax = 1 - np.linalg.norm(order - source_order, axis=1) / np.linalg.norm(order + source_order, axis=1)

    combined_index = MEASURES.index("combined")
    hybrid = _SEMANTIC_WEIGHT * dice[combined_index] + (1 - _SEMANTIC_WEIGHT) * syntax[combined_index]
    grades = _FUZZY_GRADES[np.searchsorted(_FUZZY_THRESHOLDS, similarities[MEASURES.index("wup")], "right")]
    fuzzy = (1 - (1 - grades).prod(axis=1)).mean()
    return np.concatenate([cosine, dice, jaccard, syntax, [hybrid, fuzzy]])


def _deduplicate_lemmas(sentence: Sequence[Lemma]) -> tuple[list[Lemma], NDArray[np.int64]]:
    """Return the distinct lemmas of `sentence` and the 1-based position of each one's first occurrence."""
    first_indices: dict[str, int] = {}
    for index, lemma in enumerate(sentence):
        first_indices.setdefault(lemma.text, index)
    return [sentence[index] for index in first_indices.values()], np.array(list(first_indices.values())) + 1


def _encode_present_words(positions: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return the semantic and order vector elements, per measure, of the sentence's words at `positions`."""
    elements = np.ones((2, len(MEASURES), len(positions)))
    elements[1] = positions
    return elements


def _encode_nearest_words(
    similarities: NDArray[np.float64], positions: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Return the semantic and order vector elements, per measure, of the column words of `similarities`.

    Each takes the similarity and position of the most similar row word; the rows are at `positions`.
    """
    max_similarities = similarities.max(axis=1)
    return np.array(
        [max_similarities.clip(max=1), positions[similarities.argmax(axis=1)] * (max_similarities > 0)]
    )
