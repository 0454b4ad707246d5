"""Fits candidate models to the training answers, and cross-validates them in folds split by speaker."""

from collections.abc import Iterator, Sequence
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
WIDE = 1000  # features, from which a fit takes so much memory that only one runs at a time

Predictions = dict[tuple[CandidateModel, int, int], np.ndarray]  # by candidate, trait and setting


class Fitter:
    """Fits candidates to traits that share their rated answers. `targets` has a column for each trait."""

    def __init__(self, matrix: Matrix, scaling: Scaling, targets: np.ndarray, plan: Plan) -> None:
        """`scaling` is the finished model's, for all the columns."""
        self._matrix, self._scaling, self._targets, self._plan = matrix, scaling, targets, plan
        self._rated = ~np.isnan(targets[matrix.answers, 0])
        self._ridges: dict[CandidateModel, StreamedRidge] = {}

    def _final_scaling(self, candidate: CandidateModel) -> Scaling:
        columns = self._matrix.columns(candidate.families)
        return Scaling(columns, self._scaling.centre[columns], self._scaling.spread[columns])

    def _streamed_ridge(self, candidate: CandidateModel) -> StreamedRidge | None:
        scaling = self._final_scaling(candidate)
        if candidate.estimator != "ridge" or not WIDE <= len(scaling.columns) < self._rated.sum():
            return None
        if candidate not in self._ridges:
            self._ridges[candidate] = StreamedRidge(self._matrix, self._rated, scaling, self._targets)
        return self._ridges[candidate]

    def _training_set(self, chosen: np.ndarray, scaling: Scaling) -> TrainingSet:
        matrix = self._matrix
        rows, targets = matrix.rows(chosen, scaling), self._targets[matrix.answers[chosen]]
        directions = matrix.directions[scaling.columns]
        return TrainingSet(rows, targets, matrix.weights[chosen], directions, self._plan.seed)

    def final(self, candidate: CandidateModel, traits: list[int]) -> list[list[Predictor]]:
        """Fit on all the rated answers. Returns a predictor for each of these traits and each setting."""
        if ridge := self._streamed_ridge(candidate):
            fitted = ridge.fit(self._rated)
            return [fitted[trait] for trait in traits]
        data = self._training_set(self._rated, self._final_scaling(candidate))
        return ESTIMATORS[candidate.estimator].fit(replace(data, targets=data.targets[:, traits]))

    def _fits(
        self, candidates: Sequence[CandidateModel], chosen: np.ndarray
    ) -> Iterator[tuple[CandidateModel, Scaling, list[list[Predictor]]]]:
        sets: dict[tuple[str, ...], tuple[Scaling, TrainingSet]] = {}
        for candidate in candidates:
            if ridge := self._streamed_ridge(candidate):
                yield candidate, ridge.scaling, ridge.fit(chosen)
                continue
            if candidate.families not in sets:
                scaling = self._matrix.scaling(chosen, self._matrix.columns(candidate.families))
                sets[candidate.families] = scaling, self._training_set(chosen, scaling)
            scaling, data = sets[candidate.families]
            yield candidate, scaling, ESTIMATORS[candidate.estimator].fit(data)

    def _predict(self, candidates: Sequence[CandidateModel], test: np.ndarray) -> Predictions:
        """Fit on the other rated rows, and predict these. The other answers get 0."""
        matrix, predictions = self._matrix, Predictions()
        for candidate, scaling, traits in self._fits(candidates, self._rated & ~test):
            for numbers, rows in matrix.blocks(test, scaling):
                for trait, settings in enumerate(traits):
                    for setting, predictor in enumerate(settings):
                        sums = predictions.setdefault(
                            (candidate, trait, setting), np.zeros(len(self._targets))
                        )
                        shares = predictor.predict(rows)[:, 0] * matrix.weights[numbers]
                        np.add.at(sums, matrix.answers[numbers], shares)
        return predictions

    def cross_validate(self, speakers: np.ndarray, tried: Sequence[CandidateModel]) -> Predictions:
        """Predict each answer out of fold. The candidates keep their order."""
        rated = np.flatnonzero(~np.isnan(self._targets[:, 0]))
        count = min(FOLDS, len(set(speakers[rated])))
        splits = GroupKFold(count, shuffle=True, random_state=self._plan.seed).split(
            rated, groups=speakers[rated]
        )
        tests = [np.isin(self._matrix.answers, rated[test]) for _, test in splits]
        wide = [candidate for candidate in tried if len(self._matrix.columns(candidate.families)) >= WIDE]
        narrow = [candidate for candidate in tried if candidate not in wide]
        sums = Predictions()
        with ThreadPoolExecutor(self._plan.threads) as pool:
            parts = chain(
                pool.map(lambda test: self._predict(narrow, test), tests),
                (self._predict(wide, test) for test in tests if wide),
            )
            for part in self._plan.progress(parts, len(tests) * (1 + bool(wide))):
                sums |= {key: sums.get(key, 0) + values for key, values in part.items()}
        return dict(sorted(sums.items(), key=lambda entry: tried.index(entry[0][0])))
