"""Joins language with delivery into `proficiency`, and gives an open answer its speaking score.

The weights are set, not learnt: no rated audio joins the two.
"""

from dataclasses import replace

import numpy as np

from speakscore.models import speaking
from speakscore.models.bundle import Bundle
from speakscore.result import Factor, Score, TraitExplanation
from speakscore.scoring.scorers.base import ScorerInput, ScorerOutput, total_points
from speakscore.scoring.scorers.calibration import bounded_score
from speakscore.scoring.scorers.timing import explain_timing, measure_timing

# The SST level that goes with a rating of read speech, on which a native speaker gets about 9.3 and 8.
_LEVEL_BY_SOUND = {0.0: 0.0, 4.0: 1.5, 6.0: 3.0, 7.3: 4.8, 8.3: 7.0, 9.3: 10.0}
_LEVEL_BY_TIMING = {0.0: 0.0, 2.8: 1.5, 5.0: 4.3, 6.4: 6.5, 8.0: 10.0}
_SOUND_WEIGHT, _TIMING_WEIGHT = 2 / 9, 1 / 9  # language has the other two thirds
# In levels. A good accent cannot stand in for language, but speech that is hard to follow can hide it.
_MAX_RAISE, _MAX_DROP = 1.0, 2.0
_USUAL_SOUND, _USUAL_TIMING, _USUAL_CONTENT = (5.5, 9.0), (4.5, 8.0), (7.0, 10.0)
# Stands in for the language of an answer that is too short to judge: the middle of the learners' levels.
_UNKNOWN_LEVEL = bounded_score(4.5, 3.0, 3.0), TraitExplanation(baseline=4.5, factors=[])


def _delivery_factors(answer: ScorerInput, bundle: Bundle, level: float) -> list[Factor]:
    """How the way of speaking moves the level of the language.

    The longest pause is left out, so that going on after it is never worse than having stopped.
    """
    timing = measure_timing(answer.recognition, answer.task)
    pace = total_points(explain_timing(replace(timing, pauses=timing.pauses[1:]), bundle))
    sound = answer.scores["overall_in_spans"].value
    parts = [
        ("pronunciation, rhythm and stress", sound, _USUAL_SOUND, _LEVEL_BY_SOUND, _SOUND_WEIGHT),
        ("speech rate and pauses", pace, _USUAL_TIMING, _LEVEL_BY_TIMING, _TIMING_WEIGHT),
    ]
    pulls = [weight * (speaking.interpolate(value, levels) - level) for _, value, _, levels, weight in parts]
    limit = _MAX_RAISE if sum(pulls) > 0 else _MAX_DROP
    damping = 1 / np.hypot(1, sum(pulls) / limit)
    return [
        Factor(label=label, points=damping * pull, value=value, unit="points", usual=usual)
        for (label, value, usual, _, _), pull in zip(parts, pulls, strict=True)
    ]


def _proficiency(answer: ScorerInput, bundle: Bundle) -> tuple[Score, TraitExplanation]:
    level, explanation = _UNKNOWN_LEVEL
    if "language_level" in answer.scores:
        level, explanation = answer.scores["language_level"], answer.explanations["language_level"]
    factors = _delivery_factors(answer, bundle, level.value)
    value = level.value + sum(factor.points for factor in factors)
    return (
        bounded_score(value, level.value - level.low, level.high - level.value),
        TraitExplanation(baseline=explanation.baseline, factors=[*explanation.factors, *factors]),
    )


def held_down(
    answer: ScorerInput, proficiency: Score, explanation: TraitExplanation
) -> tuple[Score, TraitExplanation]:
    """An open answer's `overall`: a score held down by `content`, by too little speech and by flags."""
    task, texts = answer.task, [word.text for word in answer.recognition.words]
    word_count = speaking.own_word_count(texts, task)
    answer_s, content = task.answer_s or answer.recognition.signal.duration_s, answer.scores.get("content")
    codes = sorted(speaking.GAMING_FLAGS.intersection(flag.code for flag in answer.flags))
    full = speaking.full_answer_words(answer_s)
    ceilings = [
        (
            speaking.amount_ceiling(word_count, answer_s),
            Factor(
                label="too little speech", points=0, value=word_count, unit="words", usual=(full, 3 * full)
            ),
        ),
        (speaking.flag_ceiling(codes), Factor(label=f"the task was not done ({', '.join(codes)})", points=0)),
    ]
    overall = speaking.overall_score(proficiency, content, min(ceiling for ceiling, _ in ceilings))
    if content:
        factor = Factor(label="content", points=0, value=content.value, unit="points", usual=_USUAL_CONTENT)
        ceilings.append((speaking.content_ceiling(content.value), factor))
    _, lowest = min(ceilings, key=lambda pair: pair[0])
    lowest.points = overall.value - proficiency.value
    return overall, TraitExplanation(baseline=explanation.baseline, factors=[*explanation.factors, lowest])


def score(answer: ScorerInput, bundle: Bundle) -> ScorerOutput:
    judged, output = "language_level" in answer.scores, ScorerOutput()
    if not (judged or answer.task.is_open):
        return output
    proficiency, explanation = _proficiency(answer, bundle)
    if judged:
        output = ScorerOutput(
            {"proficiency": proficiency}, {"proficiency": explanation}, cefr=speaking.cefr_of(proficiency)
        )
    if answer.task.is_open:
        overall, explanation = held_down(answer, proficiency, explanation)
        output = output.merged(
            ScorerOutput({"overall": overall}, {"overall": explanation}, construct="speaking")
        )
    return output
