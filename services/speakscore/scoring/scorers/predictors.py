"""Fitted scikit-learn estimators as plain arrays, evaluated by NumPy alone.

`predict` takes (rows, features) and gives (rows, outputs), even where there is one output.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

_WALKS_AT_ONCE = 200_000  # rows x trees, which bounds the memory of a large batch


@dataclass(frozen=True)
class Linear:
    centre: np.ndarray
    spread: np.ndarray
    weights: np.ndarray  # (features, outputs), on standardised features
    bias: np.ndarray

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return ((np.asarray(rows, float) - self.centre) / self.spread) @ self.weights + self.bias


@dataclass(frozen=True)
class Forest:
    """Trees whose leaves are summed. The nodes of all trees lie in one array, siblings side by side."""

    roots: np.ndarray
    feature: np.ndarray  # -1 at a leaf
    threshold: np.ndarray
    child: np.ndarray  # the left one; at a leaf, its row of `leaves`
    leaves: np.ndarray  # (leaves, outputs)
    bias: np.ndarray

    def predict(self, rows: np.ndarray) -> np.ndarray:
        rows = np.asarray(rows, np.float32)  # as scikit-learn does
        step = max(1, _WALKS_AT_ONCE // len(self.roots))
        sums = [self._walk(rows[start : start + step]) for start in range(0, max(len(rows), 1), step)]
        return np.vstack(sums) + self.bias

    def _walk(self, rows: np.ndarray) -> np.ndarray:
        trees, values = len(self.roots), rows.ravel()
        nodes = np.tile(self.roots, len(rows))
        offsets = np.repeat(np.arange(len(rows)) * rows.shape[1], trees)
        walking = np.flatnonzero(self.feature[nodes] >= 0)
        while len(walking):
            here = nodes[walking]
            here = self.child[here] + (values[offsets[walking] + self.feature[here]] > self.threshold[here])
            nodes[walking] = here
            walking = walking[self.feature[here] >= 0]
        reached = self.leaves[self.child[nodes]].reshape(len(rows), trees, self.leaves.shape[1])
        return reached.sum(axis=1, dtype=float)


@dataclass(frozen=True)
class Vote(Forest):
    """A forest whose outputs are votes for score levels. The level with the most wins."""

    levels: np.ndarray

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.levels[super().predict(rows).argmax(axis=1)][:, None]

    def mean_level(self, rows: np.ndarray) -> np.ndarray:
        """The mean level of the votes, which moves with every vote where the winner moves only with some."""
        votes = super().predict(rows)
        return votes @ self.levels[:, None] / votes.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Kernel:
    """A sum of Gaussian radial basis functions. Unlike a forest's, its output never jumps with rounding."""

    centre: np.ndarray
    spread: np.ndarray  # the kernel's length scale for each feature
    landmarks: np.ndarray  # (landmarks, features), standardised
    weights: np.ndarray  # (landmarks, outputs)
    bias: np.ndarray

    def similarities(self, rows: np.ndarray) -> np.ndarray:
        rows, landmarks = (np.asarray(rows, float) - self.centre) / self.spread, self.landmarks.astype(float)
        return np.exp(2 * rows @ landmarks.T - (rows**2).sum(axis=1)[:, None] - (landmarks**2).sum(axis=1))

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.similarities(rows) @ self.weights + self.bias


Predictor = Linear | Forest | Kernel
_KINDS: dict[str, type[Predictor]] = {"levels": Vote, "roots": Forest, "landmarks": Kernel}  # by an array


def export(model: Any) -> Forest:
    """Convert fitted gradient boosting with one output to a `Forest`."""
    start = 0.0 if model.init_ == "zero" else model.init_.constant_.item()
    return forest(model.estimators_[:, 0], weight=model.learning_rate, bias=start)


def linear(weights: np.ndarray, bias: float) -> Linear:
    """Build a linear model with one output, for features that are already standardised."""
    return Linear(np.zeros(1), np.ones(1), weights.astype(float)[:, None], np.array([bias], float))


def forest(
    trees: Sequence[Any],
    *,
    weight: float | None = None,
    bias: float = 0.0,
    columns: Sequence[np.ndarray] | None = None,
    values: Sequence[np.ndarray] | None = None,
) -> Forest:
    """Convert fitted trees to a `Forest` that gives their mean, or their sum if each is given a `weight`.

    For each tree, `columns` may give the features that it was fitted on, and `values` what its nodes
    output in place of their own values, as (nodes, outputs).
    """
    roots, features, thresholds, children, leaves = [], [], [], [], []
    node_count = leaf_count = 0
    for index, fitted in enumerate(trees):
        tree = fitted.tree_
        forks = np.flatnonzero(tree.children_left >= 0)
        order = np.append(0, np.column_stack([tree.children_left[forks], tree.children_right[forks]]))
        is_leaf = tree.children_left[order] < 0
        feature = np.maximum(tree.feature[order], 0)
        features.append(np.where(is_leaf, -1, feature if columns is None else columns[index][feature]))
        thresholds.append(tree.threshold[order])
        left = node_count + 1 + 2 * np.searchsorted(forks, order)
        children.append(np.where(is_leaf, leaf_count + np.cumsum(is_leaf) - 1, left))
        leaves.append((tree.value[:, :, 0] if values is None else values[index])[order[is_leaf]])
        roots.append(node_count)
        node_count, leaf_count = node_count + len(order), leaf_count + int(is_leaf.sum())
    feature = np.concatenate(features)
    return Forest(
        roots=np.array(roots, np.int32),
        feature=feature.astype(np.int16 if feature.max() < 2**15 else np.int32),
        threshold=_round_down(np.concatenate(thresholds)),
        child=np.concatenate(children).astype(np.int32),
        leaves=(np.vstack(leaves) * (1 / len(trees) if weight is None else weight)).astype(np.float32),
        bias=np.full(leaves[0].shape[1], bias, float),
    )


def _round_down(thresholds: np.ndarray) -> np.ndarray:
    """Round thresholds to float32 so that every float32 feature stays on its side of them."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)


def store(predictor: Predictor, prefix: str) -> dict[str, np.ndarray]:
    """A predictor's arrays, named for a bundle."""
    return {f"{prefix}.{part.name}": getattr(predictor, part.name) for part in fields(predictor)}


def load(arrays: Mapping[str, np.ndarray], prefix: str) -> Predictor:
    kind = next((kind for name, kind in _KINDS.items() if f"{prefix}.{name}" in arrays), Linear)
    return kind(**{part.name: arrays[f"{prefix}.{part.name}"] for part in fields(kind)})
