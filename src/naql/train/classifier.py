"""Fitting of a pair classifier to a feature matrix."""

import warnings
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

import numpy as np
lazy from sklearn.linear_model import LogisticRegression

from naql.classifier.description import STYLE, SUBJECT
from naql.classifier.features import COMPARISON, DEFAULT, PAPER
from naql.classifier.model import Classifier, compute_softmax
from naql.classifier.pairs import Label
from naql.numeric.arrays import Bools, Floats, Ints
from naql.train.trees import fit_random_forest

_MAX_CORRELATION = 0.95
_FOLD_COUNT = 5
_C_VALUES = (0.01, 0.05, 0.25)
_SUBJECT_SCALE = 0.3
_MIN_SIGNIFICANT_GAIN = 2.5
"""The decrease in loss that extra features must exceed, in standard errors."""


def fit_classifier(
    feature_set: str,
    feature_names: Sequence[str],
    matrix: Floats,
    labels: Sequence[Label],
    sources: Sequence[Hashable],
) -> Classifier:
    """Fit a classifier for `feature_set` to the rows of `matrix` and their `labels`.

    Cross-validation of hyperparameters keeps rows with equal `sources` in one fold.
    """
    distinct_labels, classes = _encode_labels(labels)
    if feature_set == PAPER:
        selected_columns = select_uncorrelated_columns(matrix)
        return Classifier(
            PAPER,
            [feature_names[column] for column in selected_columns],
            distinct_labels,
            fit_random_forest(matrix[:, selected_columns], classes),
            None,
        )

    feature_kinds = np.array([name.partition(" ")[0] for name in feature_names])
    scales = np.where(feature_kinds == SUBJECT, _SUBJECT_SCALE, 1.0)
    column_mask, c_value = _select_hyperparameters(
        matrix, classes, feature_kinds, scales, list(generate_folds(labels, sources))
    )
    # Individual embedding dimensions would only displace the features that trees can use.
    tree_columns = np.flatnonzero(feature_kinds[column_mask] != SUBJECT)
    forest = fit_random_forest(
        matrix[:, column_mask][:, tree_columns], classes, n_estimators=200, min_samples_leaf=3
    )
    return Classifier(
        DEFAULT if STYLE in feature_kinds[column_mask] else COMPARISON,
        [feature_names[column] for column in np.flatnonzero(column_mask).tolist()],
        distinct_labels,
        replace(forest, feature=tree_columns[forest.feature].astype(np.int32)),
        _fit_logistic_regression(matrix[:, column_mask], classes, scales[column_mask], c_value),
    )


def compute_held_out_accuracy(
    feature_set: str,
    feature_names: Sequence[str],
    matrix: Floats,
    labels: Sequence[Label],
    sources: Sequence[Hashable],
) -> float | None:
    """Return the accuracy of `fit_classifier` by nested cross-validation, or None if no fold is usable."""
    is_correct: list[bool] = []
    for test_mask in generate_folds(labels, sources):
        train_rows = np.flatnonzero(~test_mask).tolist()
        model = fit_classifier(
            feature_set,
            feature_names,
            matrix[train_rows],
            [labels[row] for row in train_rows],
            [sources[row] for row in train_rows],
        )
        predictions = model.predict_probabilities(feature_names, matrix[test_mask]).argmax(axis=1)
        is_correct += [
            model.labels[prediction] == labels[row]
            for row, prediction in zip(np.flatnonzero(test_mask).tolist(), predictions, strict=True)
        ]
    return float(np.mean(is_correct)) if is_correct else None


def select_uncorrelated_columns(matrix: Floats) -> list[int]:
    """Select the non-constant columns of `matrix` that correlate highly with no earlier selected one."""
    varying_columns = np.flatnonzero(np.ptp(matrix, axis=0)).tolist() or [0]
    selected_columns = varying_columns[:1]
    for column in varying_columns[1:]:
        if np.abs(np.corrcoef(matrix[:, [column, *selected_columns]].T))[0, 1:].max() <= _MAX_CORRELATION:
            selected_columns.append(column)
    return selected_columns


def generate_folds(labels: Sequence[Label], sources: Sequence[Hashable]) -> Iterator[Bools]:
    """Yield each fold's mask of test rows, grouped by `sources` and stratified by `labels`.

    A fold is skipped if it would leave a label without training rows.
    """
    classes, groups = _encode_labels(labels)[1], np.array(_assign_ids(sources))
    group_count = int(groups.max()) + 1
    # Assign sources round-robin in label order, so that the folds have similar label proportions.
    order = np.lexsort(
        (np.random.default_rng(0).random(group_count), classes[np.unique(groups, return_index=True)[1]])
    )
    fold_ids = np.argsort(order)[groups] % _FOLD_COUNT
    for fold in range(min(_FOLD_COUNT, group_count)):
        if len(set(classes[fold_ids != fold].tolist())) == classes.max() + 1:
            yield fold_ids == fold


def _select_hyperparameters(
    matrix: Floats, classes: Ints, feature_kinds: np.ndarray, scales: Floats, test_masks: list[Bools]
) -> tuple[Bools, float]:
    """Return the column mask and the regression's C that cross-validate best on `test_masks`.

    Style features, then subject features, are added only if they reduce the loss significantly.
    """
    comparison_mask = (feature_kinds != STYLE) & (feature_kinds != SUBJECT)
    if not test_masks:
        return comparison_mask, _C_VALUES[1]
    best = None
    column_masks = comparison_mask, feature_kinds != SUBJECT, np.ones_like(comparison_mask)
    for column_mask in column_masks[: 1 if comparison_mask.all() else 3]:
        losses = {
            c_value: _compute_held_out_losses(
                matrix[:, column_mask], classes, scales[column_mask], c_value, test_masks
            )
            for c_value in _C_VALUES
        }
        c_value = min(losses, key=lambda candidate: losses[candidate].mean())
        if best is not None:
            gains = best[2] - losses[c_value]
            if gains.mean() <= _MIN_SIGNIFICANT_GAIN * gains.std() / np.sqrt(len(gains)):
                continue
        best = column_mask, c_value, losses[c_value]
    assert best is not None
    return best[:2]


def _compute_held_out_losses(
    matrix: Floats, classes: Ints, scales: Floats, c_value: float, test_masks: list[Bools]
) -> Floats:
    """Return the log loss of each test row under a regression fitted to the rest of its fold."""
    losses = []
    for test_mask in test_masks:
        coefficients = _fit_logistic_regression(matrix[~test_mask], classes[~test_mask], scales, c_value)
        probabilities = compute_softmax(matrix[test_mask] @ coefficients[:-1] + coefficients[-1])
        losses.append(-np.log(probabilities[np.arange(len(probabilities)), classes[test_mask]].clip(1e-4)))
    return np.concatenate(losses)


def _fit_logistic_regression(matrix: Floats, classes: Ints, scales: Floats, c_value: float) -> Floats:
    """Fit to standardized columns times `scales`, and return coefficients for the raw `matrix`.

    The result has one column per class; its last row holds the intercepts.
    """
    mean = matrix.mean(axis=0, dtype=np.float64)
    # Clip the deviation, so that a column that is nearly constant in training cannot dominate later.
    factor = scales / matrix.std(axis=0, dtype=np.float64).clip(0.02)
    with warnings.catch_warnings(action="ignore"):
        model = LogisticRegression(C=c_value, max_iter=300).fit((matrix - mean) * factor, classes)
    weights = model.coef_.T * factor[:, None]
    coefficients = np.vstack([weights, model.intercept_ - mean @ weights])
    return (
        np.hstack([np.zeros_like(coefficients), coefficients]) if coefficients.shape[1] == 1 else coefficients
    )


def _encode_labels(labels: Sequence[Label]) -> tuple[list[Label], Ints]:
    """Return the distinct `labels`, and each row's index into them."""
    return list(dict.fromkeys(labels)), np.array(_assign_ids(labels))


def _assign_ids(values: Sequence[Hashable]) -> list[int]:
    """Return an id for each of `values`, in order of first occurrence."""
    ids: dict[Hashable, int] = {}
    return [ids.setdefault(value, len(ids)) for value in values]
