import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mirt.models.polytomous import GradedResponseModel
from scipy.integrate import quad
from scipy.special import expit

from speakscore.items.irt import Parameters, ParameterTable, estimate_ability

ITEMS = [Parameters(1.7, (-1.0, 0.2, 1.5)), Parameters(0.8, (0.4,)), Parameters(2.5, (-2.0, -0.5))]


@pytest.mark.parametrize("ability", [-3.0, -0.4, 0.0, 1.3])
def test_probabilities_and_information_equal_those_of_mirt(ability):
    table, theta = ParameterTable.of(ITEMS), np.array([[ability]])
    for index, item in enumerate(ITEMS):
        categories = len(item.thresholds) + 1
        model = GradedResponseModel(1, n_categories=categories)
        model.set_parameters(
            discrimination=np.array([item.discrimination]), thresholds=np.array([item.thresholds])
        )
        assert table.probabilities(ability)[index, :categories] == pytest.approx(
            model.probability(theta, 0)[0]
        )
        assert table.information(ability)[index] == pytest.approx(model.information(theta, 0)[0], rel=1e-4)


def test_ability_is_the_posterior_mean_and_sd():
    def moment(power: int) -> float:
        def density(x: float) -> float:
            middle = expit(1.7 * (x - 0.2)) - expit(1.7 * (x - 1.5))
            return (
                x**power
                * np.exp(-(x**2) / 2)
                * middle
                * (1 - expit(0.8 * (x - 0.4)))
                * expit(2.5 * (x + 0.5))
            )

        return quad(density, -10, 10)[0]

    mean = moment(1) / moment(0)
    ability = estimate_ability(zip(ITEMS, [2, 0, 2], strict=True))
    assert ability.value == pytest.approx(mean, abs=1e-5)
    assert ability.standard_error == pytest.approx(np.sqrt(moment(2) / moment(0) - mean**2), abs=1e-5)


def test_without_answers_ability_is_the_prior():
    assert vars(estimate_ability([])) == pytest.approx({"value": 0, "standard_error": 1}, abs=1e-6)


@st.composite
def answers(draw):
    steps = draw(st.lists(st.integers(-70, 70), min_size=1, max_size=5, unique=True))
    item = Parameters(draw(st.floats(0.1, 10)), tuple(step / 10 for step in sorted(steps)))
    return item, draw(st.integers(0, len(steps) - 1))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(answers(), min_size=1, max_size=30))
def test_a_higher_category_never_lowers_ability(given_answers):
    (item, category), *rest = given_answers
    lower, higher = (estimate_ability([(item, category + step), *rest]) for step in (0, 1))
    assert np.isfinite([lower.value, lower.standard_error]).all()
    assert higher.value >= lower.value - 1e-9
