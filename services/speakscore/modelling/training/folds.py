"""Cross-validation split by speaker."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler

from speakscore.modelling.datasets.examples import Example
from speakscore.modelling.training.estimators import ESTIMATORS, TrainingSet
from speakscore.modelling.training.plan import CandidateModel, Plan
from speakscore.models.measures import MEASURES
from speakscore.scoring.scorers.feature_based.inputs import Layout, feature_names, standardised
from speakscore.scoring.scorers.predictors import Predictor

FOLDS = 5


class Matrix:
    """The rows of all answers, and which answer each belongs to."""

    def __init__(self, examples: Sequence[Example], layout: Layout, seed: int) -> None:
        self.rows = np.vstack([example.inputs.rows for example in examples])
        self.weights = np.concatenate([example.inputs.weights for example in examples])
        self.answers = np.repeat(np.arange(len(examples)), [len(example.inputs.rows) for example in examples])
        self._families = np.repeat(list(layout), [len(names) for names in layout.values()])
        names = feature_names(layout)
        self._directions = np.array([MEASURES[name].direction if name in MEASURES else 0 for name in names])
        self._seed = seed

    def columns(self, candidate: CandidateModel) -> np.ndarray:
        return np.flatnonzero(np.isin(self._families, candidate.families)).astype(np.int32)

    def scaling(self, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        with np.errstate(invalid="ignore", divide="ignore"):  # a fold may lack a feature altogether
            scaler = StandardScaler().fit(self.rows[answers[self.answers]])
        return np.nan_to_num(scaler.mean_).astype(np.float32), np.nan_to_num(scaler.scale_, nan=1).astype(
            np.float32
        )

    def view(self, rows: np.ndarray, candidate: CandidateModel) -> np.ndarray:
        columns = self.columns(candidate)
        return rows if len(columns) == rows.shape[1] else rows[:, columns]

    def fit(
        self,
        candidates: Iterable[CandidateModel],
        rows: np.ndarray,
        chosen: np.ndarray,
        answer_targets: np.ndarray,
    ) -> Iterator[list[list[Predictor]]]:
        """Fit each candidate on the `chosen` rows, standardised. `answer_targets` has a column per trait."""
        targets, weights = answer_targets[self.answers[chosen]], self.weights[chosen]
        sets: dict[tuple[str, ...], TrainingSet] = {}
        for candidate in candidates:
            if candidate.families not in sets:
                view, directions = self.view(rows, candidate), self._directions[self.columns(candidate)]
                sets[candidate.families] = TrainingSet(view, targets, weights, directions, self._seed)
            yield ESTIMATORS[candidate.estimator].fit(sets[candidate.families])


def cross_validate(
    matrix: Matrix, targets: np.ndarray, speakers: np.ndarray, tried: list[CandidateModel], plan: Plan
) -> dict[tuple[CandidateModel, int, int], np.ndarray]:
    """Predict out of fold for each candidate, trait and setting. The traits share their rated answers."""
    rated = np.flatnonzero(~np.isnan(targets[:, 0]))
    splitter = GroupKFold(min(FOLDS, len(set(speakers[rated]))), shuffle=True, random_state=plan.seed)
    folds = list(splitter.split(rated, groups=speakers[rated]))

    def predict(fold: tuple[np.ndarray, np.ndarray]) -> dict[tuple[CandidateModel, int, int], np.ndarray]:
        train, test = (np.isin(np.arange(len(targets)), rated[part]) for part in fold)
        scaling = matrix.scaling(train)
        train, test = train[matrix.answers], test[matrix.answers]
        rows, test_rows = (standardised(matrix.rows[part], *scaling) for part in (train, test))
        predictions = {}
        for candidate, traits in zip(tried, matrix.fit(tried, rows, train, targets), strict=True):
            for trait, settings in enumerate(traits):
                for setting, predictor in enumerate(settings):
                    shares = predictor.predict(matrix.view(test_rows, candidate))[:, 0] * matrix.weights[test]
                    predictions[candidate, trait, setting] = np.bincount(
                        matrix.answers[test], shares, len(targets)
                    )
        return predictions

    with ThreadPoolExecutor(plan.threads) as pool:
        parts = list(plan.progress(pool.map(predict, folds), len(folds)))
    return {key: np.sum([part[key] for part in parts], axis=0) for key in parts[0]}
