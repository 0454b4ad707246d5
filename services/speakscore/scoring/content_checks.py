"""Flags answers that game an open task, from the measures of the `relevance` family.

The limits were set on the NICT JLE Corpus's training part and on model-written texts; docs/content.md has the
error rates.
"""

import math
from collections.abc import Mapping

from speakscore.records import Features, Recognition, Task
from speakscore.result import Flag

Measures = Mapping[str, float]

OFF_TOPIC_SCORE = 0.5

_FEW_WORDS = 6  # too few whatever the recording's length
_SHORT_LIMIT_S = 10.0  # a time limit up to this asks for no more than a phrase
_WORDS_PER_FURTHER_S, _ENOUGH_WORDS = 1.5, 30  # `_ENOUGH_WORDS` are more than one sentence
_ENOUGH_TIME_SHARE = 1 / 3  # a speaker who keeps trying for this long is slow, and not short
_EMPTY_WORDS, _MIN_DETAILS = 20, 0.75  # so few words must name something

_ECHO_SHARE, _MOSTLY_ECHO_SHARE, _ECHO_DETAILS = 0.5, 0.7, 4

_MIN_ORDER_WORDS = 12
# In nats. The limit falls by one standard error of the mean. Whisper repairs some of a shuffled answer,
# whose transcript then lies just below it; speechocean762's weakest training speakers lie 0.2 or more above.
_ORDER_LIMIT, _ORDER_SD = 0.0, 1.2


def _short_answer(measures: Measures, task: Task, duration_s: float) -> str | None:
    """Why the speaker's own words are too few, if they are."""
    words, allowed_s = measures["unechoed_words"], task.answer_s or duration_s
    if task.one_sentence or words >= _ENOUGH_WORDS:
        return None
    if words < _EMPTY_WORDS and measures["original_detail_count"] < _MIN_DETAILS:
        return "The answer is short and names nothing in particular."
    needed = max((allowed_s - _SHORT_LIMIT_S) * _WORDS_PER_FURTHER_S, 0 if task.answer_s else _FEW_WORDS)
    stopped_early = measures["talk_time"] < _ENOUGH_TIME_SHARE * allowed_s
    if words < needed and (stopped_early or words < _FEW_WORDS):
        return f"The answer has only {words:.0f} words of the speaker's own in {allowed_s:.0f} s."
    return None


def _is_echo(measures: Measures, is_short: bool) -> bool:
    """Restating the question is no echo if an answer follows it."""
    share = measures["echo_share"]
    return (share >= _ECHO_SHARE and is_short) or (
        share >= _MOSTLY_ECHO_SHARE and measures["original_detail_count"] < _ECHO_DETAILS
    )


def _is_incoherent(measures: Measures) -> bool:
    words = measures["unechoed_words"]
    if words < _MIN_ORDER_WORDS or "word_order" not in measures:
        return False
    return measures["word_order"] < _ORDER_LIMIT - _ORDER_SD / math.sqrt(words)


def content_flags(recognition: Recognition, features: Features, task: Task) -> list[Flag]:
    """Too few words, or words in no order, are not also judged for their topic."""
    measures = features.measures
    if "unechoed_words" not in measures:  # a reading, a choice or a blank
        return []
    details = {}
    short = _short_answer(measures, task, recognition.signal.duration_s) if task.has_content else None
    if task.has_content and _is_echo(measures, bool(short)):
        details["prompt_echo"] = f"{measures['echo_share']:.0%} of the words repeat the prompt."
    if short:
        details["short_answer"] = short
    if _is_incoherent(measures):
        details["incoherent"] = "The words are in no order that makes sentences."
    if not details and measures.get("off_topic_score", 0) > OFF_TOPIC_SCORE:
        details["off_topic"] = "The answer does not seem to be about the subject of the task."
    return [Flag(code=code, detail=detail) for code, detail in details.items()]
