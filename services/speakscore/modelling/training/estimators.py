"""The estimators that `train` offers. A new one is a function and a line in `ESTIMATORS`."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.svm import LinearSVR
from sklearn.tree import DecisionTreeClassifier

from speakscore.modelling.training.ridge import fit_ridge
from speakscore.scoring.scorers import predictors
from speakscore.scoring.scorers.predictors import Predictor, Vote, linear

BAGGED_TREES = 20
FEATURES_FOR_EACH_TREE = 5
MAX_LEVELS = 12
# These keep a tree's cost linear in the rows. They change nothing below 3,000 rows.
_MAX_LEAVES, _BINNED_FROM_ROWS, _BINS = 1000, 3000, 256
_LIBLINEAR = Lock()  # its threads would share one random generator, and each copy the rows sixfold

# liblinear stops at its limit with a usable solution, and cross-validation judges that solution.
warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.svm")


@dataclass(frozen=True)
class TrainingSet:
    rows: np.ndarray  # standardised
    targets: np.ndarray  # a column for each trait
    weights: np.ndarray
    directions: np.ndarray  # of each feature: 1 where more goes with better speech, -1 where less, or 0
    seed: int
    # By target and features. The two kinds of bagging grow the same trees, which is most of training's time.
    trees: dict[tuple[bytes, bytes], DecisionTreeClassifier] = field(default_factory=dict, init=False)

    @cached_property
    def binned_rows(self) -> np.ndarray:
        """The rows for trees. In a large set each value moves to its nearest quantile, to sort faster."""
        if len(self.rows) < _BINNED_FROM_ROWS:
            return self.rows
        binned = np.empty_like(self.rows)
        for values, column in zip(self.rows.T, binned.T, strict=True):
            quantiles = np.unique(np.quantile(values, np.linspace(0, 1, _BINS), method="nearest"))
            column[:] = quantiles[np.searchsorted((quantiles[:-1] + quantiles[1:]) / 2, values)]
        return binned


Fit = Callable[[TrainingSet], list[list[Predictor]]]


@dataclass(frozen=True)
class Estimator:
    description: str
    fit: Fit  # for each trait, a predictor for each setting that cross-validation is to choose from
    # The most features that it is tried on when it competes with the others, for its own good or for speed.
    widths: tuple[int | None, ...] = (45,)
    votes: bool = False  # it gives one of the raters' own scores, which is not rescaled


def _each_trait(fit: Callable[[TrainingSet, np.ndarray], Predictor]) -> Fit:
    return lambda data: [[fit(data, target)] for target in data.targets.T]


def score_levels(target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the trees' class levels and each row's class. Many distinct scores are binned equally."""
    levels, classes = np.unique(target, return_inverse=True)
    if len(levels) > MAX_LEVELS:
        bands = np.rint((target - levels[0]) / (levels[-1] - levels[0]) * (MAX_LEVELS - 1))
        classes = np.unique(bands, return_inverse=True)[1]
        levels = np.bincount(classes, target) / np.bincount(classes)
    return levels, classes


def _voting_trees(data: TrainingSet, target: np.ndarray, subsets: list[np.ndarray], weighted: bool) -> Vote:
    levels, classes = score_levels(target)
    # A split survives pruning only if it saves more bits than it takes to say where it cuts.
    total, leaf_rows = data.weights.sum(), max(2, len(target) // _MAX_LEAVES)
    settings = {"criterion": "entropy", "min_samples_leaf": leaf_rows, "ccp_alpha": np.log2(total) / total}
    trees, votes = [], []
    for subset in subsets:
        if (key := (classes.tobytes(), subset.tobytes())) not in data.trees:
            tree = DecisionTreeClassifier(**settings, random_state=data.seed)
            data.trees[key] = tree.fit(data.binned_rows[:, subset], classes, data.weights)
        trees.append(tree := data.trees[key])
        shares, sizes = tree.tree_.value[:, 0], tree.tree_.weighted_n_node_samples[:, None]
        confidence = (shares * sizes + 1) / (sizes + len(levels))  # Laplace's estimate
        choice = np.eye(len(levels))[shares.argmax(axis=1)]
        # Confidence also breaks the ties of a majority vote, which would otherwise go to the lowest score.
        votes.append(choice * confidence if weighted else choice + confidence / 1000)
    return Vote(**vars(predictors.forest(trees, columns=subsets, values=votes)), levels=levels)


def single_tree(data: TrainingSet, target: np.ndarray) -> Predictor:
    return _voting_trees(data, target, [np.arange(data.rows.shape[1])], weighted=False)


def _subsets(data: TrainingSet) -> list[np.ndarray]:
    random, count = np.random.default_rng(data.seed), data.rows.shape[1]
    return [random.permutation(count)[:FEATURES_FOR_EACH_TREE] for _ in range(BAGGED_TREES)]


def bagging(data: TrainingSet, target: np.ndarray) -> Predictor:
    return _voting_trees(data, target, _subsets(data), weighted=False)


def weighted_bagging(data: TrainingSet, target: np.ndarray) -> Predictor:
    return _voting_trees(data, target, _subsets(data), weighted=True)


def regression(data: TrainingSet, target: np.ndarray) -> Predictor:
    model = LinearRegression().fit(data.rows.astype(float), target, data.weights)
    return linear(model.coef_, model.intercept_)


def monotonic_regression(data: TrainingSet, target: np.ndarray) -> Predictor:
    identity = np.eye(len(data.directions))
    signs = np.hstack([identity[:, data.directions >= 0], -identity[:, data.directions <= 0]])
    model = LinearRegression(positive=True).fit(data.rows @ signs, target, data.weights)
    return linear(signs @ model.coef_, model.intercept_)


def linear_svr(data: TrainingSet, target: np.ndarray) -> Predictor:
    """Fit a linear SVR with the defaults of SVM-Light, which Ono et al. used.

    Epsilon is 0.1, and C is the inverse of the mean square norm.

    Those suit a scale of 0 to 4, on which scores have an SD near 1, so the target is standardised too.
    """
    square_norm = float(np.einsum("ij,ij->", data.rows, data.rows, dtype=float)) / len(data.rows) or 1.0
    centre, spread = target.mean(), target.std() or 1.0
    model = LinearSVR(C=1 / square_norm, epsilon=0.1, tol=1e-2, random_state=data.seed)
    # liblinear penalises the intercept, unless it is scaled up to the size of a row.
    model.set_params(intercept_scaling=square_norm**0.5)
    with _LIBLINEAR:
        model.fit(data.rows, (target - centre) / spread, data.weights)
    return linear(model.coef_ * spread, model.intercept_.item() * spread + centre)


def boosting(data: TrainingSet, target: np.ndarray) -> Predictor:
    model = GradientBoostingRegressor(
        n_estimators=80, learning_rate=0.07, min_samples_leaf=5, max_features="sqrt", random_state=data.seed
    )
    return predictors.export(model.fit(data.binned_rows, target, data.weights))


def ridge(data: TrainingSet) -> list[list[Predictor]]:
    return fit_ridge(data.rows, data.targets, data.weights)


# Simpler ones first: of two that do equally well, the earlier is chosen.
ESTIMATORS = {
    "monotonic": Estimator(
        "multiple regression in which no measure counts against its known direction",
        _each_trait(monotonic_regression),
    ),
    "regression": Estimator("multiple regression", _each_trait(regression)),
    "ridge": Estimator("ridge regression", ridge, widths=(45, None)),
    "svr": Estimator("linear support vector regression", _each_trait(linear_svr), widths=(500,)),
    "tree": Estimator("a single pruned tree", _each_trait(single_tree), votes=True),
    "bagging": Estimator("feature bagging with a majority vote", _each_trait(bagging), votes=True),
    "weighted-bagging": Estimator(
        "feature bagging with votes weighted by confidence", _each_trait(weighted_bagging), votes=True
    ),
    "boosting": Estimator("gradient-boosted trees", _each_trait(boosting)),
}
