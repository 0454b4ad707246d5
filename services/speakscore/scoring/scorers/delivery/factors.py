"""Explains the delivery model's scores by groups of its inputs that a listener would recognise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from speakscore.records import Recognition
from speakscore.result import Factor, TraitExplanation
from speakscore.scoring.scorers.attribution import USUAL_SD, attribute
from speakscore.scoring.scorers.base import WEAK_WORD
from speakscore.scoring.scorers.delivery.calibration import Calibration
from speakscore.scoring.scorers.delivery.model import ALIGNMENT_INPUTS, TRAITS, Prediction
from speakscore.scoring.scorers.predictors import Linear

_MAX_PLACES = 3


@dataclass(frozen=True)
class _Group:
    """Some inputs of the model. The first stands for all of them in an explanation, after `convert`."""

    label: str
    inputs: tuple[str, ...]
    unit: str
    convert: Callable[[np.ndarray], np.ndarray] = lambda shares: np.clip(shares, 0, 1)


def _as_score(values: np.ndarray) -> np.ndarray:
    return np.clip(values, 0, 10)


_WORDS = _Group(
    "pronunciation of single words",
    ("word_mean", "weak_word", "word_shortfall", "poor_word_share"),
    "points",
    _as_score,
)
# The first also takes every input that the others leave.
_GROUPS = (
    _Group("rhythm, stress and accent", ("network_prosody",), "points", _as_score),
    _Group(
        "how closely the sounds match the words",
        (
            *("posterior", "worst_posterior", "weak_posterior", "peak", "worst_peak"),
            *("likelihood", "worst_likelihood", "clarity", "vowel_posterior"),
        ),
        "probability",
    ),
    _Group(
        "how easily the words are recognised",
        ("confidence", "weak_confidence", "agrees", "skipped"),
        "probability",
        lambda nats: np.exp(np.minimum(nats, 0)),
    ),
    _Group("speed of speech", ("phone_rate", "articulation"), "sounds/s", np.exp),
    _Group("pauses within sentences", ("pause_share", "pause_rate", "longest_pause"), "share"),
    _Group("drawn-out sounds", ("lengthening",), "s", lambda logs: np.exp(logs) - 0.05),
    _Group("false starts and fillers", ("unaligned_speech",), "share"),
    _WORDS,
)
_GROUP_OF = {name: number for number, group in enumerate(_GROUPS) for name in group.inputs}
_ALIGNMENT_GROUPS = [_GROUP_OF.get(name, 0) for name in ALIGNMENT_INPUTS]
# Counted from the end, so that they are the text's where there is one.
_SHOWN_COLUMNS = [ALIGNMENT_INPUTS.index(group.inputs[0]) - len(ALIGNMENT_INPUTS) for group in _GROUPS]


def _by_span(prediction: Prediction) -> tuple[np.ndarray, np.ndarray]:
    """The points by group, span and trait; and by group and span, the measure with its usual range."""
    points = np.empty((len(_GROUPS), *prediction.spans.shape))
    measures = np.empty((len(_GROUPS), len(prediction.spans), 3))
    for head, numbers, inputs in prediction.heads:
        assert isinstance(head.linear, Linear)
        centre, reach = head.linear.centre, USUAL_SD * head.linear.spread
        groups = np.array([0] * len(TRAITS) + _ALIGNMENT_GROUPS * (len(centre) // len(ALIGNMENT_INPUTS)))
        points[:, numbers] = attribute(head.span_scores, inputs, centre, groups)
        beside_usual = np.broadcast_arrays(inputs, centre - reach, centre + reach)
        measures[:, numbers] = np.transpose(beside_usual)[_SHOWN_COLUMNS]
    return points, measures


def _times(recognition: Recognition, points: np.ndarray) -> list[tuple[float, float]]:
    """The spans that did most to move the score in the direction in which it moved."""
    toward = points * np.sign(points.sum())
    numbers = sorted(number for number in np.argsort(-toward)[:_MAX_PLACES] if toward[number] > 0)
    return [(recognition.spans[number].start_s, recognition.spans[number].end_s) for number in numbers]


def explain_spans(
    recognition: Recognition, prediction: Prediction, weights: np.ndarray, calibration: Calibration
) -> dict[str, TraitExplanation]:
    """For each trait, what moved the calibrated mean of the spans' scores."""
    points, measures = _by_span(prediction)
    points *= weights[:, None] * calibration.gain
    baselines = calibration.gain * (weights @ prediction.spans) + calibration.offset - points.sum(axis=(0, 1))
    shown = [group.convert(weights @ rows).tolist() for group, rows in zip(_GROUPS, measures, strict=True)]
    weak_words = np.flatnonzero(prediction.transcript_words < WEAK_WORD).tolist()
    return {
        trait: TraitExplanation(
            baseline=baseline,
            factors=[
                Factor(
                    label=group.label,
                    points=by_span.sum(),
                    value=value,
                    unit=group.unit,
                    usual=(low, high),
                    words=weak_words if group is _WORDS and by_span.sum() < 0 else [],
                    times=_times(recognition, by_span),
                )
                for group, by_span, (value, low, high) in zip(
                    _GROUPS, points[..., column], shown, strict=True
                )
            ],
        )
        for column, (trait, baseline) in enumerate(zip(TRAITS, baselines, strict=True))
    }
