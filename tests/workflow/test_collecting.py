import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from speakscore.responses.submission import Submission
from speakscore.result import Score
from speakscore.webhooks.tables import callback_events
from speakscore.workflow import streaming
from tests.support.banks import OPEN, READING, Taker, graded_pool, ok, put_items, refused
from tests.support.raters import flagged_answer, rate, with_traits
from tests.support.service import client_for, new_tenant
from tests.support.stored import add_bundle, every_table, finish, scored, submit, unscorable, wav

HOOK = "https://platform.example/reports"  # only queued: no test here runs the sender
FORM = {"mode": "fixed", "items": ["read", {"id": "talk", "weight": 3}], "pass_mark": 50}


def answer(store, assessment, **fields) -> str:
    submit(store, **{"speaker": "c-17"} | fields)
    return finish(store, assessment)


def collect(api, responses, **fields):
    return api.post("/v1/tests/collect", json={"responses": responses} | fields)


@pytest.fixture
def bank(api):
    put_items(api, {"read": READING, "talk": OPEN, "other": READING})
    ok(api.put("/v1/forms/form", json=FORM))


def test_answers_to_no_item_are_totalled_with_traits_intervals_and_a_band(api, store):
    ids = [
        answer(store, with_traits(scored(8), fluency=9), item_id="part 1", group="es"),
        answer(store, with_traits(scored(6), fluency=5), item_id="part 1"),
        answer(store, unscorable()),
    ]
    report = ok(collect(api, ids[::-1], weights={ids[0]: 2}, bands={"high": 80, "low": 0, "mid": 40}), 201)
    # Margins of 5 and 2.5 points, with errors that correlate at .5
    assert report["total"] == {"value": 55, "low": 48.4, "high": 61.6, "scored_share": 1}
    assert (report["traits"]["fluency"]["value"], report["traits"]["fluency"]["answers"]) == (7.67, 2)
    assert (report["decision"]["band"], report["decision"]["passed"], report["provisional"]) == (
        "mid",
        None,
        False,
    )
    assert (report["status"], report["form"], report["speaker"], report["group"]) == (
        "finished",
        None,
        "c-17",
        "es",
    )
    assert [(turn["item_id"], turn["credit"]) for turn in report["turns"]] == [
        ("part 1", 0.8),
        ("part 1", 0.6),
        (None, 0),
    ]
    assert [(part["name"], part["share"]) for part in report["rates"]] == [("delivery", 1)]
    assert ok(api.post(f"/v1/tests/{report['id']}/next"))["question"] is None


def test_a_model_without_overall_counts_the_mean_of_its_traits(api, store):
    scores = {
        name: Score(value=v, low=v, high=v, scale=(1, 5)) for name, v in (("content", 5), ("grammar", 3))
    }
    one = answer(store, scored().model_copy(update={"scores": scores}))
    assert ok(collect(api, [one]), 201)["total"]["value"] == 75


def test_a_form_gives_the_same_report_as_if_it_had_been_taken(api, store, bank):
    marks = (scored(4), scored(8))
    taken = Taker.start(api, store, FORM).answer(*marks)
    talk, read = answer(store, marks[1], item_id="talk"), answer(store, marks[0], item_id="read")
    report = ok(collect(api, [talk, read], form="form"), 201)
    for name in ("total", "traits", "decision", "rates", "notes"):
        assert report[name] == taken[name]
    assert (report["total"]["value"], report["decision"]["passed"]) == (70, True)


def test_a_missing_item_gives_no_total_and_an_adaptive_form_gives_an_ability(api, store, bank):
    report = ok(collect(api, [answer(store, scored(9), item_id="talk")], form="form"), 201)
    assert (report["total"], report["decision"]) == (None, None)
    assert report["notes"] == ["There is no total, because not every question was answered."]
    put_items(api, graded_pool(4))
    ok(api.put("/v1/forms/pool", json={"mode": "adaptive", "max_items": 1, "pass_mark": -2}))
    ids = [answer(store, scored(9), item_id=item_id) for item_id in graded_pool(4)]
    report = ok(collect(api, ids, form="pool"), 201)
    assert report["ability"]["low"] > 0 and report["decision"]["passed"]


def test_answers_still_being_scored_give_one_report_when_the_last_ends(any_store):
    api = client_for(any_store)
    ids = [submit(any_store) for _ in range(4)]
    finish(any_store, scored(2))
    with ThreadPoolExecutor(6) as pool:
        sent = [pool.submit(collect, api, order, callback_url=HOOK) for order in (ids, ids[::-1], ids)]
        list(pool.map(lambda _: finish(any_store, scored(6)), range(2)))
        (test_id,) = {ok(reply.result(), 201)["id"] for reply in sent}
    assert ok(api.get(f"/v1/tests/{test_id}"))["status"] == "scoring"
    threading.Timer(0.1, finish, (any_store, scored(10))).start()
    report = ok(api.get(f"/v1/tests/{test_id}?wait=60"))
    assert (report["total"]["value"], report["revision"]) == (60, 1)
    with any_store.read() as conn:
        assert [json.loads(body) for body in conn.scalars(select(callback_events.c.body))] == [report]


def test_an_answer_that_is_still_being_streamed_is_waited_for(api, store):
    writer = streaming.begin(store, Submission("default", b""))
    report = ok(collect(api, [answer(store, scored(8)), writer.response_id]), 201)
    assert (report["status"], report["revision"]) == ("scoring", 0)
    streaming.end(store, writer, wav())
    finish(store, scored(4))
    report = ok(api.get(f"/v1/tests/{report['id']}"))
    assert (report["total"]["value"], report["revision"]) == (60, 1)


def test_an_unusable_recording_makes_the_report_provisional(api, store):
    ids = [answer(store, scored(8)), answer(store, unscorable("technical", "no_signal"))]
    report = ok(collect(api, ids, weights={ids[0]: 9}), 201)
    assert (report["total"]["value"], report["provisional_reasons"][0]["code"]) == (80, "left_out")
    ok(api.post(f"/v1/tests/{report['id']}/link", json={}))
    assert ok(api.get(f"/v1/tests/{report['id']}"))["status"] == "finished"


def test_what_would_give_a_wrong_total_is_refused(api, store, bank):
    read, again, other = (answer(store, scored(), item_id=item_id) for item_id in ("read", "read", "other"))
    for reply, cause in (
        (collect(api, [read, read]), "listed twice"),
        (collect(api, [read, again]), "Two of the answers"),
        (collect(api, [read, answer(store, scored(), speaker="c-18")]), "one candidate's"),
        (collect(api, [read], speaker="c-18"), "one candidate's"),
        (collect(api, [read, other], form="form"), "not for an item of the form"),
        (collect(api, [read], form="form", pass_mark=10), "its own weights"),
        (collect(api, [read], weights={other: 2}), "not among"),
        (collect(api, [read], pass_mark=0.6), "write 60"),
        (collect(api, [read], pass_mark=600), "off the result's scale"),
    ):
        assert cause in refused(reply)
    refused(
        api.post("/v1/tests/collect", json={"responses": [read]}, headers=new_tenant(store, "other")), 404
    )
    assert ok(api.get("/v1/tests"))["items"] == []

    test_id = ok(collect(api, [read, other]), 201)["id"]
    for changed in (collect(api, [read]), collect(api, [read, other], pass_mark=5)):
        assert test_id in refused(changed, 409)
    ok(api.delete(f"/v1/tests/{test_id}?keep_answers=true"), 204)
    assert ok(collect(api, [read]), 201)["total"]["value"] == 70


def test_borderline_results_go_to_review_nearest_first_and_leave_once_decided(any_store, tmp_path):
    store, api = any_store, client_for(any_store)
    add_bundle(store, tmp_path, "live")
    flagged = flagged_answer(store)
    answers = {mark: [answer(store, scored(mark)) for _ in "12"] for mark in (9, 6.6, 5.9, 5.6)}
    reports = {mark: ok(collect(api, ids, pass_mark=60), 201) for mark, ids in answers.items()}
    assert [report["provisional"] for report in reports.values()] == [False, True, True, True]
    assert reports[5.9]["provisional_reasons"] == [
        {"code": "borderline", "detail": "The interval crosses the cut score of 60.", "turns": [1, 2]}
    ]

    def queue() -> list[str]:
        pages = [ok(api.get("/v1/review?limit=3"))]
        while cursor := pages[-1]["next_cursor"]:
            pages.append(ok(api.get("/v1/review", params={"limit": 3, "cursor": cursor})))
        return [entry["id"] for page in pages for entry in page["items"] if entry["why"] != "audit"]

    assert queue() == [*answers[5.9], *answers[5.6], *answers[6.6], flagged]
    assert ok(api.post("/v1/review/next?rater=Ann&why=borderline"))["id"] == answers[5.9][0]
    ok(rate(api, answers[5.9][0], "Ann", overall=8, final=True), 201)
    ok(rate(api, answers[5.6][0], "Ann", overall=6, final=True), 201)
    assert queue() == [answers[5.6][1], *answers[6.6], flagged]
    decided = ok(api.get(f"/v1/tests/{reports[5.9]['id']}"))
    assert (decided["decision"]["passed"], decided["provisional"], decided["revision"]) == (True, False, 2)
    assert len(ok(api.get("/v1/tests?provisional=true"))["items"]) == 2

    quiet = ok(collect(api, [answer(store, scored(6))], pass_mark=60, review_borderline=False), 201)
    assert (quiet["decision"]["borderline"], quiet["decision"]["passed"], quiet["provisional"]) == (
        True,
        True,
        False,
    )


def test_erasing_a_speaker_leaves_no_trace_of_them_and_touches_nobody_else(any_store):
    store, api, person = any_store, client_for(any_store), "class 4/Éva"
    put_items(api, {"read": READING})
    form = {"mode": "fixed", "items": ["read"], "pass_mark": 70}
    Taker.start(api, store, form, speaker=person, callback_url=HOOK).answer(scored())
    waiting = Taker.start(api, store, form, speaker=person)
    ok(collect(api, [flagged_answer(store, speaker=person), answer(store, scored(), speaker=None)]), 201)
    ok(api.post("/v1/review/next?rater=Ann"))
    kept = answer(store, scored(), speaker="class 4/éva 2")
    submit(store, speaker=person, callback_url=HOOK)

    def found(search: str) -> list[tuple]:
        return [
            tuple(entry.values()) for entry in ok(api.get("/v1/speakers", params={"search": search}))["items"]
        ]

    assert found(" 4/ÉVA ") == [(person, 3, 3), ("class 4/éva 2", 1, 0)]
    assert found("4.É") == found("%") == []
    refused(api.delete(f"/v1/speakers/{person}", headers=new_tenant(store, "other")), 404)
    ok(api.delete(f"/v1/speakers/{person}"), 204)
    with store.read() as conn:
        left = [
            name
            for name, table in every_table().tables.items()
            if "Éva" in str(conn.execute(select(table)).all())
        ]
    assert left == []
    assert [result["id"] for result in ok(api.get("/v1/responses"))["items"]] == [kept]
    assert len(list(store.blobs.folder.glob("audio/*/*/*"))) == 1
    refused(api.get("/take/api/step", headers=waiting.token), 401)


def test_answers_are_listed_by_flag_date_group_and_part_of_the_speaker(any_store):
    api = client_for(any_store)
    first = flagged_answer(any_store, speaker="Cand-17")
    second = answer(any_store, scored(), speaker="cand-18", group="es")
    assert ok(api.get("/v1/flags")) == ["off_topic"]
    between = ok(api.get(f"/v1/responses/{second}"))["created_at"]
    for query, expected in (
        ({"speaker_contains": "CAND-1 "}, [second, first]),
        ({"speaker_contains": "d-17"}, [first]),
        ({"flag": "off_topic"}, [first]),
        ({"flag": "off"}, []),
        ({"group": "es"}, [second]),
        ({"created_since": between}, [second]),
        ({"created_before": between}, [first]),
    ):
        assert [result["id"] for result in ok(api.get("/v1/responses", params=query))["items"]] == expected, (
            query
        )


def test_a_bank_file_gives_a_form_its_cut_scores(api, bank):
    text = "forms:\n- id: entry\n  mode: fixed\n  items: [read]\n  pass_mark: 60\n  bands: {A2: 40, 1: 0.5}\n"
    ok(api.post("/v1/items", files={"file": ("bank.yaml", text.encode())}))
    form = ok(api.get("/v1/forms/entry"))["form"]
    assert (form["pass_mark"], form["bands"]) == (60, {"A2": 40, "1": 0.5})
