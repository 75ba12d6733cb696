"""Retrofitting of word vectors toward their translations in dictionaries and parallel text."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from naql.numeric.arrays import Floats, Ints
from naql.text.analyzer import Analyzer
from naql.train.vectors.space import normalize_rows
from naql.train.vectors.vocabulary import Vocabulary

_MIN_DICE = 0.1
_MIN_LINK_SCORE = 0.65
_BEST_SCORE_MARGIN = 0.1
_BASE_LINK_CONFIDENCE = 0.15
_WEIGHT_SMOOTHING = 0.3
"""Added to the total weight of a word's translations, so that a single weak link has little effect."""


class Translations(NamedTuple):
    """Aligned words or sentences in two languages."""

    languages: tuple[str, str]
    sides: tuple[list[str], list[str]]


class TranslationLinks(NamedTuple):
    """Pairs of rows in two vocabularies whose words are translations of each other."""

    languages: tuple[str, str]
    rows: tuple[Ints, Ints]
    weight: float


def link_dictionary_entries(
    dictionary: Translations, vocabularies: Mapping[str, Vocabulary]
) -> TranslationLinks:
    """Link the entries of `dictionary` that are a single word of `vocabularies` on both sides."""
    columns = []
    for language, entries in zip(*dictionary, strict=True):
        vocabulary = vocabularies[language]
        forms = vocabulary.pack.normalize_words(entries)
        rows = np.array([vocabulary.rows.get(form, -1) for form in forms])
        columns.append(np.where([" " in entry for entry in entries], -1, rows))
    pairs = np.unique(np.stack(columns, axis=1), axis=0)
    first_rows, second_rows = pairs[(pairs >= 0).all(axis=1)].T
    return TranslationLinks(dictionary.languages, (first_rows, second_rows), 1)


def link_parallel_sentences(
    parallel: Translations, vocabularies: Mapping[str, Vocabulary], vectors: Mapping[str, Floats]
) -> TranslationLinks:
    """Link each word to its best translations, by co-occurrence in `parallel` plus cosine in `vectors`."""
    first_matrix, second_matrix = (
        _build_occurrence_matrix(side, vocabularies[code]) for code, side in zip(*parallel, strict=True)
    )
    cooccurrences = (first_matrix.T @ second_matrix).tocoo()
    first_rows, second_rows = cooccurrences.coords
    dice = (
        2
        * cooccurrences.data
        / (first_matrix.sum(axis=0)[first_rows] + second_matrix.sum(axis=0)[second_rows] + 2)
    )
    first_rows, second_rows, dice = (column[dice > _MIN_DICE] for column in (first_rows, second_rows, dice))
    scores = dice + _compute_link_cosines(
        TranslationLinks(parallel.languages, (first_rows, second_rows), 1), vectors
    )
    best_scores = np.zeros(first_matrix.shape[1])
    np.maximum.at(best_scores, first_rows, scores)
    is_accepted = (scores > _MIN_LINK_SCORE) & (scores >= best_scores[first_rows] - _BEST_SCORE_MARGIN)
    # Twice the weight of dictionary links, since these reflect the word senses in actual use.
    return TranslationLinks(parallel.languages, (first_rows[is_accepted], second_rows[is_accepted]), 2)


def retrofit_vectors(
    link_sets: Sequence[TranslationLinks],
    vocabularies: Mapping[str, Vocabulary],
    vectors: Mapping[str, Floats],
) -> dict[str, Floats]:
    """Add to each of `vectors` the weighted mean of its translations in `link_sets`, and normalize it.

    Frequent and already similar translations have the greatest weight.
    """
    weighted_sums = {code: np.zeros_like(matrix) for code, matrix in vectors.items()}
    total_weights = {
        code: np.full(len(matrix), _WEIGHT_SMOOTHING, np.float32) for code, matrix in vectors.items()
    }
    for links in link_sets:
        confidence = links.weight * (_compute_link_cosines(links, vectors).clip(0) + _BASE_LINK_CONFIDENCE)
        for (code, rows), (other_code, other_rows) in permutations(
            zip(links.languages, links.rows, strict=True)
        ):
            weights = confidence * 10 ** (0.4 * (vocabularies[other_code].zipfs[other_rows].clip(max=5) - 4))
            graph = sparse.csr_array(
                (weights, (rows, other_rows)), (len(weighted_sums[code]), len(weighted_sums[other_code]))
            )
            weighted_sums[code] += graph @ vectors[other_code]
            total_weights[code] += graph.sum(axis=1)
    return {
        code: normalize_rows(matrix + weighted_sums[code] / total_weights[code][:, None])
        for code, matrix in vectors.items()
    }


def _compute_link_cosines(links: TranslationLinks, vectors: Mapping[str, Floats]) -> Floats:
    first, second = (vectors[code][rows] for code, rows in zip(links.languages, links.rows, strict=True))
    return np.einsum("ij,ij->i", first, second)


def _build_occurrence_matrix(sentences: list[str], vocabulary: Vocabulary) -> Any:
    """Return a sparse binary matrix of `sentences` by words of `vocabulary`, ignoring stopwords."""
    pack, rows = vocabulary.pack, vocabulary.rows
    cells = [
        (sentence_id, rows[form])
        for sentence_id, analysis in enumerate(Analyzer([pack], pack.code).analyze_texts(sentences))
        for form in set(analysis.normalized) - pack.stopwords
        if form in rows
    ]
    coordinates = tuple(np.array(cells, np.int64).reshape(-1, 2).T)
    return sparse.csr_array((np.ones(len(cells), np.float32), coordinates), (len(sentences), len(rows)))
