"""Makes a feature family of a function that rates language."""

from collections.abc import Callable

from speakscore.features.language.analysis import LanguageAnalysis, analyse
from speakscore.features.segment import AnswerAnalysis, Family, Segment
from speakscore.records import Features


def _analyse(answer: AnswerAnalysis) -> LanguageAnalysis | None:
    return analyse(answer.recognition.words, answer.task)


def language_family(rate: Callable[[LanguageAnalysis], Features], names: tuple[str, ...]) -> Family:
    """The family measures nothing in an answer whose language cannot be rated."""

    def describe(segment: Segment) -> Features:
        analysis = segment.answer.once(_analyse)
        if analysis and segment.span:
            analysis = analysis.within(segment.span)
        return rate(analysis) if analysis else Features()

    return Family(lambda segment: describe(segment).measures, names, readable=False, describe=describe)
