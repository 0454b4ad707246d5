"""Which item comes next, and when a test stops."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.items.irt import Ability, Parameters, ParameterTable
from speakscore.result import Kind

# Items within this share of the best information are drawn from at random, so that two candidates who
# answer alike cannot count on the same test.
NEARLY_BEST = 0.9


@dataclass(frozen=True)
class Pool:
    kinds: np.ndarray
    table: ParameterTable

    @classmethod
    def of(cls, kinds: Sequence[str], items: Sequence[Parameters]) -> "Pool":
        return cls(np.array(kinds), ParameterTable.of(items))


@dataclass(frozen=True)
class Exposure:
    shown: np.ndarray  # to how many candidates each item of the pool has been shown
    candidates: int  # who have begun, this one included
    limit: float  # the largest share of them that may see one item

    @property
    def allowed(self) -> np.ndarray:
        # The first few candidates must be shown something, though one of one is 100%.
        return self.shown < max(1, math.floor(self.limit * self.candidates + 1e-9))


def choose_item(
    pool: Pool,
    ability: float,
    administered: Collection[int],
    exposure: Exposure,
    balance: Mapping[Kind, float] | None,
    random: np.random.Generator,
) -> int | None:
    """Return the next item's index in the pool, or None when all have been administered.

    `balance` gives each kind's weight, and None weights them equally.

    The exposure limit comes first, then the balance, then information.
    """
    unused = np.ones(len(pool.kinds), bool)
    unused[list(administered)] = False
    if not unused.any():
        return None
    eligible = unused & exposure.allowed
    if not eligible.any():
        eligible = unused & (exposure.shown == exposure.shown[unused].min())
    eligible &= _most_needed(pool.kinds, eligible, pool.kinds[~unused], balance)
    information = np.where(eligible, pool.table.information(ability), -1.0)
    return int(random.choice(np.flatnonzero(information >= NEARLY_BEST * information.max())))


def _most_needed(
    kinds: np.ndarray,
    eligible: np.ndarray,
    administered_kinds: np.ndarray,
    balance: Mapping[Kind, float] | None,
) -> np.ndarray:
    """Select the kinds that are furthest below their share, by the Sainte-Laguë apportionment rule."""
    quotients = {
        kind: (balance[kind] if balance else 1.0) / (2 * np.count_nonzero(administered_kinds == kind) + 1)
        for kind in np.unique(kinds[eligible])
    }
    highest = max(quotients.values())
    return np.isin(kinds, [kind for kind, quotient in quotients.items() if math.isclose(quotient, highest)])


def stop_reason(
    ability: Ability, counted: int, min_items: int, max_items: int, standard_error: float | None
) -> str | None:
    if standard_error is not None and counted >= min_items and ability.standard_error <= standard_error:
        return "precision"
    return "length" if counted >= max_items else None
