"""Pools the spans' scores into an answer's, and says what moved them."""

from collections import defaultdict

import numpy as np

from speakscore.models.bundle import Bundle
from speakscore.records import Recognition
from speakscore.result import Flag
from speakscore.scoring.scorers.base import ScorerInput, ScorerOutput
from speakscore.scoring.scorers.calibration import SCALE
from speakscore.scoring.scorers.delivery.calibration import load_calibration
from speakscore.scoring.scorers.delivery.model import ALIGNMENT_INPUTS, predict
from speakscore.scoring.scorers.hesitation import breaks_and_repeats_s

_STEADY_FROM_S = 1.2  # the statistics of a word or two are far from the usual whoever says them

_ENCODER_LABEL = "rhythm, stress and accent"
_LABELS = {
    "how closely the sounds match the words": (
        *("posterior", "worst_posterior", "weak_posterior", "peak", "worst_peak"),
        *("likelihood", "worst_likelihood", "clarity", "vowel_posterior"),
    ),
    "how easily the words are recognised": ("confidence", "weak_confidence", "agrees", "skipped"),
    "speed of speech": ("phone_rate", "articulation"),
    "pauses within sentences": ("pause_share", "pause_rate", "longest_pause"),
    "drawn-out sounds": ("lengthening",),
    "false starts and fillers": ("unaligned_speech",),
    "pronunciation of single words": ("word_mean", "weak_word", "word_shortfall", "poor_word_share"),
}
_LABEL_OF = {name: label for label, names in _LABELS.items() for name in names}
_HESITATION = "long pauses and repeats"
_UNREAD = "words of the text left unread"


def span_weights(recognition: Recognition) -> np.ndarray:
    """Each span's weight in its answer, by the square root of its duration.

    A slow span should not outweigh several quick ones, nor a short one count as much as a long one.
    """
    weights = np.sqrt([max(span.end_s - span.start_s, 1e-3) for span in recognition.spans])
    return weights / weights.sum()


def _share_read(answer: ScorerInput) -> float:
    """The share of the text that was read. A reading that may be of another text counts as half read."""
    doubted = any(flag.code == "doubtful_text" for flag in answer.flags)
    return min(answer.reading.completeness if answer.reading else 1.0, 0.5 if doubted else 1.0)


def _flags(recognition: Recognition, distance: float, bundle: Bundle) -> list[Flag]:
    spoken_s = sum(word.duration_s for word in recognition.words)
    if distance <= bundle.manifest.parameters["delivery"]["familiar_distance"] or spoken_s <= _STEADY_FROM_S:
        return []
    detail = "The voice or the recording is unlike those that the model learnt from."
    return [Flag(code="unfamiliar", detail=detail)]


def score(answer: ScorerInput, bundle: Bundle) -> ScorerOutput:
    recognition = answer.recognition
    prediction, weights = predict(bundle.arrays, recognition), span_weights(recognition)
    head = "open" if prediction.text_words is None else "text"
    calibration = load_calibration(bundle.arrays, head, len(weights))
    pooled, lost_s = weights @ prediction.spans, breaks_and_repeats_s(recognition)
    values = calibration.values(pooled, lost_s, _share_read(answer))
    effects = defaultdict(float, {_HESITATION: lost_s * calibration.hesitation_cost.mean()})
    for name, effect in zip((_ENCODER_LABEL, *ALIGNMENT_INPUTS), weights @ prediction.effects, strict=True):
        effects[_LABEL_OF.get(name, _ENCODER_LABEL)] += effect
    effects[_UNREAD] = float(np.mean(values - calibration.values(pooled, lost_s, 1.0)))
    return ScorerOutput(
        scores=calibration.scores(values),
        effects={label: points / SCALE[1] for label, points in effects.items()},
        flags=_flags(recognition, weights @ prediction.distances, bundle),
        transcript_word_scores=prediction.transcript_words.tolist(),
        text_word_scores=() if prediction.text_words is None else prediction.text_words.tolist(),
    )
