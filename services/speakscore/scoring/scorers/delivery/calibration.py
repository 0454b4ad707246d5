"""Puts an answer's pooled score on the raters' scale, with its interval."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from speakscore.result import Score
from speakscore.scoring.scorers.calibration import SCALE, calibrate, score_with_margins
from speakscore.scoring.scorers.delivery.model import TRAITS

_LONG_SPANS = 10  # in the long answers that the second calibration is fitted on
# The corpus has too few readings that were given up to learn from. Raters give them 4 or less.
_CEILINGS = {0.0: 1.0, 0.5: 4.0, 0.85: 10.0}  # by the share of the text that was read


@dataclass(frozen=True)
class Calibration:
    """The calibration for answers of one length. Each array's last axis is the traits."""

    gain: np.ndarray
    offset: np.ndarray
    hesitation_cost: np.ndarray  # points for a second lost for each word
    squared_margins: np.ndarray  # at each whole score, how far below and above it the raters' may lie

    def values(self, pooled: np.ndarray, lost_s: float, share_read: float) -> np.ndarray:
        ceiling = np.interp(share_read, list(_CEILINGS), list(_CEILINGS.values()))
        values = calibrate(pooled, self.gain, self.offset, self.hesitation_cost * lost_s, SCALE)
        return np.clip(values, SCALE[0], ceiling)

    def scores(self, values: np.ndarray) -> dict[str, Score]:
        whole_scores = np.arange(len(self.squared_margins))
        return {
            trait: score_with_margins(value, np.column_stack([whole_scores, *margins]))
            for trait, value, margins in zip(TRAITS, values, np.sqrt(self.squared_margins).T, strict=True)
        }


def store_calibrations(head: str, short: Calibration, long: Calibration) -> dict[str, np.ndarray]:
    return {
        f"{head}.{f.name}": np.array([getattr(short, f.name), getattr(long, f.name)]) for f in fields(short)
    }


def load_calibration(arrays: Mapping[str, np.ndarray], head: str, span_count: int) -> Calibration:
    """Load the calibration for an answer with this many spans.

    Answers of several spans share one scale, so that an answer scores as the mean of its parts.
    """
    short, long = (
        Calibration(*(arrays[f"{head}.{part.name}"][row] for part in fields(Calibration))) for row in (0, 1)
    )
    shortness = np.interp(1 / span_count, [1 / _LONG_SPANS, 1], [0, 1])  # as the variance of a mean falls
    margins = shortness * short.squared_margins + (1 - shortness) * long.squared_margins
    return replace(short if span_count == 1 else long, squared_margins=margins)
