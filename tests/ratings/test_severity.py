import numpy as np
import pytest

from speakscore.ratings.severity import severities
from tests.support.banks import ok
from tests.support.raters import rate
from tests.support.service import client_for
from tests.support.traffic import add_model, population, store_answers


def test_severity_is_recovered_although_raters_get_unlike_answers_and_partners():
    true = {"harsh": 1.0, "fair": 0.0, "kind": -0.4, "kinder": -0.6}
    # The harsh rater gets the best answers, and the fair one mostly a harsh partner.
    pairs = [("harsh", "fair", 8)] * 60 + [("fair", "kind", 5)] * 20 + [("kind", "kinder", 3)] * 40
    covered = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        answers = [
            {name: level - true[name] + random.normal(0, 0.5) for name in names}
            for *names, mean in pairs
            for level in [random.normal(mean)]
        ]
        found = severities(answers)
        assert {name: value for name, (value, _) in found.items()} == pytest.approx(true, abs=0.4)
        covered += [abs(value - true[name]) < 1.96 * error for name, (value, error) in found.items()]
    assert 0.88 < np.mean(covered) < 1


def test_raters_who_share_nothing_have_no_severity_and_one_shared_answer_gives_no_error():
    assert severities([{"a": 5}, {"b": 3}]) == {}
    assert severities([{"a": 5, "b": 3}]) == {"a": (pytest.approx(-1), None), "b": (pytest.approx(1), None)}


def test_each_rater_is_set_against_the_others_and_the_machine(any_store, tmp_path):
    api, answers = client_for(any_store), population(1, 4, 1)
    ids = store_answers(any_store, add_model(any_store, tmp_path), answers)
    for one, answer, spelling in zip(ids, answers, ("Ann", "ann ", " ANN", "Ａnn"), strict=True):
        ok(rate(api, one, spelling, overall=answer.scores["overall"] - 2), 201)
        ok(rate(api, one, "Bob", overall=answer.scores["overall"]), 201)
    ok(rate(api, ids[0], "Chief", overall=0, final=True), 201)
    ann, bob, chief = ok(api.get("/v1/raters"))
    assert (ann["rater"], ann["answers"], ann["severity"], bob["severity"]) == (
        "Ann",
        4,
        pytest.approx(1),
        pytest.approx(-1),
    )
    expected = {"answers": 4, "difference": -2, "exact": 0, "adjacent": 0, "r": 1}
    assert ann["with_raters"] == pytest.approx(expected)
    assert ann["with_machine"] == pytest.approx(expected)
    assert (chief["answers"], chief["severity"], chief["with_machine"]) == (1, None, None)
