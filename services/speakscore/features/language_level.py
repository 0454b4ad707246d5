"""The level that a text encoder reads from the wording of a spontaneous English answer."""

from math import exp

from speakscore.features.language.analysis import LanguageAnalysis
from speakscore.features.language.family import language_family
from speakscore.features.language.wording import pooling_weights, wording_model
from speakscore.records import Features


def rate(analysis: LanguageAnalysis) -> Features:
    logs, weights = wording_model().log_levels(analysis.states), pooling_weights(analysis.tokens)
    if not weights.any():
        return Features()
    mean = weights @ logs
    return Features(
        {"wording_level": exp(mean), "own_words": analysis.word_count},
        measure_words={"wording_level": analysis.telling_phrases(weights * (logs - mean))},
    )


FAMILY = language_family(rate, ("wording_level", "own_words"))
