from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.banks import ok, refused
from tests.support.raters import expire_claims, flagged_answer, headers_for, rate, reviewing
from tests.support.service import client_for
from tests.support.stored import add_bundle, result_of
from tests.support.traffic import add_model, population, store_answers


def take(api, rater: str, **query) -> str | None:
    reply = api.post("/v1/review/next", params={"rater": rater} | query)
    return None if reply.status_code == 204 else ok(reply)["id"]


@pytest.fixture
def flagged(store, tmp_path) -> list[str]:
    add_bundle(store, tmp_path, "live")
    return [flagged_answer(store) for _ in range(3)]


def test_raters_who_ask_at_once_get_different_answers(any_store):
    api, answers = client_for(any_store), [flagged_answer(any_store) for _ in range(4)]
    names = [f"rater {number}" for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        taken = list(pool.map(lambda name: take(api, name), names))
    assert sorted(filter(None, taken)) == answers
    assert [take(api, f"{name.upper()} ") for name in names] == taken
    assert {entry["id"]: entry["claimed_by"] for entry in ok(api.get("/v1/review"))["items"]} == {
        answer: name for answer, name in zip(taken, names, strict=True) if answer
    }


def test_a_rater_is_not_handed_what_they_rated_or_skipped_and_others_are(api, flagged):
    assert take(api, "Ann") == flagged[0]
    ok(rate(api, flagged[0], "Ann", overall=5), 201)
    assert take(api, "Ann") == flagged[1]
    ok(api.post(f"/v1/review/{flagged[1]}/skip?rater=Ann"), 204)
    assert take(api, "Ann") == flagged[2]
    assert "Ann is rating" in refused(api.put(f"/v1/review/{flagged[2]}/claim?rater=Bob"), 409)
    ok(rate(api, flagged[2], "Ann", overall=5), 201)
    assert (take(api, "Ann"), take(api, "Bob"), take(api, "Cy")) == (None, *flagged[:2])


def test_a_late_save_cannot_turn_a_settled_8_into_a_3(api, store, flagged):
    ann, bob = (headers_for(store, "rater", name) for name in ("Ann", "Bob"))
    assert ok(api.post("/v1/review/next", headers=ann))["id"] == flagged[0]
    expire_claims(store)
    assert ok(api.post("/v1/review/next", headers=bob))["id"] == flagged[0]
    for _ in ("sent", "sent again"):
        assert ok(rate(api, flagged[0], None, bob, overall=8, final=True, revision=1), 201)["revision"] == 2

    for late in (
        rate(api, flagged[0], None, ann, overall=3, final=True),
        rate(api, flagged[0], "Cy", overall=3, final=True, revision=1, comment="Late."),
    ):
        assert ok(late, 409)["code"] == "revision_passed"
    assert "any more" in refused(rate(api, flagged[0], None, ann, overall=3, final=True, revision=2), 409)
    assert result_of(store, flagged[0]).scores["overall"].value == 8
    assert [mark["rater"] for mark in ok(api.get(f"/v1/responses/{flagged[0]}/ratings"))] == ["Bob"]


def test_an_expired_claim_still_takes_its_rating(api, store, flagged):
    ann = headers_for(store, "rater", "Ann")
    ok(api.post("/v1/review/next", headers=ann))
    expire_claims(store)
    assert ok(rate(api, flagged[0], None, ann, overall=3, final=True), 201)["needs_review"] is False


def test_a_share_is_rated_twice_blind_and_a_third_rater_settles_a_gap(any_store, tmp_path):
    store, api = any_store, client_for(any_store)
    bundle = add_model(store, tmp_path)
    close, apart = store_answers(store, bundle, population(1, 2, 1), lottery=0.3)
    store_answers(store, bundle, population(2, 1, 1), lottery=0.6)
    ann, bob, cy = (headers_for(store, "rater", name) for name in ("Ann", "Bob", "Cy"))

    def work(headers, marks: dict[str, float]) -> list[str]:
        reasons = []
        while (reply := api.post("/v1/review/next", headers=headers)).status_code == 200:
            claim, address = reply.json(), f"/v1/responses/{reply.json()['id']}"
            seen = (
                api.get(address, headers=headers).json()["scores"],
                api.get(f"{address}/ratings", headers=headers).json(),
            )
            assert (seen == (None, [])) == claim["blind"]
            if claim["blind"]:
                refused(rate(api, claim["id"], None, headers, overall=1, final=True), 403)
            reply = rate(
                api, claim["id"], None, headers, overall=marks[claim["id"]], final=not claim["blind"]
            )
            assert (ok(reply, 201)["scores"] is None) == claim["blind"]
            reasons.append(claim["why"])
        return reasons

    with reviewing(double_rating_rate=0.5, third_rating_gap=0.2):
        assert work(ann, {close: 6, apart: 8}) == ["audit", "audit"]
        assert "another rater's" in refused(api.put(f"/v1/review/{close}/claim", headers=ann), 409)
        assert work(bob, {close: 4, apart: 5}) == ["second", "second"]
        assert (work(ann, {}), ok(api.get("/v1/review"))["third"]) == ([], 1)
        assert work(cy, {apart: 7}) == ["third"]
        assert ok(api.get("/v1/review"))["total"] == 0
    assert (result_of(store, close).revision, result_of(store, apart).scores["overall"].value) == (1, 7)
