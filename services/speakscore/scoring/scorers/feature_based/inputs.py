"""An answer's features as the rows that a trained model reads. Training and scoring share this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.models.measures import MEASURES
from speakscore.records import Features, FeatureTable, Recognition
from speakscore.scoring.scorers.hesitation import long_breaks

Layout = Mapping[str, Sequence[str]]  # each family's features, in the order of the columns

MAX_DEVIATIONS = 5.0  # a linear model would follow a wild value without limit
# A span that could not be aligned has 0 for these, which would be the best value possible.
_NEVER_ZERO = ("l6", "vowel_shift", "lmscore")


@dataclass(frozen=True)
class Inputs:
    rows: np.ndarray  # one for the answer, or one for each span; NaN where a feature was not measured
    weights: np.ndarray  # each row's share of the answer
    hesitation: float  # seconds for each word, between spans, where no row can see it


def feature_names(layout: Layout) -> list[str]:
    return [name for names in layout.values() for name in names]


def answer_inputs(features: Features, recognition: Recognition, layout: Layout, unit: str) -> Inputs:
    rows = np.hstack([_columns(features.families[name], layout[name], features) for name in layout])
    if unit == "answer":
        return Inputs(rows, np.ones(1), 0.0)
    durations_s = np.array([max(span.end_s - span.start_s, 1e-3) for span in recognition.spans])
    return Inputs(rows, durations_s / durations_s.sum(), long_breaks(recognition).per_word_s)


def standardised(rows: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Standardise the rows and clip outliers. A feature that was not measured counts as average."""
    deviations = (rows - centre) / spread
    deviations[np.isnan(deviations)] = 0
    return np.clip(deviations, -MAX_DEVIATIONS, MAX_DEVIATIONS, out=deviations)


def _columns(table: FeatureTable, names: Sequence[str], features: Features) -> np.ndarray:
    if tuple(names) == table.names:
        values = table.values.astype(np.float32)
    else:
        places = {name: place for place, name in enumerate(table.names)}
        values = table.values[:, [places[name] for name in names]].astype(np.float32)
    for name in MEASURES.keys() & set(names):
        column = values[:, names.index(name)]
        column[(name not in features.measures) | ((name in _NEVER_ZERO) & (column == 0))] = np.nan
    return values
