"""Ridge regression for all traits and penalties from one Gram matrix, which is the main cost."""

import numpy as np
from scipy.linalg.blas import ssyrk
from scipy.linalg.lapack import spotrf, spotrs

from speakscore.modelling.training.matrix import Matrix, Scaling
from speakscore.scoring.scorers.predictors import Predictor, linear

PENALTIES = (0.3, 3.0, 30.0, 300.0)  # for each feature


def _solutions(gram: np.ndarray, right: np.ndarray, penalty_unit: float | np.ndarray) -> list[np.ndarray]:
    """Solve the normal equations for each penalty, given the upper triangle of a Fortran-ordered matrix.

    The Cholesky factor goes in the lower triangle, so that the matrix is never copied.
    """
    diagonal, solutions = gram.diagonal().copy(), []
    for penalty in PENALTIES:
        for column in range(len(gram)):
            gram[column + 1 :, column] = gram[column, column + 1 :]
        np.fill_diagonal(gram, diagonal + penalty * penalty_unit)
        factor, failed = spotrf(gram, lower=True, clean=False, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("the ridge's normal equations are not positive definite")
        solutions.append(spotrs(factor, right, lower=True)[0])
    np.fill_diagonal(gram, diagonal)
    return solutions


def fit_ridge(rows: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> list[list[Predictor]]:
    """Return a predictor for each trait and penalty. With more features than rows, the dual is solved."""
    root = np.sqrt(weights, dtype=np.float32)[:, None]
    centres = np.average(targets, axis=0, weights=weights)
    rows, targets = (
        rows.astype(np.float32, copy=False) * root,
        ((targets - centres) * root).astype(np.float32),
    )
    wide = rows.shape[1] > len(rows)
    solutions = [
        rows.T @ solution if wide else solution
        for solution in _solutions(
            ssyrk(1, rows.T, trans=wide), targets if wide else rows.T @ targets, rows.shape[1]
        )
    ]
    return [
        [linear(solved[:, trait], centre) for solved in solutions] for trait, centre in enumerate(centres)
    ]


class StreamedRidge:
    """A ridge over many wide rows. A fold's Gram matrix is that of all the rows, less that of its test rows.

    The folds therefore share one scaling, which knows no rating. Each fits its own intercept.
    """

    def __init__(self, matrix: Matrix, chosen: np.ndarray, scaling: Scaling, targets: np.ndarray) -> None:
        """`targets` has a row for each answer and a column for each trait."""
        self._matrix, self._chosen, self._scaling, self._targets = matrix, chosen, scaling, targets
        size = len(scaling.columns) + 1  # the last feature is a constant
        self._gram = np.zeros((size, size), np.float32, order="F")
        self._right = np.zeros((size, targets.shape[1]))
        self._centres = np.nanmean(targets, axis=0)
        self._add(chosen, 1)

    def _add(self, chosen: np.ndarray, sign: int) -> None:
        for numbers, rows in self._matrix.blocks(chosen, self._scaling):
            root = np.sqrt(self._matrix.weights[numbers], dtype=np.float32)[:, None]
            rows, targets = np.hstack([rows * root, root]), self._targets[self._matrix.answers[numbers]]
            ssyrk(sign, rows.T, beta=1, c=self._gram, overwrite_c=True)
            self._right += sign * (rows.T @ np.float32((targets - self._centres) * root))

    def fit(self, chosen: np.ndarray) -> list[list[Predictor]]:
        """Return a predictor for each trait and penalty, fitted on these of the rows."""
        left_out, width = self._chosen & ~chosen, len(self._scaling.columns)
        self._add(left_out, -1)
        solutions = _solutions(self._gram, self._right, np.append(np.full(width, width), 0))
        self._add(left_out, 1)  # a copy to work on would double the memory
        return [
            [linear(solved[:-1, trait], centre + solved[-1, trait]) for solved in solutions]
            for trait, centre in enumerate(self._centres)
        ]
