from datetime import timedelta
from itertools import product

import numpy as np
import pytest

from speakscore.db.columns import now
from speakscore.ratings import queries as ratings
from tests.support.service import client_for, new_tenant
from tests.support.stored import finish, scored, submit
from tests.support.traffic import add_model, check, marks_near, population, store_answers, store_ratings


def findings(store, **settings) -> list[dict]:
    check(store, **settings)
    return client_for(store).get("/v1/agreement").json()["traits"]


def rate(api, response_id, value, rater="r1", **fields) -> None:
    body = {"rater": rater, "scores": {"overall": value}} | fields
    api.post(f"/v1/responses/{response_id}/ratings", json=body).raise_for_status()


def test_the_figures_are_those_of_the_ratings(any_store, tmp_path):
    store, answers = any_store, population(1, 100, 2)
    ids = store_answers(store, add_model(store, tmp_path), answers)
    first, second = marks_near(answers, 1), marks_near(answers, 2)
    store_ratings(store, ids, first)
    store_ratings(store, ids, second, "r2")
    other = new_tenant(store, "other")
    (found,) = findings(store)

    machine, human = np.array([answer.scores["overall"] for answer in answers]), (first + second) / 2
    value = {name: figure["value"] for name, figure in found["statistics"].items()}
    assert (found["status"], found["role"], found["answers"], found["multiply_rated"]) == (
        "ok",
        "live",
        200,
        200,
    )
    assert value["r"] == pytest.approx(np.corrcoef(machine, human)[0, 1])
    assert value["smd"] == pytest.approx((machine - human).mean() / human.std(ddof=1))
    assert value["human_exact"] == pytest.approx(np.mean(first == second))
    assert found["statistics"]["qwk"]["low"] < value["qwk"] < found["statistics"]["qwk"]["high"]
    assert sum(cell["answers"] for cell in found["cells"]) == 200
    assert client_for(store).get("/v1/agreement", headers=other).json()["traits"] == []


@pytest.mark.parametrize(
    ("count", "bias", "status"), [(29, 2, "insufficient_data"), (40, 0.3, "doubtful"), (40, 1, "failing")]
)
def test_only_a_clear_shortfall_is_failing(store, tmp_path, count, bias, status):
    answers = population(1, count, 1)
    store_ratings(
        store, store_answers(store, add_model(store, tmp_path), answers), marks_near(answers, 1, bias)
    )
    assert findings(store)[0]["status"] == status


def test_a_group_that_is_marked_down_fails_the_trait(store, tmp_path):
    bundle = add_model(store, tmp_path)
    for seed, (group, count, bias) in enumerate([("adults", 400, -0.06), ("children", 40, 0.7)]):
        answers = population(seed + 1, count, 1)
        store_ratings(
            store, store_answers(store, bundle, answers, group=group), marks_near(answers, seed, bias)
        )
    (found,) = findings(store)
    assert found["statistics"]["smd"]["passed"]
    assert [(g["group"], g["status"]) for g in found["groups"]] == [("adults", "ok"), ("children", "failing")]
    assert (found["status"], found["groups"][1]["smd"]["value"] < -0.3) == ("failing", True)


def test_answers_rated_for_their_flag_are_left_out_unless_the_audit_drew_them(store, api, tmp_path):
    bundle, answers = add_model(store, tmp_path), population(1, 40, 1)
    store_ratings(store, store_answers(store, bundle, answers), [a.scores["overall"] for a in answers])
    for one in store_answers(store, bundle, population(2, 6, 1), needs_review=True):
        rate(api, one, 0, final=True)
    rate(
        api,
        store_answers(store, bundle, answers[:1], needs_review=True, lottery=0.001)[0],
        answers[0].scores["overall"],
    )
    (found,) = findings(store)
    assert (found["answers"], found["flagged_left_out"]) == (41, 6)
    assert found["statistics"]["r"]["value"] == pytest.approx(1)
    assert found["statistics_with_flagged"]["r"]["value"] < 0.7


def test_corrections_count_and_a_final_rating_is_not_taken_for_the_machines_score(store, api, tmp_path):
    add_model(store, tmp_path)
    submit(store)
    one = finish(store, scored(7))
    rate(api, one, 1)
    rate(api, one, 5)
    assert findings(store)[0]["cells"] == [{"machine": 7, "human": 5, "answers": 1}]
    rate(api, one, 3, "chief", final=True)
    assert findings(store)[0]["cells"] == [{"machine": 7, "human": 3, "answers": 1}]


def test_a_shadow_model_stands_beside_the_live_one(store, api, tmp_path):
    add_model(store, tmp_path)
    add_model(store, tmp_path, "shadow", name="candidate")
    submit(store)
    rate(api, finish(store, scored(7)), 6)
    finish(store, scored(4))
    seen = [
        (finding["model"], finding["role"], finding["cells"][0]["machine"]) for finding in findings(store)
    ]
    assert seen == [("own", "live", 7), ("candidate", "shadow", 4)]


def test_other_traits_and_scales_give_agreement_between_people_only(store, tmp_path):
    ids = store_answers(store, add_model(store, tmp_path), population(1, 4, 1))
    store_ratings(store, ids, [1, 2, 3, 4], scale_low=1, scale_high=4)
    store_ratings(store, ids, [1, 2, 3, 4], trait="content")
    store_ratings(store, ids, [1, 2, 3, 3], "r2", "content")
    content, overall = findings(store)
    assert (content["model"], content["statistics"]["human_exact"]["value"]) == (None, 0.75)
    assert (overall["model"], overall["statistics"]["r"]["value"]) == (None, None)


def test_the_window_rolls(store, api, tmp_path):
    bundle, answers = add_model(store, tmp_path), population(1, 40, 1)
    for days, bias in [(100, 3), (1, 3), (0, 0)]:
        marks = [min(10, answer.scores["overall"] + bias) for answer in answers]
        store_ratings(
            store, ids := store_answers(store, bundle, answers), marks, created_at=now() - timedelta(days)
        )
    assert findings(store)[0]["answers"] == 80
    assert findings(store, agreement_window=40)[0]["status"] == "ok"
    api.delete(f"/v1/responses/{ids[0]}")
    assert findings(store)[0]["answers"] == 79


def test_the_window_is_full_however_many_raters_an_answer_has(store, api, tmp_path):
    ids = store_answers(store, add_model(store, tmp_path), population(1, 35, 1))
    with store.write() as conn:
        for response_id, rater in product(ids, range(12)):
            ratings.record(conn, "default", response_id, ratings.Rating(str(rater), {"overall": rater % 9}))
    assert findings(store, agreement_window=30)[0]["answers"] == 30
