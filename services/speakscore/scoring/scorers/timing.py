"""Holds the fluency of spontaneous speech to what raters give for its rate, pauses and length of runs.

The delivery model scores one sentence-sized span at a time, so it sees little of what happens between them.
"""

from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from speakscore.languages import get_language
from speakscore.models.bundle import Bundle
from speakscore.models.speaking import full_answer_words
from speakscore.records import Interval, Recognition, Task
from speakscore.result import Factor, TraitExplanation
from speakscore.scoring.scorers.base import ScorerInput, ScorerOutput, total_points
from speakscore.scoring.scorers.calibration import REACH_SD, bounded_score

_MEASURES = ("speech rate", "share of the time in pauses", "length of runs between pauses")
_UNITS = ("syllables/s", "share", "syllables")
_MIN_PAUSE_S = 0.25  # the usual threshold in studies of fluency
_SENTENCE_BREAK_S = 1.0  # so much of a pause after a sentence is no hesitation
_MAX_PAUSE_S = 4.0  # a breakdown counts once, however long it lasts
_MAX_PLACES = 5
# How far above the raters' mean `fluency` may lie. Speech without a prompt may be a slow, even reading.
_OPEN_MARGIN_SD, _OTHER_MARGIN_SD = 1.0, 2.0


@dataclass(frozen=True)
class Timing:
    syllables: int  # without fillers and repeated words
    speaking_s: float
    pauses: list[Interval]  # the part of each that counts, the longest first

    @property
    def values(self) -> np.ndarray:
        """The speech rate, the share of the time in pauses, and the mean length of runs."""
        paused_s = sum(pause.duration_s for pause in self.pauses)
        total_s = self.speaking_s + paused_s
        return np.array(
            [self.syllables / total_s, paused_s / total_s, self.syllables / (len(self.pauses) + 1)]
        )

    @property
    def regressors(self) -> np.ndarray:
        """The measures in the form in which ratings are linear in them. A short sentence is one run."""
        rate, pause_share, _ = self.values
        return np.array([np.log(rate), pause_share, len(self.pauses) / self.syllables])


def measure_timing(recognition: Recognition, task: Task) -> Timing:
    """Stopping early in an open answer counts as one more pause, so that it is never better than going on."""
    language, words = get_language(task.language), recognition.words
    pauses, speaking_s = [], words[-1].end_s - words[0].start_s
    for before, after in pairwise(words):
        if (gap_s := after.start_s - before.end_s) >= _MIN_PAUSE_S:
            speaking_s -= gap_s
            ends_sentence = before.text.endswith(tuple(".?!。？！")) and not before.text.endswith("..")
            pauses.append(Interval(before.end_s + _SENTENCE_BREAK_S * ends_sentence, after.start_s))
    answer_s = task.answer_s or recognition.signal.duration_s
    if task.is_open and len(words) < full_answer_words(answer_s):
        pauses.append(Interval(words[-1].end_s + _SENTENCE_BREAK_S, answer_s))
    counted = [
        Interval(pause.start_s, min(pause.end_s, pause.start_s + _MAX_PAUSE_S))
        for pause in pauses
        if pause.duration_s >= _MIN_PAUSE_S
    ]
    spoken = (form for word in words for form in language.spoken(word.text) if form not in language.fillers)
    return Timing(
        syllables=max(1, sum(language.syllables(form) for form, _ in groupby(spoken))),
        speaking_s=max(speaking_s, _MIN_PAUSE_S),
        pauses=sorted(counted, key=lambda pause: -pause.duration_s),
    )


def explain_timing(timing: Timing, bundle: Bundle) -> TraitExplanation:
    """The fluency that raters give on average to speech with this timing."""
    model = bundle.manifest.parameters["timing"]
    points = (timing.regressors - model["means"]) * model["weights"]
    factors = [
        Factor(label=label, points=part, value=value, unit=unit, usual=usual)
        for label, part, value, unit, usual in zip(
            _MEASURES, points, timing.values, _UNITS, model["usual"], strict=True
        )
    ]
    factors[1].times = sorted((pause.start_s, pause.end_s) for pause in timing.pauses[:_MAX_PLACES])
    return TraitExplanation(baseline=model["mean_rating"], factors=factors)


def score(answer: ScorerInput, bundle: Bundle) -> ScorerOutput:
    """Replaces `fluency` where it lies too far above the mean rating for the timing."""
    recognition, is_open = answer.recognition, answer.task.is_open
    if answer.reading or not (is_open or len(recognition.spans) > 1):
        return ScorerOutput()
    residual_sd = bundle.manifest.parameters["timing"]["residual_sd"]
    explanation = explain_timing(measure_timing(recognition, answer.task), bundle)
    explanation.baseline += residual_sd * (_OPEN_MARGIN_SD if is_open else _OTHER_MARGIN_SD)
    ceiling, reach = total_points(explanation), REACH_SD * residual_sd
    fluency = bounded_score(ceiling, reach, reach)
    by_sound = "fluency_in_spans" if is_open else "fluency"  # here a pause between spans has its limit
    if answer.scores[by_sound].value <= ceiling:
        fluency, explanation = answer.scores[by_sound], answer.explanations[by_sound]
    return ScorerOutput({"fluency": fluency}, {"fluency": explanation})
