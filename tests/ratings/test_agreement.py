import json
from dataclasses import asdict

import numpy as np
import pytest

from speakscore.ratings.agreement import measure_agreement, rounded

MACHINE = [2.31, 3.12, 1.44, 3.78, 2.66, 2.05, 3.41, 1.18, 2.93, 3.96, 1.87, 2.58, 3.24, 2.22, 3.57, 1.62]
RATINGS = [
    *([2, 3, 2], [3, 3], [1, 2, 1], [4, 4], [2], [3, 2], [4, 3, 4], [1, 1]),
    *([3], [4, 3], [2, 1, 2], [1, 2], [3, 4, 3], [2], [3, 4], [2, 2, 1]),
]
HUMAN = [given[0] for given in RATINGS]

# From RSMTool 12.0.0: `Analyzer.metrics_helper` and `prmse_true` on the scores above. Exact and adjacent
# agreement are on rounded scores, and degradation is on the answers with two ratings or more.
RSMTOOL = {
    "exact": 0.6875,
    "adjacent": 0.9375,
    "r": 0.831756481,
    "qwk": 0.810388238,
    "rmse": 0.568231907,
    "smd": 0.117399808,
    "machine_mean": 2.62125,
    "machine_sd": 0.856775933,
    "rating_mean": 2.5,
    "rating_sd": 1.032795559,
    "prmse": 1.029072458,
    "human_exact": 0.307692308,
    "human_adjacent": 1.0,
    "human_r": 0.686773437,
    "human_qwk": 0.682926829,
    "degradation_r": 0.149509516,
    "degradation_qwk": 0.137742016,
}
RSMTOOL_FIRST_SIX = {"smd": -0.071488936, "r": 0.836161318, "qwk": 0.810270913}


def values(agreement):
    return {name: estimate.value for name, estimate in agreement.statistics.items()}


def test_every_statistic_equals_rsmtools():
    agreement = measure_agreement(MACHINE, HUMAN, ratings=RATINGS, groups={"a": np.arange(16) < 6})
    assert values(agreement) == pytest.approx(RSMTOOL, abs=1e-8)
    group = values(agreement.groups["a"])
    assert {name: group[name] for name in RSMTOOL_FIRST_SIX} == pytest.approx(RSMTOOL_FIRST_SIX, abs=1e-8)
    assert (agreement.answers, agreement.multiply_rated, agreement.passed) == (16, 13, True)


def test_gaps_among_the_raters_are_skipped():
    padded = [[np.nan, *given] for given in RATINGS]
    assert values(measure_agreement(MACHINE, HUMAN, ratings=padded)) == pytest.approx(RSMTOOL, abs=1e-8)


@pytest.mark.parametrize(("machine", "human"), [([], []), ([3], [2]), ([7.1] * 9, [7.1] * 9)])
def test_too_little_data_gives_no_value_and_no_pass(machine, human):
    agreement = measure_agreement(machine, human, groups={"none": [False] * len(human)}, resamples=20)
    assert [values(agreement)[name] for name in ("r", "smd", "prmse", "human_r")] == [None] * 4
    assert not agreement.passed
    json.dumps(asdict(agreement), allow_nan=False)


def test_bias_against_one_group_fails_though_the_whole_passes():
    human = np.random.default_rng(0).normal(5, 1, 400)
    few = np.arange(400) < 40
    agreement = measure_agreement(human - 0.3 * few, human, groups={"few": few})
    assert agreement.statistics["smd"].passed
    assert agreement.groups["few"].statistics["smd"].passed is False
    assert not agreement.passed


def test_intervals_hold_the_truth_when_errors_go_by_speaker():
    random = np.random.default_rng(0)
    speakers = np.repeat(np.arange(40), 10)
    held = {"speakers": 0, "answers": 0}
    for _ in range(60):
        human = random.normal(5, 1, 400)
        machine = human + random.normal(0, 0.5, 40)[speakers]
        for unit, clusters in (("speakers", speakers), ("answers", None)):
            smd = measure_agreement(machine, human, speakers=clusters, resamples=200).statistics["smd"]
            held[unit] += smd.low <= 0 <= smd.high
    assert held["speakers"] >= 52
    assert held["answers"] < 40


def test_a_few_speakers_get_no_interval():
    agreement = measure_agreement(MACHINE, HUMAN, speakers=["a", "b"] * 8, resamples=100)
    assert agreement.statistics["r"].low is None


def test_halves_round_up():
    assert rounded([1.5, 2.5, 2.49]).tolist() == [2, 3, 2]
