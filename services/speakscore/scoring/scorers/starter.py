"""Ono's traits for Japanese by set rules, for a school that has no ratings yet. No rater stands behind them.

A measure is set against native readers, whose median earns `_NATIVE`. The bundle's card states each rule.
"""

import math
from collections.abc import Sequence
from statistics import fmean

from speakscore.languages import get_language
from speakscore.languages.echo import echoed_words
from speakscore.models.bundle import Bundle
from speakscore.models.speaking import interpolate
from speakscore.records import Recognition, Task
from speakscore.result import Factor, TraitExplanation
from speakscore.scoring.scorers.base import ScorerInput, ScorerOutput, total_points
from speakscore.scoring.scorers.calibration import bounded_score
from speakscore.scoring.scorers.speaking import held_down
from speakscore.scoring.scorers.timing import measure_timing

_NATIVE, _MAX_GAIN = 9.0, 0.5  # no measure adds more than this for beating the natives
_MARGIN = 2.0  # of every interval, which is set too
_LABELS = {
    "articulation_rate": ("articulation rate", "morae/s"),
    "pause_share": ("share of the time in pauses", "share"),
    "pause_rate": ("pauses for each mora", "pauses/mora"),
    "doubt": ("the recogniser's doubt about the words", "nats/word"),
    "misheard_share": ("sounds of the transcript that were not heard", "share"),
}
_USUAL_VARIETY = (3.0, 5.0)


def starter_measures(recognition: Recognition, task: Task) -> dict[str, float]:
    from speakscore.scoring.scorers.mora_accuracy import misheard_share

    timing = measure_timing(recognition, task)
    return {
        "articulation_rate": timing.syllables / timing.speaking_s,
        "pause_share": float(timing.values[1]),
        "pause_rate": len(timing.pauses) / timing.syllables,
        "doubt": -fmean(word.nats for word in recognition.words),
        "misheard_share": misheard_share(recognition),
    }


def _against_natives(names: Sequence[str], measures: dict[str, float], bundle: Bundle) -> TraitExplanation:
    rules, factors = bundle.manifest.parameters["starter"], []
    for name in names:
        (label, unit), weight, value = _LABELS[name], rules["weights"][name], measures[name]
        low, median, high = rules["natives"][name]
        points = weight * (math.log(value / median) if name == "articulation_rate" else value - median)
        points = min(points, _MAX_GAIN * math.tanh(max(points, 0) / _MAX_GAIN))
        factors.append(Factor(label=label, points=points, value=value, unit=unit, usual=(low, high)))
    return TraitExplanation(baseline=_NATIVE, factors=factors)


def _richness(answer: ScorerInput, bundle: Bundle) -> TraitExplanation:
    """From Ono's corrected type-token ratio, on the stems of the words that do not echo the prompt."""
    language, texts = get_language(answer.task.language), [word.text for word in answer.recognition.words]
    echoed = echoed_words(texts, answer.task.prompt or "", language)
    spoken = (form for n, text in enumerate(texts) if n not in echoed for form in language.spoken(text))
    stems = [language.stem(form) for form in spoken if form not in language.fillers]
    variety = len(set(stems)) / math.sqrt(2 * max(len(stems), 1))
    points = interpolate(variety, dict(bundle.manifest.parameters["starter"]["points_by_variety"])) - _NATIVE
    factor = Factor(label="variety of words", points=points, value=variety, usual=_USUAL_VARIETY)
    return TraitExplanation(baseline=_NATIVE, factors=[factor])


def _ruled(explanations: dict[str, TraitExplanation]) -> ScorerOutput:
    scores = {trait: bounded_score(total_points(e), _MARGIN, _MARGIN) for trait, e in explanations.items()}
    return ScorerOutput(scores, explanations)


def _overall(answer: ScorerInput, output: ScorerOutput) -> ScorerOutput:
    """The mean of the traits. An open answer is held down as in English, and a reading to its accuracy."""
    traits = {**answer.scores, **output.scores}
    factors = [
        Factor(label=trait, points=(score.value - _NATIVE) / len(traits), value=score.value, unit="points")
        for trait, score in traits.items()
    ]
    explanation = TraitExplanation(baseline=_NATIVE, factors=factors)
    if answer.reading:
        excess = max(total_points(explanation) - traits["accuracy"].value, 0)
        explanation.factors.append(Factor(label="fluency does not make up for miscues", points=-excess))
    mean = _ruled({"overall": explanation})
    if not answer.task.is_open:
        return mean
    overall, explanation = held_down(answer, mean.scores["overall"], explanation)
    return ScorerOutput({"overall": overall}, {"overall": explanation})


def score(answer: ScorerInput, bundle: Bundle) -> ScorerOutput:
    from speakscore.scoring.scorers.mora_accuracy import reading_accuracy

    measures = starter_measures(answer.recognition, answer.task)
    output = _ruled(
        {"fluency": _against_natives(["articulation_rate", "pause_share", "pause_rate"], measures, bundle)}
    )
    if answer.reading:
        output = output.merged(reading_accuracy(answer.reading))
    else:
        output = output.merged(
            _ruled({"accuracy": _against_natives(["doubt", "misheard_share"], measures, bundle)})
        )
        output = (
            output if answer.task.brief else output.merged(_ruled({"richness": _richness(answer, bundle)}))
        )
    return output.merged(_overall(answer, output))
