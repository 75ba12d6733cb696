"""Fitting of tree ensembles with scikit-learn, and their conversion to arrays."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np
lazy from sklearn import ensemble

from naql.errors import missing_extra
from naql.numeric.arrays import Array, Floats, Ints, compute_prefix_sums
from naql.numeric.trees import Trees


def fit_boosted_trees(
    features: Array, targets: Array, weights: Floats | None = None, **parameters: Any
) -> Trees:
    """Fit trees whose outputs sum to the log odds of `targets`. `features` must not contain NaN."""
    model = require_sklearn().HistGradientBoostingClassifier(
        early_stopping=False, random_state=0, **parameters
    )
    model.fit(features.astype(np.float32), targets, sample_weight=weights)
    tables = [predictor.nodes for [predictor] in model._predictors]
    tables[0]["value"] += model._baseline_prediction.item()
    columns = ("feature_idx", "num_threshold", "left", "right", "value")
    return _concatenate_trees([[table[column] for column in columns] for table in tables])


def fit_random_forest(
    features: Array, classes: Ints, weights: Floats | None = None, **parameters: Any
) -> Trees:
    """Fit trees whose outputs sum to each class's probability. `classes` are consecutive ids from 0."""
    model = require_sklearn().RandomForestClassifier(random_state=0, **parameters)
    trees = [estimator.tree_ for estimator in model.fit(features, classes, sample_weight=weights).estimators_]
    return _concatenate_trees(
        [
            [tree.feature, tree.threshold, tree.children_left, tree.children_right, tree.value / len(trees)]
            for tree in trees
        ]
    )


def _concatenate_trees(trees: Sequence[Sequence[Array]]) -> Trees:
    """Join the node arrays of `trees`, each as (feature, threshold, left, right, value)."""
    feature, threshold, left, right, value = map(np.concatenate, zip(*trees, strict=True))
    bounds = compute_prefix_sums([len(tree[0]) for tree in trees])
    children = np.stack([left, right], axis=1) + np.repeat(bounds[:-1], np.diff(bounds))[:, None]
    leaves = np.flatnonzero(left <= 0)
    children[leaves], feature[leaves], threshold[leaves] = leaves[:, None], 0, 0
    # Round down, so that a float32 threshold splits float32 values exactly as the float64 one did.
    rounded = threshold.astype(np.float32)
    rounded = np.where(rounded > threshold, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    value = value.reshape(len(value), -1).astype(np.float32)
    return Trees(bounds[:-1], feature.astype(np.int32), rounded, children.astype(np.int32), value)


def require_sklearn() -> ModuleType:
    """Import and return `sklearn.ensemble`; raise UsageError if scikit-learn is not installed."""
    try:
        return ensemble
    except ImportError as error:
        raise missing_extra("train", "training") from error
