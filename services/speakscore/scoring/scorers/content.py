"""Rates `content`: how much an answer says that is specific and on the subject of its task.

The scale and the interval are set, not learnt: no corpus at hand rates content.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from speakscore.languages import get_language
from speakscore.languages.phrases import distinct_phrases
from speakscore.models.bundle import Bundle
from speakscore.models.measures import MEASURES
from speakscore.models.speaking import interpolate
from speakscore.records import MeasureWords, Task, Word
from speakscore.result import Factor, TraitExplanation
from speakscore.scoring.content_checks import OFF_TOPIC_SCORE
from speakscore.scoring.scorers.base import ScorerInput, ScorerOutput
from speakscore.scoring.scorers.calibration import bounded_score

_BASELINE = 9.0  # the median of real answers of 40 words or more
# The detail that counts once each measure is taken into account.
_COUNTS = {
    "detail_count": "detail_count",
    "stock_share": "original_detail_count",
    "off_topic_share": "relevant_detail_count",
}
_POINTS_BY_DETAILS = {0.0: 0.0, 2.75: 4.0, 5.0: 7.0, 16.0: 10.0}
# Less is expected in a time limit under `_FULL_TIME_S`, down to what one sentence holds.
_FULL_TIME_S, _ONE_SENTENCE_SHARE = 45.0, 0.2
# Below the limit of the flag nothing is taken off, since no person would review that.
_SHARE_BY_OFF_TOPIC_SCORE = {OFF_TOPIC_SCORE: 0.4, 1.0: 0.1}
_KEYWORD_WEIGHT, _ENOUGH_KEYWORDS = 0.15, 5  # half of them, or so many, earn that share of the score
# The highest score under a flag, and the measure behind the flag.
_CEILINGS = {
    "prompt_echo": (1.0, "echo_share"),
    "incoherent": (2.0, "word_order"),
    "short_answer": (4.0, "unechoed_words"),
}
# About the 5th to 95th percentile of those answers.
_USUAL = {
    "detail_count": (8.0, 26.0),
    "stock_share": (0.0, 0.4),
    "off_topic_share": (0.0, 0.1),
    "off_topic_score": (0.0, 0.1),
    "echo_share": (0.0, 0.05),
    "word_order": (0.6, 1.3),
    "unechoed_words": (30.0, 180.0),
}
_MIN_MARGIN, _MARGIN_OF_ONE_WORD = 0.7, 7.0  # the second shrinks with the root of the number of words


def _expected_share(task: Task) -> float:
    """The share of a full answer that the task asks for.

    The recording's length has no say, or speaking on would raise what is expected.
    """
    if task.one_sentence:
        return _ONE_SENTENCE_SHARE
    return float(np.clip((task.answer_s or _FULL_TIME_S) / _FULL_TIME_S, _ONE_SENTENCE_SHARE, 1))


def _needed_coverage(task: Task) -> float:
    """Every required word of a sentence, and otherwise half the keywords or `_ENOUGH_KEYWORDS`."""
    count = len(distinct_phrases(task.keywords, get_language(task.language)))
    return 1.0 if task.one_sentence else min(0.5, _ENOUGH_KEYWORDS / count)


def _steps(answer: ScorerInput) -> Iterator[tuple[str, float]]:
    """Each measure that has a say, with the score once it is taken into account."""
    measures, task = answer.features.measures, answer.task
    for name, count in _COUNTS.items():
        value = interpolate(measures[count] / _expected_share(task), _POINTS_BY_DETAILS)
        yield name, value
    if measures["off_topic_score"] > OFF_TOPIC_SCORE:
        value *= interpolate(measures["off_topic_score"], _SHARE_BY_OFF_TOPIC_SCORE)
    yield "off_topic_score", value
    if "keyword_coverage" in measures:
        missing = max(0.0, 1 - measures["keyword_coverage"] / _needed_coverage(task))
        value *= 1 - missing * (1 if task.one_sentence else _KEYWORD_WEIGHT)
        yield "keyword_coverage", value
    for ceiling, name in (_CEILINGS[flag.code] for flag in answer.flags if flag.code in _CEILINGS):
        yield name, (value := min(value, ceiling))


def _times(indices: Sequence[int], words: Sequence[Word]) -> list[tuple[float, float]]:
    """The start and end of each run of consecutive words."""
    runs = [list(run) for _, run in groupby(enumerate(indices), lambda pair: pair[1] - pair[0])]
    return [(words[run[0][1]].start_s, words[run[-1][1]].end_s) for run in runs]


def _factor(name: str, points: float, answer: ScorerInput) -> Factor:
    concerned = answer.features.measure_words.get(name, MeasureWords())
    return Factor(
        label=MEASURES[name].label,
        points=points,
        value=answer.features.measures[name],
        unit=MEASURES[name].unit,
        usual=(_needed_coverage(answer.task), 1.0) if name == "keyword_coverage" else _USUAL[name],
        words=[*concerned.raising, *concerned.lowering],
        times=_times(concerned.lowering, answer.recognition.words),
    )


def score(answer: ScorerInput, bundle: Bundle | None = None) -> ScorerOutput:
    measures = answer.features.measures
    if "original_detail_count" not in measures:
        return ScorerOutput()
    value, factors = _BASELINE, []
    for name, after in _steps(answer):
        factors.append(_factor(name, after - value, answer))
        value = after
    margin = _MIN_MARGIN + _MARGIN_OF_ONE_WORD / math.sqrt(max(measures["unechoed_words"], 1))
    return ScorerOutput(
        {"content": bounded_score(value, margin, margin)},
        {"content": TraitExplanation(baseline=_BASELINE, factors=factors)},
    )
