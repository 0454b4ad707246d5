"""The `relevance` family, on which the `content` trait and the checks against gaming stand."""

from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from speakscore.features.echo import echoed_indices
from speakscore.features.relevance.analysis import Analysis, analyse
from speakscore.features.relevance.word_classes import SPECIFIC
from speakscore.features.relevance.word_order import word_order
from speakscore.features.segment import Family, Segment, ratio
from speakscore.records import Features, MeasureWords, Word

_MAX_PAUSE_S = 2.0  # a longer pause counts as this much talking
_POINTED_OUT_BELOW = 0.75  # a sentence's weight
NAMES = (
    *("unechoed_words", "talk_time", "echo_share", "word_order"),
    *("detail_count", "stock_share", "original_detail_count"),
    *("off_topic_share", "relevant_detail_count", "off_topic_score"),
)


def _talk_time_s(words: Sequence[Word]) -> float:
    pauses_s = (min(max(after.start_s - before.end_s, 0), _MAX_PAUSE_S) for before, after in pairwise(words))
    return sum(word.duration_s for word in words) + sum(pauses_s)


def _form(segment: Segment) -> Features:
    """The measures that need no sentence encoder."""
    language, echoed = segment.language, echoed_indices(segment)
    own = [word for index, word in enumerate(segment.words) if index not in echoed]
    tokens = [t for word in own for t in language.spoken(word.text) if t not in language.fillers]
    measures = {
        "unechoed_words": len(tokens),
        "talk_time": _talk_time_s(own),
        "echo_share": ratio(len(segment.tokens) - len(tokens), len(segment.tokens)),
    }
    if (order := word_order(tokens, language.code)) is not None:
        measures["word_order"] = order
    return Features(measures, measure_words={"echo_share": MeasureWords(lowering=tuple(sorted(echoed)))})


def _discounted_words(analysis: Analysis, sentence_weights: np.ndarray) -> MeasureWords:
    sentences = compress(analysis.sentences, sentence_weights < _POINTED_OUT_BELOW)
    return MeasureWords(lowering=tuple(sorted({token.word for s in sentences for token in s.tokens})))


def _meaning(segment: Segment) -> Features:
    analysis = analyse([word.text for word in segment.words], segment.answer.task)
    originality, relevance = analysis.originality, analysis.relevance
    lengths = np.array([len(sentence.tokens) for sentence in analysis.sentences])
    details = analysis.details(np.ones(len(lengths)))
    measures = {
        "detail_count": sum(details.values()),
        "stock_share": ratio(lengths @ (1 - originality), lengths.sum()),
        "original_detail_count": sum(analysis.details(originality).values()),
        "off_topic_share": ratio(lengths @ (1 - relevance), lengths.sum()),
        "relevant_detail_count": sum(analysis.details(originality * relevance).values()),
        "off_topic_score": analysis.off_topic_score,
    }
    specific = sorted({token.word for token in details if token.word_class == SPECIFIC})
    words = {
        "detail_count": MeasureWords(raising=tuple(specific)),
        "stock_share": _discounted_words(analysis, originality),
        "off_topic_share": _discounted_words(analysis, relevance),
    }
    return Features(measures, measure_words=words)


def describe(segment: Segment) -> Features:
    task = segment.answer.task
    if task.text or task.choices or task.brief:
        return Features()
    form, meaning = _form(segment), _meaning(segment) if task.has_content else Features()
    return Features(
        form.measures | meaning.measures, measure_words=form.measure_words | meaning.measure_words
    )


FAMILY = Family(lambda segment: describe(segment).measures, NAMES, readable=False, describe=describe)
