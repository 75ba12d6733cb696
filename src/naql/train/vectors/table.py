"""Fitting of a vector table: rows for frequent words, and subword rows whose sums approximate any word."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from naql.numeric.arrays import Floats
from naql.text.subwords import (
    MAX_SUBWORD_LENGTH,
    KeyIndex,
    Keys,
    compute_word_keys,
    encode_forms,
    extend_keys,
    find_longest_subwords,
)
from naql.text.vector_table import DIMENSIONS, VectorTable, compute_row_capacity, encode_rows
from naql.train.vectors.space import normalize_rows
from naql.train.vectors.vocabulary import Vocabulary

_MAX_TABLE_BYTES = 8_000_000

_RIDGE_PENALTY = 3
_MAX_ITERATIONS = 60
_SUBWORD_SUM_WEIGHT = 0.8
"""The weight of the subword sum in a stored word's vector, which moves it toward its unstored inflections."""


class _Subwords(NamedTuple):
    keys: Keys
    parents: Keys
    """The key of each subword without its last letter."""


def fit_table(
    space_name: str, vocabulary: Vocabulary, vectors: Floats, report_progress: Callable[[int, int], None]
) -> VectorTable:
    """Fit a table of at most `_MAX_TABLE_BYTES` to `vectors`, which has one row per word of `vocabulary`."""
    forms, row_capacity = vocabulary.forms, compute_row_capacity(_MAX_TABLE_BYTES)
    subwords = _find_repeated_subwords(forms)
    # Languages with long words need more rows for subwords; those with short words, for whole words.
    subword_budget = int(row_capacity * np.interp(np.mean(list(map(len, forms))), (6, 11), (0.3, 0.8)))
    keys, selected_ids = np.unique(
        subwords.keys[: max(subword_budget, row_capacity - len(forms))], return_index=True
    )
    index = KeyIndex(keys)
    subword_ids, bounds = find_longest_subwords(forms, index)
    subword_matrix = sparse.csr_array(
        (np.ones(len(subword_ids), np.float32), subword_ids, bounds), (len(forms), len(keys))
    )
    weights = 10 ** (0.2 * (vocabulary.zipfs.clip(2.5, 5) - 2.5))
    subword_rows = _solve_ridge_regression(
        subword_matrix,
        _build_prefix_sum_matrix(subwords.parents[selected_ids], index),
        vectors,
        weights,
        report_progress,
    )

    word_keys, word_ids = np.unique(compute_word_keys(forms[: row_capacity - len(keys)]), return_index=True)
    word_codes, _ = encode_rows(
        vectors[word_ids] + _SUBWORD_SUM_WEIGHT * normalize_rows(subword_matrix[word_ids] @ subword_rows)
    )
    subword_codes, scales = encode_rows(subword_rows)
    subword_scales = np.rint(scales / scales.max() * 255).astype(np.uint8)
    return VectorTable(space_name, word_keys, word_codes, keys, subword_codes, subword_scales)


def _find_repeated_subwords(forms: list[str]) -> _Subwords:
    """Return the subwords that occur more than once in `forms`.

    They are sorted by decreasing count, then by increasing length, so that each follows its prefixes.
    """
    letters, _ = encode_forms(forms)
    starts = np.flatnonzero(letters)
    keys = np.zeros(len(starts), np.uint32)
    by_length = []
    for length in range(MAX_SUBWORD_LENGTH):
        is_within_word = letters[starts + length] != 0
        starts, parents = starts[is_within_word], keys[is_within_word]
        keys = extend_keys(parents, letters[starts + length])
        distinct_keys, first_indices, inverse, counts = np.unique_all(keys)
        is_repeated = counts > 1
        by_length.append(
            (distinct_keys[is_repeated], parents[first_indices][is_repeated], counts[is_repeated])
        )
        starts, keys = starts[is_repeated[inverse]], keys[is_repeated[inverse]]
    keys, parents, counts = map(np.concatenate, zip(*by_length, strict=True))
    order = np.argsort(-counts, kind="stable")
    return _Subwords(keys[order], parents[order])


def _build_prefix_sum_matrix(parents: Keys, index: KeyIndex) -> Any:
    """Return a sparse matrix that adds to each subword's row the rows of its prefixes.

    With these sums stored, the longest subword at each letter represents all subwords that start there.
    """
    rows, has_parent = index.find_keys(parents)
    identity = sparse.eye_array(len(parents), dtype=np.float32, format="csr")
    to_parent = identity.multiply(has_parent[:, None]) @ identity[np.where(has_parent, rows, 0)]
    sums = identity
    for _ in range(MAX_SUBWORD_LENGTH - 1):
        sums = identity + to_parent @ sums
    return sums.tocsr()


def _solve_ridge_regression(
    subword_matrix: Any,
    prefixes: Any,
    targets: Floats,
    weights: Floats,
    report_progress: Callable[[int, int], None],
) -> Floats:
    """Return the prefix-summed subword rows for which `subword_matrix @ rows` approximates `targets`.

    The weighted ridge regression is solved by conjugate gradients, for all dimensions together.
    """
    weighted_transpose, prefixes_transpose = (
        (sparse.diags_array(weights) @ subword_matrix).T.tocsr(),
        prefixes.T.tocsr(),
    )
    diagonal = (prefixes_transpose @ weighted_transpose.sum(axis=1) + _RIDGE_PENALTY)[:, None]
    shape, steps = (len(diagonal), DIMENSIONS), iter(range(1, _MAX_ITERATIONS + 1))

    def make_operator(multiply: Callable[[Floats], Floats]) -> Any:
        size = shape[0] * shape[1]
        return LinearOperator(
            (size, size), lambda flat: multiply(flat.reshape(shape)).ravel(), dtype=np.float32
        )

    solution, _ = cg(
        make_operator(
            lambda rows: (
                prefixes_transpose @ (weighted_transpose @ (subword_matrix @ (prefixes @ rows)))
                + _RIDGE_PENALTY * rows
            )
        ),
        (prefixes_transpose @ (weighted_transpose @ targets)).ravel(),
        M=make_operator(lambda rows: rows / diagonal),
        maxiter=_MAX_ITERATIONS,
        callback=lambda _: report_progress(next(steps), _MAX_ITERATIONS),
    )
    return prefixes @ solution.reshape(shape)
