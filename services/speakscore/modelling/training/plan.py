"""Which estimators training is to try, and on which families."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from speakscore.errors import SpeakscoreError
from speakscore.modelling.training.estimators import ESTIMATORS
from speakscore.models.measures import MEASURES
from speakscore.scoring.scorers.feature_based.inputs import Layout

ProgressReporter = Callable[[Iterable, int], Iterable]


class TrainingError(SpeakscoreError):
    pass


@dataclass(frozen=True)
class Plan:
    estimator: str = "auto"
    seed: int = 0
    threads: int = 1
    progress: ProgressReporter = lambda steps, _: steps


@dataclass(frozen=True)
class CandidateModel:
    estimator: str
    families: tuple[str, ...]


def check_estimator(name: str) -> None:
    if name not in ("auto", *ESTIMATORS):
        raise TrainingError(f"There is no estimator {name!r}. Choose from auto, {', '.join(ESTIMATORS)}.")


def candidates(estimator: str, layout: Layout) -> list[CandidateModel]:
    if estimator != "auto":
        return [CandidateModel(estimator, tuple(layout))]
    # Named measures first, then the smallest families, for as long as they fit.
    order = sorted(layout, key=lambda family: (layout[family][0] not in MEASURES, len(layout[family])))
    widths = np.cumsum([len(layout[family]) for family in order])
    options = []
    for name, definition in ESTIMATORS.items():
        for limit in definition.widths:
            fitting = {
                family for family, width in zip(order, widths, strict=True) if width <= (limit or width)
            }
            options.append(CandidateModel(name, tuple(family for family in layout if family in fitting)))
    return [candidate for candidate in dict.fromkeys(options) if candidate.families]
