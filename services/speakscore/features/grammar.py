"""Grammatical accuracy and range, in a spontaneous English answer."""

from speakscore.features.language.analysis import LanguageAnalysis
from speakscore.features.language.family import language_family
from speakscore.features.language.structures import structure_model
from speakscore.features.language.tagger import error_marks, error_rate
from speakscore.records import Features, MeasureWords


def rate(analysis: LanguageAnalysis) -> Features:
    tokens, model = analysis.tokens, structure_model()
    marks = error_marks(tokens, analysis.tags)
    marked = tuple(index for mark in marks for index in range(mark.first_word, mark.last_word + 1))
    return Features(
        {"error_rate": error_rate(tokens, analysis.tags), "structure_level": model.level(tokens)},
        measure_words={
            "error_rate": MeasureWords(lowering=marked),
            "structure_level": analysis.telling_phrases(model.contributions(tokens)),
        },
        error_marks=tuple(marks),
    )


FAMILY = language_family(rate, ("error_rate", "structure_level"))
