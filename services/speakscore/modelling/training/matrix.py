"""The training answers' features, which are read a block at a time and never copied whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.modelling.datasets.examples import Example
from speakscore.models.measures import MEASURES
from speakscore.scoring.scorers.feature_based.inputs import Layout, feature_names, standardised

_BLOCK_VALUES = 1 << 21


@dataclass(frozen=True)
class Scaling:
    """Some columns, with the mean and the SD that standardise them."""

    columns: np.ndarray
    centre: np.ndarray
    spread: np.ndarray


class Matrix:
    """The rows of all answers, and which answer each belongs to. `chosen` is always a mask of the rows."""

    def __init__(self, examples: Sequence[Example], layout: Layout, kept: np.ndarray) -> None:
        """`layout` names the `kept` columns of the examples' rows."""
        self._rows, self._kept = [row for example in examples for row in example.inputs.rows], kept
        self.weights = np.concatenate([example.inputs.weights for example in examples])
        self.answers = np.repeat(np.arange(len(examples)), [len(example.inputs.rows) for example in examples])
        self._families = np.repeat(list(layout), [len(names) for names in layout.values()])
        names = feature_names(layout)
        self.directions = np.array([MEASURES[name].direction if name in MEASURES else 0 for name in names])

    def columns(self, families: Sequence[str]) -> np.ndarray:
        return np.flatnonzero(np.isin(self._families, families)).astype(np.int32)

    def _raw_blocks(self, chosen: np.ndarray, columns: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        numbers, wanted, step = np.flatnonzero(chosen), self._kept[columns], _BLOCK_VALUES // len(columns)
        for start in range(0, len(numbers), step):
            block = numbers[start : start + step]
            yield block, np.array([self._rows[number].take(wanted) for number in block])

    def scaling(self, chosen: np.ndarray, columns: np.ndarray) -> Scaling:
        """Measure the mean and the SD. A feature that is constant or missing here gets an SD of 1."""
        counts, sums, squares = np.zeros((3, len(columns)))
        for _, rows in self._raw_blocks(chosen, columns):
            counts += np.isfinite(rows).sum(axis=0)
            sums += np.nansum(rows, axis=0, dtype=float)
        centre = (sums / np.maximum(counts, 1)).astype(np.float32)
        for _, rows in self._raw_blocks(chosen, columns):
            squares += np.nansum(np.square(rows - centre), axis=0, dtype=float)
        spread = np.sqrt(squares / np.maximum(counts, 1)).astype(np.float32)
        return Scaling(columns, centre, np.where(spread > 0, spread, 1))

    def blocks(self, chosen: np.ndarray, scaling: Scaling) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the numbers of some rows, and those rows standardised."""
        for numbers, rows in self._raw_blocks(chosen, scaling.columns):
            yield numbers, standardised(rows, scaling.centre, scaling.spread)

    def rows(self, chosen: np.ndarray, scaling: Scaling) -> np.ndarray:
        return np.vstack([rows for _, rows in self.blocks(chosen, scaling)])
