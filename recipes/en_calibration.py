"""Fits the delivery model's calibration to its out-of-fold scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from recipes.en_answers import Answer
from speakscore.modelling.training.calibration import hesitation_cost, interval_margins
from speakscore.scoring.scorers.delivery.calibration import Calibration, load_calibration, store_calibrations
from speakscore.scoring.scorers.delivery.model import TRAITS
from speakscore.scoring.scorers.delivery.scorer import span_weights
from speakscore.scoring.scorers.hesitation import breaks_and_repeats

# Regression pulls scores to the middle, but stretching them all the way back would stretch their noise.
_SD_RATIO = 0.95
# Raters heard no breaks between sentences. A second of one costs this share of what they take off for
# a second of silence within a sentence, whose cost includes that of all else that goes with hesitating.
_BREAK_SHARES = {"overall": 0.15, "pronunciation": 0.0, "fluency": 0.3, "prosody": 0.15}


def _squared_margins(values: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """The squared interval margins, indexed by whole score, side and trait."""
    bands = [interval_margins(scores, rated) for scores, rated in zip(values.T, ratings.T, strict=True)]
    return np.square([[np.interp(range(11), band[:, 0], side) for side in band.T[1:]] for band in bands]).T


def calibrate(
    answers: Sequence[Answer], spans: Sequence[np.ndarray], head: str
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The bundle's arrays for this head, and the answers' calibrated scores."""
    recognitions = [
        a.recognition if head == "text" else structs.replace(a.recognition, text_alignment=None)
        for a in answers
    ]
    pooled = np.array(
        [
            span_weights(recognition) @ span_scores
            for recognition, span_scores in zip(recognitions, spans, strict=True)
        ]
    )
    lost_s, shares = (
        np.array([breaks_and_repeats(recognition).per_word_s for recognition in recognitions]),
        [a.completeness if head == "text" else 1 for a in answers],
    )
    ratings, joined = np.array([a.ratings for a in answers]), np.array([a.is_joined for a in answers])
    silence = np.array([a.features.measures["silpwd"] for a in answers])[~joined]
    cost = np.array(
        [
            _BREAK_SHARES[t] * hesitation_cost(silence, r)
            for t, r in zip(TRAITS, ratings[~joined].T, strict=True)
        ]
    )

    def fit(chosen: np.ndarray) -> Calibration:
        penalties = np.outer(lost_s[chosen], cost)
        gain = _SD_RATIO * ratings[chosen].std(axis=0) / (pooled[chosen] + penalties).std(axis=0)
        offset = (ratings[chosen] - gain * pooled[chosen] - penalties).mean(axis=0)
        rough = Calibration(gain, offset, cost, np.empty(0))
        values = np.array([rough.values(pooled[n], lost_s[n], shares[n]) for n in np.flatnonzero(chosen)])
        return replace(rough, squared_margins=_squared_margins(values, ratings[chosen]))

    arrays = store_calibrations(head, fit(~joined), fit(joined))
    calibrations = (load_calibration(arrays, head, len(recognition.spans)) for recognition in recognitions)
    return arrays, np.array(list(map(Calibration.values, calibrations, pooled, lost_s, shares)))
