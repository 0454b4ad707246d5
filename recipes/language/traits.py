"""Joins the measures into traits on the scale of the level, and calibrates their intervals."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from recipes.language.examples import Example
from recipes.nict_jle import NATIVE_LEVEL
from speakscore.models.measures import MEASURES
from speakscore.scoring.scorers.calibration import REACH_SD, SCALE
from speakscore.scoring.scorers.language import LanguageTrait, Term

# Each measure's weight once all are standardised. These are set nearer to equal than a regression would
# set them: what fits one corpus best is the n-grams and the states, which carry over to other speakers least.
SHARES = {
    "grammar": {"error_rate": 0.5, "structure_level": 0.2, "wording_level": 0.3},
    "vocabulary": {"different_words": 0.7, "word_level": 0.3},
    "language_level": {
        "error_rate": 0.2,
        "structure_level": 0.25,
        "wording_level": 0.4,
        "different_words": 0.1,
        "word_level": 0.05,
    },
}
# These straighten each measure's relation to the level.
_POWERS = {"error_rate": 0.5, "different_words": 0.5, "structure_level": 1.5, "wording_level": 1.5}
_COVERAGE = 0.9

Measured = Sequence[tuple[Example, Mapping[str, float]]]


def _standardising_term(name: str, share: float, measured: Measured) -> Term:
    values, power = np.array([measures[name] for _, measures in measured]), _POWERS.get(name, 1.0)
    least, low, high, most = np.percentile(values, [0.2, 10, 90, 99.8]).round(3).tolist()
    powered = np.clip(values, least, most) ** power
    weight, average = MEASURES[name].direction * share / powered.std(), powered.mean() ** (1 / power)
    return Term(float(weight), power, round(float(average), 3), (least, most), (low, high))


def _with_margins(model: LanguageTrait, measured: Measured) -> LanguageTrait:
    """The part for few words comes from how a speaker's tasks differ. The other part gives the coverage."""
    values = np.clip([model.value(measures) for _, measures in measured], *SCALE)
    shortness = np.array([1 / measures["own_words"] for _, measures in measured])
    by_speaker = defaultdict(list)
    for index, (example, _) in enumerate(measured):
        by_speaker[example.speaker].append(index)
    first, second = np.array([pair for tasks in by_speaker.values() for pair in combinations(tasks, 2)]).T
    variance = np.mean((values[first] - values[second]) ** 2) / np.mean(shortness[first] + shortness[second])
    of_one_word = float(REACH_SD * np.sqrt(variance))
    beyond = (values - [example.level for example, _ in measured]) ** 2 - of_one_word**2 * shortness
    per_point = float(np.sqrt(np.quantile(beyond / np.maximum(values, 1) ** 2, _COVERAGE)))
    return replace(model, margin_per_point=round(per_point, 3), margin_of_one_word=round(of_one_word, 1))


def fit_trait(shares: Mapping[str, float], measured: Measured) -> LanguageTrait:
    """The learners' scores get their levels' mean and spread. A regression would pull them to the middle."""
    terms = {name: _standardising_term(name, share, measured) for name, share in shares.items()}
    learners = [(example, measures) for example, measures in measured if example.level < NATIVE_LEVEL]
    levels, sums = np.array([(example.level, LanguageTrait(0, terms).value(m)) for example, m in learners]).T
    gain = levels.std() / sums.std()
    terms = {name: replace(term, weight=round(float(gain * term.weight), 4)) for name, term in terms.items()}
    return _with_margins(LanguageTrait(round(float(levels.mean() - gain * sums.mean()), 3), terms), measured)


def fit_traits(measured: Measured) -> dict[str, LanguageTrait]:
    return {trait: fit_trait(shares, measured) for trait, shares in SHARES.items()}
