"""Pools the spans' scores into an answer's, and says how sure they are and what moved them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from speakscore.assessment import Assessment, Explanation, Flag, ReadWord, Score, SpokenWord
from speakscore.bundle import Bundle
from speakscore.records import Recognition
from speakscore.scoring.delivery.model import ROW_INPUTS, TRAITS, predict
from speakscore.scoring.table_inputs import SENTENCE_BREAK_S

SCALE = (0.0, 10.0)
LONG_SPANS = 10  # the spans of the long answers that intervals are fitted on
# The corpus has almost no readings that were given up. Its raters mark them 4 or less however smooth they are.
_CEILINGS = {0.0: 1.0, 0.5: 4.0, 0.85: 10.0}  # by completeness
_MIN_EFFECT = 0.05  # points
_MAX_REASONS = 3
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
        if not recognition.fit and said.isalpha() and said == after.text.rstrip(",.?!").casefold():
            total_s += after.start_s - before.start_s
        elif before.end_s in ends_s:
            within_sentence = before.text[-1].isalnum() and not after.text[0].isupper()
            total_s += max(0.0, after.start_s - before.end_s - (0 if within_sentence else SENTENCE_BREAK_S))
    return total_s / len(recognition.words)


@dataclass(frozen=True)
class Calibration:
    """A column for each trait."""

    gain: np.ndarray
    offset: np.ndarray
    hesitation_cost: np.ndarray  # points for a second of `hesitation_s`
    margins: np.ndarray  # for one span and for `LONG_SPANS`: at each whole score, how far below and above

    def values(self, pooled: np.ndarray, lost_s: float, completeness: float) -> np.ndarray:
        ceiling = np.interp(completeness, list(_CEILINGS), list(_CEILINGS.values()))
        values = np.clip(self.gain * pooled + self.offset, *SCALE) + self.hesitation_cost * lost_s
        return np.clip(values, SCALE[0], ceiling)

    def scores(self, values: np.ndarray, span_count: int) -> dict[str, Score]:
        shortness = np.interp(1 / span_count, [1 / LONG_SPANS, 1], [0, 1])
        margins = np.sqrt(shortness * self.margins[0] ** 2 + (1 - shortness) * self.margins[1] ** 2)
        scores = {}
        for trait, value, own in zip(TRAITS, values, margins.T, strict=True):
            below, above = (np.interp(value, np.arange(len(side)), side) for side in own)
            value, low, high = np.clip(np.round([value, value - below, value + above], 2), *SCALE).tolist()
            scores[trait] = Score(value=value, low=low, high=high, scale=SCALE)
        return scores


def load_calibration(arrays: Mapping[str, np.ndarray], head: str) -> Calibration:
    return Calibration(**{name: arrays[f"{head}.{name}"] for name in Calibration.__dataclass_fields__})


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
    calibration = load_calibration(bundle.arrays, "open" if prediction.text_words is None else "text")
    pooled, lost_s = weights @ prediction.spans, hesitation_s(recognition)
    values = calibration.values(pooled, lost_s, _share_read(result))
    result.scores = calibration.scores(values, len(weights))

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

    if (distance := weights @ prediction.distances) > bundle.manifest.parameters["familiar_distance"]:
        detail = f"The sound is unlike what the model learnt from: it lies {distance:.1f} SD from the usual."
        result.flags.append(Flag(code="unfamiliar", detail=detail))
