import pytest

from tests.support.banks import BLANK, OPEN, Taker, ok, put_items, refused
from tests.support.raters import OFF_TOPIC, flagged_answer, open_answer, rate, with_traits
from tests.support.stored import add_bundle, finish, scored, submit, unscorable

TRAITS = dict.fromkeys(("overall", "delivery", "fluency", "content", "proficiency", "grammar"), (0, 10))


@pytest.fixture(autouse=True)
def model(store, tmp_path):
    add_bundle(store, tmp_path, "live", traits=TRAITS)


def codes(result: dict) -> list[str]:
    return [flag["code"] for flag in result["flags"]]


@pytest.mark.parametrize("flags", [[OFF_TOPIC], []])
def test_a_final_rating_that_cannot_move_overall_leaves_the_answer_and_its_test_in_review(api, store, flags):
    put_items(api, {"open": OPEN})
    taker = Taker.start(api, store, {"mode": "fixed", "items": ["open"]})
    answer = taker.answer(scored(9.3, needs_review=bool(flags), flags=flags))["turns"][0]["response_id"]

    result = ok(rate(api, answer, "Ann", content=0, scales={"content": [0, 4]}, final=True), 201)
    assert (result["needs_review"], codes(result)[-1], result["item"]["credit"]) == (
        True,
        "partly_settled",
        0.93,
    )
    assert (
        taker.report["provisional"] and "partly_settled" in taker.report["provisional_reasons"][0]["detail"]
    )
    result = ok(rate(api, answer, "Ann", overall=2, final=True), 201)
    assert (result["needs_review"], len(codes(result)), result["item"]["credit"]) == (False, len(flags), 0.2)
    assert (taker.report["provisional"], taker.report["total"]["value"]) == (False, 20)


def test_only_a_rating_of_an_items_own_trait_ends_its_review(api, store):
    put_items(api, {"blank": BLANK})
    answer = flagged_answer(store, item_id="blank")
    task = ok(api.get(f"/v1/responses/{answer}/task"))
    assert (task["deciding_trait"], task["traits"]["correct"], task["accepted"]) == (
        "correct",
        [0, 1],
        ["Saturday"],
    )
    assert ok(rate(api, answer, "Ann", overall=9, final=True), 201)["needs_review"]
    result = ok(rate(api, answer, "Ann", correct=1, scales={"correct": [0, 1]}, final=True), 201)
    assert (result["needs_review"], result["item"]["credit"]) == (False, 1)


@pytest.mark.parametrize("trait", ["overall", "delivery"])
def test_overall_and_delivery_move_together_where_they_are_the_same(api, store, trait):
    submit(store)
    answer = finish(store, with_traits(scored(9, needs_review=True), delivery=9))
    result = ok(rate(api, answer, "Ann", final=True, **{trait: 3}), 201)
    assert ([score["value"] for score in result["scores"].values()], result["needs_review"]) == (
        [3, 3],
        False,
    )


def test_removing_a_final_rating_brings_back_what_the_machine_said_also_after_a_rescore(api, store):
    answer = flagged_answer(store)
    address = f"/v1/responses/{answer}"
    before = ok(api.get(address))
    ok(rate(api, answer, "Ann", overall=2, fluency=3, final=True), 201)
    ok(api.post(f"{address}/rescore"), 202)
    finish(store, scored(needs_review=True, flags=[OFF_TOPIC]))
    assert codes(ok(api.delete(f"{address}/ratings/ann?trait=overall"))) == [
        "off_topic",
        "partly_settled",
    ]
    after = ok(api.delete(f"{address}/ratings/ANN"))
    assert after == before | {"revision": 5, "updated_at": after["updated_at"]}
    assert "has not rated" in refused(api.delete(f"{address}/ratings/Ann"), 404)


def test_a_test_loses_the_mark_of_a_removed_rating(api, store):
    submit(store)
    answer = finish(store, unscorable("technical", "too_noisy"))
    ok(rate(api, answer, "Ann", overall=6, final=True), 201)
    report = ok(api.post("/v1/tests/collect", json={"responses": [answer]}), 201)
    ok(api.delete(f"/v1/responses/{answer}/ratings/Ann"))
    assert (report["total"]["value"], ok(api.get(f"/v1/tests/{report['id']}"))["total"]) == (60, None)


def test_a_comment_is_kept_through_a_correction_and_a_blank_name_is_refused(api, store):
    answer = flagged_answer(store)

    def stored(**fields) -> list[tuple]:
        ok(rate(api, answer, **fields), 201)
        return [
            (m["rater"], m["value"], m["comment"]) for m in ok(api.get(f"/v1/responses/{answer}/ratings"))
        ]

    assert stored(rater=" Ann  Lee ", overall=5, comment="Hard to hear.") == [("Ann Lee", 5, "Hard to hear.")]
    assert stored(rater="ann\u00a0lee", overall=6) == [("Ann Lee", 6, "Hard to hear.")]
    assert stored(rater="ANN LEE\u200b", overall=6, comment="") == [("Ann Lee", 6, None)]
    for name in (" ", "\u3000\t", None):
        assert "name" in refused(rate(api, answer, name, overall=5))


@pytest.mark.parametrize(
    ("answer", "finals", "overall", "in_review"),
    [
        ({}, {"content": 0}, 0, False),
        ({}, {"content": 1, "scales": {"content": [0, 4]}}, 2.5, False),
        ({"content": 2, "flags": [OFF_TOPIC]}, {"content": 9}, 7, False),
        ({"content": 2, "words": 15}, {"content": 9}, 3, False),
        ({}, {"proficiency": 3}, 3, False),
        ({"flags": [OFF_TOPIC]}, {"proficiency": 9}, 3.5, True),
        ({}, {"grammar": 0}, 7, True),
        ({}, {"grammar": 0, "content": 4}, 4, True),
        ({}, {"content": 0, "overall": 5}, 5, False),
    ],
)
def test_a_final_rating_moves_the_speaking_score_and_the_credit_or_asks_for_more(
    api, store, answer, finals, overall, in_review
):
    put_items(api, {"open": OPEN | {"answer_s": 60}})
    submit(store, item_id="open")
    result = ok(rate(api, finish(store, open_answer(**answer)), "Ann", final=True, **finals), 201)
    assert (result["scores"]["overall"]["value"], result["item"]["credit"]) == (overall, overall / 10)
    assert result["needs_review"] == in_review == ("partly_settled" in codes(result))
    assert result["cefr"]["level"] == {3: "A1", 9: "B2+"}.get(finals.get("proficiency"), "B1")


def test_a_later_rating_of_content_reopens_an_overall_that_it_would_not_allow(api, store):
    submit(store)
    answer = finish(store, open_answer())
    assert not ok(rate(api, answer, "Ann", overall=8, final=True), 201)["needs_review"]
    assert ok(rate(api, answer, "Bob", content=0, final=True), 201)["needs_review"]
    assert not ok(rate(api, answer, "Bob", overall=1, final=True), 201)["needs_review"]


def test_the_level_comes_from_the_open_answers_that_do_their_task(api, store):
    marks = [open_answer(5), open_answer(7), open_answer(9, flags=[OFF_TOPIC]), open_answer(9, content=1)]
    ids = [submit(store) and finish(store, assessment) for assessment in marks]
    report = ok(api.post("/v1/tests/collect", json={"responses": ids}), 201)
    assert report["cefr"] == {"level": "B1", "low": "A2", "high": "B1", "answers": 2}
    assert "The CEFR level rests on 2 of the 4 open answers." in report["notes"]
    ok(rate(api, ids[2], "Ann", content=9, final=True), 201)
    assert ok(api.get(f"/v1/tests/{report['id']}"))["cefr"] == {
        "level": "B1",
        "low": "B1",
        "high": "B1",
        "answers": 3,
    }
    ok(rate(api, ids[1], "Ann", overall=1, final=True), 201)
    assert ok(api.get(f"/v1/tests/{report['id']}"))["cefr"]["level"] == "A2"
