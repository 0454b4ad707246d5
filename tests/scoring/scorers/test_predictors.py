import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load, save
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor

from speakscore.scoring.scorers import predictors

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.normal(3, [1, 10, 0.1, 1, 0], (300, 5))
TARGETS = np.column_stack([ROWS[:, 0] * ROWS[:, 2] + ROWS[:, 1] / 10, ROWS[:, 3] ** 2])


def one_tree(tree):
    return predictors.forest([tree])


def all_trees(model):
    return predictors.forest(model.estimators_)


@pytest.mark.parametrize(
    ("estimator", "export", "outputs"),
    [
        (Ridge(), lambda model: predictors.linear(model.coef_, model.intercept_), 1),
        (DecisionTreeRegressor(), one_tree, 1),
        (DecisionTreeRegressor(max_leaf_nodes=9), one_tree, 1),
        (DecisionTreeRegressor(ccp_alpha=100), one_tree, 1),
        (RandomForestRegressor(8), all_trees, 1),
        (ExtraTreesRegressor(8), all_trees, 2),
        (GradientBoostingRegressor(n_estimators=20, subsample=0.5), predictors.export, 1),
        (GradientBoostingRegressor(n_estimators=20, loss="huber"), predictors.export, 1),
    ],
)
def test_stored_arrays_predict_as_the_estimator_does(estimator, export, outputs):
    estimator.fit(ROWS[:200], TARGETS[:200].squeeze() if outputs == 2 else TARGETS[:200, 0])
    arrays = predictors.store(export(estimator), "a.b")
    stored = load(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))
    predictor = predictors.load(stored, "a.b")
    assert predictor.predict(ROWS) == pytest.approx(estimator.predict(ROWS).reshape(300, outputs), abs=1e-5)
    assert predictor.predict(ROWS[:0]).shape == (0, outputs)


def test_neighbouring_values_stay_on_their_sides_of_a_threshold():
    rows = (1000 + np.arange(40) * 2.0**-14).astype(np.float32)[:, None]
    tree = DecisionTreeRegressor().fit(rows, np.arange(40))
    assert one_tree(tree).predict(rows)[:, 0].tolist() == list(range(40))


def test_scoring_needs_no_scikit_learn():
    code = "import sys, speakscore.scoring.scorers.predictors; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
