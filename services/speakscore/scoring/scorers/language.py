"""Scores `grammar`, `vocabulary` and `language_level`, the level that the words alone show.

Each is a sum of points for a few measures, on the scale of the Standard Speaking Test (SST), where 10 is a
native speaker. The coefficients are the bundle's `parameters["language"]`.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec
import numpy as np

from speakscore.models.bundle import Bundle
from speakscore.models.measures import MEASURES
from speakscore.records import Features, MeasureWords
from speakscore.result import Factor, GrammarNote, Score, TraitExplanation
from speakscore.scoring.scorers.base import ScorerInput, ScorerOutput
from speakscore.scoring.scorers.calibration import SCALE, bounded_score

FAMILIES = ("grammar", "lexis", "language_level")  # that a bundle's recipe must name


@dataclass(frozen=True)
class Term:
    """The points of one measure: linear in a power of it, and 0 for the training data's average."""

    weight: float
    power: float
    average: float
    limits: tuple[float, float]  # a value beyond them earns what the limit earns
    usual: tuple[float, float]  # the 10th and 90th percentiles in the training data

    def points(self, value: float) -> float:
        return self.weight * (float(np.clip(value, *self.limits)) ** self.power - self.average**self.power)


@dataclass(frozen=True)
class LanguageTrait:
    baseline: float
    terms: dict[str, Term]  # by measure
    # Half of a 90% interval has two parts, whose squares add. High levels are harder to tell apart than
    # low ones, and few words are a poor sample of a speaker's language.
    margin_per_point: float = 0.0
    margin_of_one_word: float = 0.0  # it falls with the square root of the number of words

    def value(self, measures: Mapping[str, float]) -> float:
        """The score before it is held to the scale."""
        return self.baseline + sum(term.points(measures[name]) for name, term in self.terms.items())

    def score(self, measures: Mapping[str, float]) -> Score:
        value, sampling = self.value(measures), self.margin_of_one_word / np.sqrt(measures["own_words"])
        margin = np.hypot(self.margin_per_point * np.clip(value, *SCALE), sampling)
        return bounded_score(value, margin, margin)

    def explain(self, features: Features) -> TraitExplanation:
        factors = []
        for name, term in self.terms.items():
            measure, value = MEASURES[name], features.measures[name]
            points, words = term.points(value), features.measure_words.get(name, MeasureWords())
            factors.append(
                Factor(
                    label=measure.label,
                    points=points,
                    value=value,
                    unit=measure.unit,
                    usual=term.usual,
                    words=list(words.raising if points > 0 else words.lowering),
                )
            )
        return TraitExplanation(baseline=self.baseline, factors=factors)


def trait_models(parameters: Mapping[str, object]) -> dict[str, LanguageTrait]:
    return msgspec.convert(parameters, dict[str, LanguageTrait])


def score(answer: ScorerInput, bundle: Bundle) -> ScorerOutput:
    """Gives nothing for a reading, or for fewer than about 20 of the speaker's own words."""
    features = answer.features
    if "own_words" not in features.measures:
        return ScorerOutput()
    models = trait_models(bundle.manifest.parameters["language"])
    return ScorerOutput(
        scores={trait: model.score(features.measures) for trait, model in models.items()},
        explanations={trait: model.explain(features) for trait, model in models.items()},
        grammar_notes=[
            GrammarNote(first_word=mark.first_word, last_word=mark.last_word, kind=mark.kind)
            for mark in features.error_marks
        ],
    )
