"""Fits candidate models to the training answers, and cross-validates them in folds split by speaker."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import numpy as np
from sklearn.model_selection import GroupKFold

from speakscore.modelling.training.estimators import ESTIMATORS, TrainingSet
from speakscore.modelling.training.matrix import Matrix, Scaling
from speakscore.modelling.training.plan import CandidateModel, Plan
from speakscore.modelling.training.ridge import StreamedRidge
from speakscore.scoring.scorers.predictors import Predictor

FOLDS = 5
# A fit on more features and values than these takes so much memory that only one runs at a time.
_LARGE_WIDTH, _LARGE_VALUES = 100, 4_000_000

Predictors = list[list[Predictor]]  # by trait and setting
Fit = tuple[CandidateModel, Scaling, Predictors]
Predictions = dict[tuple[CandidateModel, int, int], np.ndarray]  # by candidate, trait and setting


class Fitter:
    """Fits candidates to traits that share their rated answers. `targets` has a column for each trait."""

    def __init__(self, matrix: Matrix, scaling: Scaling, targets: np.ndarray, plan: Plan) -> None:
        """`scaling` is the finished model's, for all the columns."""
        self._matrix, self._scaling, self._targets, self._plan = matrix, scaling, targets, plan
        self._rated = ~np.isnan(targets[matrix.answers, 0])
        self._finals: dict[CandidateModel, Predictors] = {}  # of streamed ridges

    def _final_scaling(self, candidate: CandidateModel) -> Scaling:
        columns = self._matrix.columns(candidate.families)
        return Scaling(columns, self._scaling.centre[columns], self._scaling.spread[columns])

    def _is_large(self, candidate: CandidateModel) -> bool:
        width = len(self._matrix.columns(candidate.families))
        return width > _LARGE_WIDTH and width * int(self._rated.sum()) > _LARGE_VALUES

    def _training_set(self, chosen: np.ndarray, scaling: Scaling) -> TrainingSet:
        matrix = self._matrix
        rows, targets = matrix.rows(chosen, scaling), self._targets[matrix.answers[chosen]]
        directions = matrix.directions[scaling.columns]
        return TrainingSet(rows, targets, matrix.weights[chosen], directions, self._plan.seed)

    def final(self, candidate: CandidateModel, traits: list[int]) -> Predictors:
        """Fit on all the rated answers. Returns a predictor for each of these traits and each setting."""
        if fitted := self._finals.get(candidate):
            return [fitted[trait] for trait in traits]
        data = self._training_set(self._rated, self._final_scaling(candidate))
        return ESTIMATORS[candidate.estimator].fit(replace(data, targets=data.targets[:, traits]))

    def _fits(self, candidates: Sequence[CandidateModel], test: np.ndarray) -> Iterator[Fit]:
        """Fit on the rated rows that are not for testing."""
        chosen, sets = self._rated & ~test, dict[tuple[str, ...], tuple[Scaling, TrainingSet]]()
        for candidate in candidates:
            if candidate.families not in sets:
                scaling = self._matrix.scaling(chosen, self._matrix.columns(candidate.families))
                sets[candidate.families] = scaling, self._training_set(chosen, scaling)
            scaling, data = sets[candidate.families]
            yield candidate, scaling, ESTIMATORS[candidate.estimator].fit(data)

    def _predict(self, fits: Iterable[Fit], test: np.ndarray) -> Predictions:
        """Predict the answers of the test rows. The others get 0."""
        matrix, predictions = self._matrix, Predictions()
        for candidate, scaling, traits in fits:
            for numbers, rows in matrix.blocks(test, scaling):
                for trait, settings in enumerate(traits):
                    for setting, predictor in enumerate(settings):
                        sums = predictions.setdefault(
                            (candidate, trait, setting), np.zeros(len(self._targets))
                        )
                        shares = predictor.predict(rows)[:, 0] * matrix.weights[numbers]
                        np.add.at(sums, matrix.answers[numbers], shares)
        return predictions

    def _one_at_a_time(self, candidate: CandidateModel, tests: list[np.ndarray]) -> Iterator[Predictions]:
        scaling = self._final_scaling(candidate)
        if candidate.estimator != "ridge" or self._rated.sum() <= len(scaling.columns):
            yield from (self._predict(self._fits([candidate], test), test) for test in tests)
            return
        ridge = StreamedRidge(self._matrix, self._rated, scaling, self._targets)
        self._finals[candidate] = ridge.fit(self._rated)  # now, so that its Gram matrix need not be kept
        for test in tests:
            yield self._predict([(candidate, scaling, ridge.fit(self._rated & ~test))], test)

    def _together(self, candidates: list[CandidateModel], tests: list[np.ndarray]) -> Iterator[Predictions]:
        with ThreadPoolExecutor(self._plan.threads) as pool:
            yield from pool.map(lambda test: self._predict(self._fits(candidates, test), test), tests)

    def cross_validate(self, speakers: np.ndarray, tried: Sequence[CandidateModel]) -> Predictions:
        """Predict each answer out of fold. The candidates keep their order."""
        rated = np.flatnonzero(~np.isnan(self._targets[:, 0]))
        count = min(FOLDS, len(set(speakers[rated])))
        splits = GroupKFold(count, shuffle=True, random_state=self._plan.seed).split(
            rated, groups=speakers[rated]
        )
        tests = [np.isin(self._matrix.answers, rated[test]) for _, test in splits]
        large = list(filter(self._is_large, tried))
        small = [candidate for candidate in tried if candidate not in large]
        parts = chain(*(self._one_at_a_time(one, tests) for one in large), self._together(small, tests))
        sums = Predictions()
        for part in self._plan.progress(parts, len(tests) * (len(large) + 1)):
            sums |= {key: sums.get(key, 0) + values for key, values in part.items()}
        return dict(sorted(sums.items(), key=lambda entry: tried.index(entry[0][0])))
