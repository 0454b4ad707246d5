"""Simulated candidates, put through the same selection and estimation as real ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.items.irt import Parameters, ParameterTable, estimate_ability
from speakscore.sittings.selection import Exposure, Pool, choose_item


@dataclass(frozen=True)
class Simulation:
    abilities: np.ndarray
    estimates: np.ndarray  # a row for each candidate: the estimate after each item
    standard_errors: np.ndarray  # of the last estimate
    categories: np.ndarray  # a row for each candidate and a column for each item; -1 where it was not shown

    @property
    def rmse_by_length(self) -> np.ndarray:
        return np.sqrt(((self.estimates - self.abilities[:, None]) ** 2).mean(axis=0))

    @property
    def exposure(self) -> np.ndarray:
        return (self.categories >= 0).mean(axis=0)


def draw_items(count: int, random: np.random.Generator, categories: int = 2) -> list[Parameters]:
    """Draw items with lognormal(0.3, 0.3) discrimination and thresholds one apart around N(0, 1)."""
    steps = np.arange(categories - 1) - (categories - 2) / 2
    return [
        Parameters(float(discrimination), tuple((difficulty + steps).tolist()))
        for discrimination, difficulty in zip(
            random.lognormal(0.3, 0.3, count), random.normal(0, 1, count), strict=True
        )
    ]


def draw_categories(table: ParameterTable, ability: float, random: np.random.Generator) -> np.ndarray:
    """Draw a candidate's response category for every item."""
    below = table.probabilities(ability).cumsum(axis=1)[:, :-1]
    return (random.random((len(below), 1)) > below).sum(axis=1)


def simulate(
    items: Sequence[Parameters],
    abilities: np.ndarray,
    length: int,
    random: np.random.Generator,
    *,
    adaptive: bool = True,
    kinds: Sequence[str] | None = None,
    max_exposure: float = 0.25,
) -> Simulation:
    """Simulate a test for each ability. Without `adaptive`, each candidate gets a random form."""
    pool = Pool.of(kinds or ["reading"] * len(items), items)
    shown = np.zeros(len(items), int)
    estimates, errors = np.zeros((len(abilities), length)), np.zeros(len(abilities))
    categories = np.full((len(abilities), len(items)), -1)
    for candidate, true_ability in enumerate(abilities):
        answers = draw_categories(pool.table, true_ability, random)
        exposure = Exposure(shown, candidate + 1, max_exposure)
        order = random.permutation(len(items))
        administered: list[int] = []
        ability = estimate_ability([])
        for step in range(length):
            index = (
                choose_item(pool, ability.value, administered, exposure, None, random)
                if adaptive
                else order[step]
            )
            assert index is not None, "the test is longer than the pool"
            administered.append(index)
            shown[index] += 1
            ability = estimate_ability((items[item], answers[item]) for item in administered)
            estimates[candidate, step] = ability.value
        errors[candidate] = ability.standard_error
        categories[candidate, administered] = answers[administered]
    return Simulation(abilities, estimates, errors, categories)
