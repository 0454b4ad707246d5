from collections import Counter

import numpy as np
import pytest

from speakscore.items.irt import Ability, Parameters
from speakscore.sittings.selection import Exposure, Pool, choose_item, stop_reason
from speakscore.sittings.simulation import draw_items, simulate

LADDER = Pool.of(["reading"] * 5, [Parameters(2.0, (difficulty,)) for difficulty in (-2, -1, 0, 1, 2)])


def choose(pool=LADDER, ability=0.0, given=(), shown=None, candidates=1, balance=None):
    exposure = Exposure(np.array(shown or [0] * len(pool.kinds)), candidates, 0.25)
    return choose_item(pool, ability, given, exposure, balance, np.random.default_rng(0))


def test_the_most_informative_item_that_was_not_given_is_chosen():
    assert [choose(ability=ability) for ability in (-2.2, 0.1, 0.9, 5)] == [0, 2, 3, 4]
    assert choose(ability=0.3, given=[2]) == 3
    assert choose(given=range(5)) is None


def test_an_item_at_its_exposure_limit_is_passed_over():
    assert choose(ability=0.3, shown=[0, 0, 24, 0, 0], candidates=100) == 2
    assert choose(ability=0.3, shown=[0, 0, 25, 0, 0], candidates=100) == 3
    assert choose(shown=[30, 30, 30, 30, 29], candidates=100) == 4


@pytest.mark.parametrize(
    ("balance", "expected"),
    [(None, {"a": 4, "b": 4, "c": 4}), ({"a": 1, "b": 2, "c": 3}, {"a": 2, "b": 4, "c": 6})],
)
def test_kinds_get_their_shares_however_informative_they_are(balance, expected):
    pool = Pool.of(list("abc") * 12, [Parameters(a, (0.0,)) for a in (3.0, 1.0, 0.5)] * 12)
    given = []
    for _ in range(12):
        given.append(choose(pool, given=given, balance=balance))
    assert Counter(pool.kinds[given]) == expected


@pytest.mark.parametrize(
    ("error", "counted", "reason"),
    [(0.2, 2, None), (0.3, 3, "precision"), (0.31, 9, None), (0.31, 10, "length"), (0.2, 10, "precision")],
)
def test_a_test_stops_by_precision_or_length(error, counted, reason):
    assert stop_reason(Ability(0, error), counted, 3, 10, 0.3) == reason


def test_ten_adaptive_items_match_twenty_random_ones_with_honest_errors():
    random = np.random.default_rng(0)
    items, abilities = draw_items(200, random), random.normal(size=300)
    adaptive = simulate(items, abilities, 10, random, kinds=list("abcde") * 40)
    assert (
        adaptive.rmse_by_length[-1]
        <= simulate(items, abilities, 20, random, adaptive=False).rmse_by_length[-1]
    )
    assert adaptive.exposure.max() <= 0.25
    covered = np.abs(adaptive.estimates[:, -1] - abilities) <= 1.645 * adaptive.standard_errors
    assert 0.85 <= covered.mean() <= 0.95
