"""Sentence pairing, and the filter on sentence pairs."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from naql.metrics.ngrams import count_shared_ngrams
from naql.numeric.arrays import (
    Floats,
    Hashes,
    Ints,
    argmax_by_group,
    compute_group_ids,
    compute_run_bounds,
    mark_run_starts,
)
from naql.numeric.join import join_keys, salt_hashes
from naql.text.analysis import Analysis

_MIN_WORDS, _MAX_WORDS = 5, 40
_MIN_SHARED_WORDS = _MIN_EDIT_DISTANCE = 3
_MIN_COSINE = 0.25
_MIN_LENGTH_RATIO = 0.6
_MAX_PAIRS_PER_WORD = 2500


def get_rejection_reason(suspect: Hashes, source: Hashes) -> str | None:
    """Return why the filter rejects the sentences `suspect` and `source`, or None if it accepts them."""
    shorter, longer = sorted((len(suspect), len(source)))
    if count_shared_ngrams(suspect, source) < _MIN_SHARED_WORDS:
        return f"the sentences share fewer than {_MIN_SHARED_WORDS} words"
    if shorter < _MIN_WORDS or longer > _MAX_WORDS:
        return f"a sentence has fewer than {_MIN_WORDS} words or more than {_MAX_WORDS}"
    if Levenshtein.distance(suspect.tolist(), source.tolist()) < _MIN_EDIT_DISTANCE:
        return f"the sentences differ in fewer than {_MIN_EDIT_DISTANCE} words"
    if _compute_dot_product(suspect, source) < _MIN_COSINE * np.sqrt(
        _compute_dot_product(suspect, suspect) * _compute_dot_product(source, source)
    ):
        return f"the sentences have a cosine under {_MIN_COSINE}"
    if shorter / longer < _MIN_LENGTH_RATIO:
        return f"one sentence is under {_MIN_LENGTH_RATIO:.0%} as long as the other"
    return None


def find_closest_sentences(suspect: Analysis, source: Analysis) -> list[int | None]:
    """Return, per `suspect` sentence, the index of the closest `source` sentence by word-count cosine."""
    (sentences, forms, weights), (source_sentences, source_forms, source_weights) = map(
        _build_sentence_vectors, (suspect, source)
    )
    left, right = join_keys(forms, source_forms, _MAX_PAIRS_PER_WORD)
    closest: list[int | None] = [0 if len(source.sentences) == 1 else None] * len(suspect.sentences)
    if len(left):
        pair_keys, pair_ids = np.unique(sentences[left] << 32 | source_sentences[right], return_inverse=True)
        cosines = np.bincount(pair_ids, weights[left] * source_weights[right])
        for key in pair_keys[
            argmax_by_group(cosines, compute_run_bounds(mark_run_starts(pair_keys >> 32)))
        ].tolist():
            closest[key >> 32] = key & 0xFFFFFFFF
    return closest


def _build_sentence_vectors(analysis: Analysis) -> tuple[Ints, Hashes, Floats]:
    """Return the sentences' unit-length word-count vectors, as sentence indices, word hashes and values."""
    sentences = compute_group_ids(np.diff(analysis.sentence_starts))
    _, word_indices, counts = np.unique(
        salt_hashes(sentences, analysis.forms), return_index=True, return_counts=True
    )
    order = np.argsort(word_indices)
    word_indices, counts = word_indices[order], counts[order]
    sentences = sentences[word_indices]
    return (
        sentences,
        analysis.forms[word_indices],
        counts / np.sqrt(np.bincount(sentences, counts**2))[sentences],
    )


def _compute_dot_product(left: Hashes, right: Hashes) -> int:
    """Return the dot product of the word-count vectors of `left` and `right`."""
    return int(np.count_nonzero(left[:, None] == right))
