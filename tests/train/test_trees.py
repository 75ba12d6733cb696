import numpy as np
import pytest

from naql.numeric.trees import Trees
from naql.train.trees import fit_boosted_trees, fit_random_forest

ensemble = pytest.importorskip("sklearn.ensemble")

FEATURES = np.random.default_rng(0).normal(size=(1500, 4)).round(2).astype(np.float32)
CLASSES = (FEATURES[:, 0] * FEATURES[:, 1] > 0.2) + (FEATURES[:, 2] > 1).astype(int)


def test_boosted_trees_match_sklearn_predictions():
    model = ensemble.HistGradientBoostingClassifier(max_iter=20).fit(FEATURES[:500], CLASSES[:500] > 0)
    trees = fit_boosted_trees(FEATURES[:500], CLASSES[:500] > 0, max_iter=20)
    assert trees.predict_probability(FEATURES) == pytest.approx(model.predict_proba(FEATURES)[:, 1], abs=1e-5)


def test_serialized_forest_matches_sklearn_predictions():
    model = ensemble.RandomForestClassifier(random_state=0).fit(FEATURES[:300], CLASSES[:300])
    trees = Trees.from_arrays(fit_random_forest(FEATURES[:300], CLASSES[:300]).to_arrays("forest"), "forest")
    assert trees(FEATURES) == pytest.approx(model.predict_proba(FEATURES), abs=1e-5)
