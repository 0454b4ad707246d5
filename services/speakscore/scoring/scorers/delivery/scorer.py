"""Pools the spans' scores into an answer's, and says what moved them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from speakscore.models.bundle import Bundle
from speakscore.records import Recognition
from speakscore.result import Assessment, Explanation, Flag, ReadWord, SpokenWord
from speakscore.scoring.scorers.delivery.calibration import load_calibration
from speakscore.scoring.scorers.delivery.model import ROW_INPUTS, predict
from speakscore.scoring.scorers.feature_based.inputs import SENTENCE_BREAK_S

_MIN_EFFECT = 0.05  # points
_MAX_REASONS = 3
_STEADY_FROM_S = 1.2  # the statistics of a word or two are far from the usual whoever says them
_WEAK_WORD = 8.0
_MAX_WEAK_WORDS = 5

_SOUND = "rhythm, stress and accent"
_LABELS = {
    "how closely the sounds match the words": (
        *("posterior", "worst_posterior", "weak_posterior", "peak", "worst_peak"),
        *("likelihood", "worst_likelihood", "clarity", "vowel_posterior"),
    ),
    "how easily the words are recognised": ("confidence", "weak_confidence", "agrees", "skipped"),
    "speed of speech": ("phone_rate", "articulation"),
    "pauses within sentences": ("pause_share", "pause_rate", "longest_pause"),
    "drawn-out sounds": ("stretch",),
    "false starts and fillers": ("loose",),
    "pronunciation of single words": ("word_mean", "weak_word", "word_shortfall", "poor_word_share"),
}
_LABEL_OF = {name: label for label, names in _LABELS.items() for name in names}
_HESITATION = "long pauses and repeats"
_UNREAD = "words of the text left unread"


def span_weights(recognition: Recognition) -> np.ndarray:
    """A slow span should not outweigh several quick ones, nor a short one count as much as a long one."""
    weights = np.sqrt([max(span.end_s - span.start_s, 1e-3) for span in recognition.spans])
    return weights / weights.sum()


def hesitation_s(recognition: Recognition) -> float:
    """Lost time that the spans' scores miss, for each word: breaks between spans, and words said twice."""
    ends_s, total_s = {span.end_s for span in recognition.spans}, 0.0
    for before, after in pairwise(recognition.words):
        said = before.text.rstrip(",").casefold()
        # A text or a row of digits may well hold a word twice.
        if not recognition.text_alignment and said.isalpha() and said == after.text.rstrip(",.?!").casefold():
            total_s += after.start_s - before.start_s
        elif before.end_s in ends_s:
            within_sentence = before.text[-1].isalnum() and not after.text[0].isupper()
            total_s += max(0.0, after.start_s - before.end_s - (0 if within_sentence else SENTENCE_BREAK_S))
    return total_s / len(recognition.words)


def _explain(effects: dict[str, float], words: Sequence[ReadWord | SpokenWord]) -> Explanation:
    ranked = sorted(effects, key=lambda label: -abs(effects[label]))
    weak = sorted(
        (word.score, word.text) for word in words if word.score is not None and word.score < _WEAK_WORD
    )
    return Explanation(
        raised=[label for label in ranked if effects[label] > _MIN_EFFECT][:_MAX_REASONS],
        lowered=[label for label in ranked if effects[label] < -_MIN_EFFECT][:_MAX_REASONS],
        weakest_words=list(dict.fromkeys(text.strip('.,;:!?"“”') for _, text in weak))[:_MAX_WEAK_WORDS],
    )


def _share_read(result: Assessment) -> float:
    """A reading that may be of another text counts as half read."""
    doubted = any(flag.code == "doubtful_text" for flag in result.flags)
    return min(result.reading.completeness if result.reading else 1.0, 0.5 if doubted else 1.0)


def score(result: Assessment, recognition: Recognition, bundle: Bundle) -> None:
    """Fills in the result's scores, those of its words, its explanation and the model's flags."""
    assert result.transcript is not None
    prediction, weights = predict(bundle.arrays, recognition), span_weights(recognition)
    head = "open" if prediction.text_words is None else "text"
    calibration = load_calibration(bundle.arrays, head, len(weights))
    pooled, lost_s = weights @ prediction.spans, hesitation_s(recognition)
    values = calibration.values(pooled, lost_s, _share_read(result))
    result.scores = calibration.scores(values)

    for said, value in zip(result.transcript.words, prediction.said_words, strict=True):
        said.score = round(float(value), 1)
    if result.reading and prediction.text_words is not None:
        for read, value in zip(result.reading.words, prediction.text_words, strict=True):
            read.score = None if read.miscue == "omitted" else round(float(value), 1)

    effects = defaultdict(float, {_HESITATION: lost_s * calibration.hesitation_cost.mean()})
    for name, effect in zip((_SOUND, *ROW_INPUTS), weights @ prediction.effects, strict=True):
        effects[_LABEL_OF.get(name, _SOUND)] += effect
    effects[_UNREAD] = float(np.mean(values - calibration.values(pooled, lost_s, 1.0)))
    result.explanation = _explain(
        effects, result.reading.words if result.reading else result.transcript.words
    )

    distance = weights @ prediction.distances
    spoken_s = sum(word.duration_s for word in recognition.words)
    if distance > bundle.manifest.parameters["familiar_distance"] and spoken_s > _STEADY_FROM_S:
        detail = "The voice or the recording is unlike those that the model learnt from."
        result.flags.append(Flag(code="unfamiliar", detail=detail))
