import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from random import Random

import pytest
from sqlalchemy import func, select, update

from speakscore.db.columns import now
from speakscore.responses.store import Store
from speakscore.responses.tables import responses
from speakscore.sittings.tables import sitting_turns, sittings
from speakscore.webhooks.tables import callback_events
from speakscore.workflow import retention
from tests.support.banks import BLANK, KINDS, READING, Taker, graded_pool, ok, put_items, refused
from tests.support.manual import examples
from tests.support.service import client_for
from tests.support.stored import add_bundle, failed, finish, scored, unscorable, wav

HOOK = "https://platform.example/reports"  # only queued: no test here runs the sender
ADAPTIVE = {"mode": "adaptive", "max_items": 4, "max_exposure": 1, "standard_error": None}
SIX = {"mode": "fixed", "items": [*(f"r{index:02}" for index in range(5)), {"id": "r05", "weight": 5}]}
THREE = {"mode": "fixed", "items": ["r00", "r01", "r02"]}
ONE = {"mode": "fixed", "items": ["r00"]}
NOISY = unscorable("technical", "too_noisy")


@pytest.fixture
def start(api, store):
    put_items(api, graded_pool(9))
    return lambda form, **fields: Taker.start(api, store, form, **fields)


def sent_reports(store: Store) -> list[dict]:
    with store.read() as conn:
        bodies = conn.scalars(select(callback_events.c.body).order_by(callback_events.c.revision))
        return [json.loads(body) for body in bodies]


def rows(store: Store, table) -> int:
    with store.read() as conn:
        return conn.scalar(select(func.count()).select_from(table))


def age(store: Store, **times) -> None:
    with store.write() as conn:
        conn.execute(update(sittings).values({name: now() - delta for name, delta in times.items()}))


def test_items_follow_the_answers_and_the_report_is_sent_once(start, store):
    strong, weak = start(ADAPTIVE, callback_url=HOOK, speaker="007", metadata={"seat": 4}), start(ADAPTIVE)
    high, low = strong.answer(*[scored(9)] * 4), weak.answer(*[unscorable()] * 4)
    assert high["turns"][-1]["item_id"] > "r05" > "r03" > low["turns"][-1]["item_id"]
    assert high["ability"]["value"] > 1 > -1 > low["ability"]["value"]
    assert (high["status"], high["stop_reason"], high["ability"]["calibrated"]) == (
        "finished",
        "length",
        True,
    )
    assert len({turn["item_id"] for turn in high["turns"]}) == 4
    assert strong.next()["question"] is None
    assert sent_reports(store) == [high]
    assert (high["type"], high["speaker"], high["metadata"]) == ("test.report", "007", {"seat": 4})


def test_precision_ends_a_test_early(start):
    report = start(ADAPTIVE | {"min_items": 2, "standard_error": 0.6}).answer(scored(7), scored(5))
    assert report["stop_reason"] == "precision"
    assert report["ability"]["standard_error"] <= 0.6


@pytest.mark.parametrize("fault", [NOISY, failed()], ids=["recording", "service"])
def test_a_technical_failure_offers_the_item_again_and_leaves_the_ability(start, fault):
    taker = start(ADAPTIVE)
    before = taker.answer(scored(9))["ability"]
    report = taker.answer(fault, fault, fault)
    assert report["ability"] == before
    assert len({turn["item_id"] for turn in report["turns"][1:]}) == 1

    report = taker.answer(*[scored(9)] * 3)
    assert len({turn["item_id"] for turn in report["turns"]}) == 5
    assert report["notes"][0] == "1 answer could not be scored for technical reasons, and did not count."
    assert report["provisional"] == (fault is NOISY)  # a candidate cannot make the service fail


@pytest.mark.parametrize(("form", "others"), [(ADAPTIVE, 4), (SIX, 5)], ids=["adaptive", "fixed"])
def test_muting_through_every_retry_costs_no_marks_and_skips_no_question_unseen(start, api, form, others):
    taker, muted = start(form | {"retries": 1}), unscorable("technical", "no_signal")
    assert not taker.answer(muted)["provisional"]
    report = taker.answer(muted, *[scored(8)] * others)
    assert (report["stop_reason"], report["needs_review"]) == ("length", True)
    assert [(reason["code"], reason["turns"]) for reason in report["provisional_reasons"]] == [
        ("technical", [2])
    ]
    assert report["total"]["value"] == 80 if form is SIX else report["ability"]["value"] > 0

    ok(api.post(f"/v1/tests/{taker.id}/link", json={}))
    report = taker.answer(scored(2))
    assert report["turns"][-1]["item_id"] == report["turns"][0]["item_id"]
    assert (report["stop_reason"], report["provisional"], report["revision"]) == ("length", False, 2)


def test_a_final_rating_settles_an_item_that_was_left_out(start, api, store, tmp_path):
    add_bundle(store, tmp_path, "live")
    answer = start(SIX | {"retries": 1}).answer(NOISY, NOISY, *[scored(8)] * 5)["turns"][1]["response_id"]
    api.post(f"/v1/responses/{answer}/ratings", json={"rater": "r1", "scores": {"overall": 3}, "final": True})
    [report] = ok(api.get("/v1/tests"))["items"]
    assert (report["total"]["value"], report["provisional"]) == (75, False)


@pytest.mark.parametrize(("form", "length"), [(ADAPTIVE, 4), (THREE, 3)], ids=["adaptive", "fixed"])
def test_a_test_that_faults_end_needs_review_and_a_new_link_reopens_it(start, api, store, form, length):
    taker = start(form | {"retries": 1}, callback_url=HOOK)
    for _ in range(2):
        report = taker.answer(*[NOISY] * 6)
        assert (report["stop_reason"], report["ability"], report["total"]) == ("technical", None, None)
        assert (report["needs_review"], report["provisional_reasons"][0]["code"]) == (True, "technical")
        assert ok(api.get("/v1/tests?provisional=true"))["items"] == [report]
        ok(api.post(f"/v1/tests/{taker.id}/link", json={}))

    report = taker.answer(*[scored(7)] * length)
    assert (report["stop_reason"], report["needs_review"], report["notes"]) == ("length", False, [])
    assert [sent["revision"] for sent in sent_reports(store)] == [1, 2, 3]
    ok(api.post(f"/v1/tests/{taker.id}/link", json={}))
    assert taker.report == report


def test_scoring_a_spoiled_answer_after_all_completes_the_test(start, api, store):
    taker = start(ONE | {"retries": 1, "pass_mark": 50})
    spoiled = taker.answer(failed(), failed())["turns"][-1]["response_id"]
    ok(api.post(f"/v1/responses/{spoiled}/requeue"), 202)
    finish(store, scored(8))
    report = taker.report
    assert (report["stop_reason"], report["needs_review"], report["decision"]["passed"]) == (
        "length",
        False,
        True,
    )


def test_a_fixed_form_goes_on_while_answers_are_scored_and_returns_to_a_spoiled_one(start, store):
    taker = start(THREE, callback_url=HOOK)
    assert ok(taker.send(taker.next()["turn"]), 202)["status"] == "ready"
    assert taker.next()["turn"] == 2
    finish(store, NOISY)
    assert (taker.next()["turn"], taker.next()["retry"]) == (2, None)
    assert ok(taker.send(2), 202)["retry"] == "too_noisy"
    # The fault may still be there, so a second try is waited for.
    assert ok(taker.send(taker.next()["turn"]), 202)["status"] == "scoring"
    finish(store, scored(6))
    finish(store, scored(6))
    assert ok(taker.send(taker.next()["turn"]), 202)["status"] == "scoring"
    assert sent_reports(store) == []
    finish(store, scored(9))
    [report] = sent_reports(store)
    assert [turn["item_id"] for turn in report["turns"]] == ["r00", "r01", "r00", "r02"]
    assert report["total"]["value"] == 70


@pytest.mark.parametrize("seed", range(4))
def test_a_fixed_form_ends_alike_whenever_its_scores_come(start, store, seed):
    random, taker = Random(seed), start(THREE | {"retries": 10})
    while (report := taker.report)["status"] != "finished":
        waiting = any(turn["state"] == "scoring" for turn in report["turns"])
        if waiting and (report["status"] == "scoring" or random.random() < 0.4):
            finish(store, random.choice([NOISY, scored(7)]))
        elif report["status"] == "answering":
            ok(taker.send(len(report["turns"])), 202)
        else:
            taker.next()
    assert sorted(turn["item_id"] for turn in report["turns"] if turn["state"] == "scored") == THREE["items"]
    assert (report["total"]["value"], report["revision"]) == (70, 1)


def test_a_retry_is_of_the_same_version_and_replaces_the_spoiled_answer(start, api, store):
    taker = start(ONE)
    spoiled = taker.answer(failed())["turns"][0]["response_id"]
    put_items(api, {"r00": READING | {"text": "A new text."}})
    step = taker.next()
    assert step["question"]["text"] == READING["text"]
    assert taker.answer(scored(8))["total"]["value"] == 80
    ok(api.post(f"/v1/responses/{spoiled}/requeue"), 202)
    finish(store, scored(1))
    assert (taker.report["total"]["value"], taker.report["revision"]) == (80, 1)


@pytest.mark.parametrize(
    ("answers", "total", "note"),
    [
        ([scored(4)] * 5 + [scored(8)], {"value": 60, "scored_share": 1}, None),
        ([scored(4)] * 5 + [unscorable()], {"value": 20, "scored_share": 1}, "lowest mark"),
        ([NOISY] + [scored(4)] * 5 + [scored(8)], {"value": 60, "scored_share": 1}, None),
        ([NOISY] * 3 + [scored(4)] * 4 + [scored(8)], {"value": 62.2, "scored_share": 0.9}, "the other 90%"),
        (
            [scored(4)] * 5 + [NOISY] * 3,
            None,
            "no total, because 50% of the test was scored and 80% is needed",
        ),
    ],
    ids=["scored", "no attempt", "retried", "left out", "withheld"],
)
def test_a_fixed_form_gives_a_weighted_total_and_says_what_became_of_it(start, store, answers, total, note):
    report = start(SIX, callback_url=HOOK).answer(*answers)
    given = report["total"] and {name: report["total"][name] for name in ("value", "scored_share")}
    assert (report["status"], given, report["ability"]) == ("finished", total, None)
    assert note in " ".join(report["notes"]) if note else report["notes"] == []
    assert sent_reports(store) == [report]


def test_a_final_rating_revises_the_report_and_an_equal_rescore_does_not(start, api, store, tmp_path):
    add_bundle(store, tmp_path, "live")
    answer = start(ONE, callback_url=HOOK).answer(scored(4, needs_review=True))["turns"][0]["response_id"]
    for assessment in (scored(4, needs_review=True), NOISY):
        ok(api.post(f"/v1/responses/{answer}/rescore"), 202)
        finish(store, assessment)
    api.post(f"/v1/responses/{answer}/ratings", json={"rater": "r1", "scores": {"overall": 9}, "final": True})
    sent = [
        (sent_report["revision"], sent_report["total"]["value"], sent_report["needs_review"])
        for sent_report in sent_reports(store)
    ]
    assert sent == [(1, 40, True), (2, 90, False)]


def test_a_test_survives_restarts_reloads_and_double_submits(any_store):
    api = client_for(any_store)
    put_items(api, graded_pool(4))
    taker = Taker.start(api, any_store, ADAPTIVE)
    with ThreadPoolExecutor(4) as pool:
        assert {step["question"]["turn"] for step in pool.map(lambda _: taker.next(), range(4))} == {1}
        assert {reply.status_code for reply in pool.map(lambda _: taker.send(1, wav()), range(4))} == {202}
        assert "has its answer already" in refused(taker.send(1), 409)
        assert "has not been shown" in refused(taker.send(2), 409)
        assert (taker.next()["status"], taker.report["turns"][0]["showings"]) == ("scoring", 4)
        finish(any_store)
        taker.next()
        replies = pool.map(lambda seed: taker.send(2, wav(seed)).status_code, range(4))
        assert sorted(replies) == [202, 409, 409, 409]

    with closing(Store.open(any_store.settings)) as restarted:
        finish(restarted)
        taker = Taker(client_for(restarted), restarted, taker.id, taker.link)
        assert taker.answer(scored(), scored())["status"] == "finished"
        ok(taker.send(1, wav()), 202)
    assert rows(any_store, responses) == len(list(any_store.blobs.folder.glob("audio/*/*/*"))) == 4


def test_no_item_is_shown_to_more_than_its_share_even_at_once(any_store):
    api = client_for(any_store)
    put_items(api, graded_pool(5))
    form = {"mode": "adaptive", "max_items": 1}
    takers = [Taker.start(api, any_store, form) for _ in range(12)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(Taker.next, takers))
    assert max(Counter(taker.report["turns"][0]["item_id"] for taker in takers).values()) == 3


def test_kinds_are_balanced_and_retired_items_are_not_drawn(start, api):
    put_items(api, {"blank": BLANK, "gone": BLANK, "open": KINDS["open"]})
    taker = start(ADAPTIVE | {"balance": {"reading": 1, "blank_filling": 1}})
    ok(api.post("/v1/items/gone/retire"), 204)
    given = [turn["item_id"] for turn in taker.answer(*[scored()] * 4)["turns"]]
    assert "blank" in given[:2]
    assert not {"gone", "open"} & set(given)


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"mode": "adaptive", "max_items": 4, "max_exposure": 0.25}, "set it to 0.45 or more"),
        ({"mode": "adaptive", "max_items": 10}, "The pool has 9 items"),
        ({"mode": "adaptive", "min_items": 10}, "The pool has 9 items"),
        ({"mode": "adaptive", "language": "ja"}, "The pool has 0 items"),
        (ADAPTIVE | {"balance": {"open_answer": 1}}, "has no such item"),
        (ADAPTIVE | {"min_items": 5}, "above max_items"),
        ({"mode": "fixed", "items": ["r00", "absent"]}, "cannot use the item 'absent'"),
    ],
)
def test_a_form_that_cannot_work_is_refused(start, api, form, cause):
    assert cause in refused(api.put("/v1/forms/form", json=form))


@pytest.mark.parametrize(("size", "length"), [(3, 3), (12, 10)])
def test_the_defaults_fit_a_small_bank(api, store, size, length):
    put_items(api, graded_pool(size))
    taker = Taker.start(api, store, {"mode": "adaptive", "standard_error": None})
    assert taker.answer(*[scored()] * length)["stop_reason"] == "length"


def test_the_manuals_adaptive_form_adapts(api, store):
    ok(api.post("/v1/items", files={"file": ("bank.yaml", examples("tests.md", "yaml")[0].encode())}))
    abilities = []
    for answer in (scored(9, said="Tuesday"), unscorable()):
        invitation = ok(api.post("/v1/tests", json={"form": "short"}), 201)
        taker = Taker(api, store, invitation["id"], invitation["link"])
        while (report := taker.answer(answer))["status"] != "finished":
            pass
        assert 4 <= len(report["turns"]) <= 6
        abilities.append(report["ability"]["value"])
    assert abilities[0] > abilities[1] + 1


def test_a_small_pool_is_shown_as_evenly_as_it_allows(start):
    takers = [start({"mode": "adaptive", "max_items": 3}) for _ in range(6)]
    turns = [turn for taker in takers for turn in taker.answer(*[scored()] * 3)["turns"]]
    assert max(Counter(turn["item_id"] for turn in turns).values()) <= 3


def test_a_test_keeps_its_form_and_a_bad_start_is_refused(start, api):
    taker = start(ONE)
    assert ok(api.put("/v1/forms/form", json=SIX))["version"] == 2
    assert taker.answer(scored())["status"] == "finished"
    refused(api.post("/v1/tests", json={"form": "absent"}), 404)
    refused(api.post("/v1/tests", json={"form": "form", "callback_url": "ftp://platform.example"}))
    ok(api.post("/v1/items/r03/retire"), 204)
    assert "'r03'" in refused(api.post("/v1/tests", json={"form": "form"}))


def test_an_expired_test_is_reported_after_its_last_answer_and_a_new_link_resumes_it(start, api, store):
    taker = start(SIX, callback_url=HOOK)
    ok(taker.send(taker.next()["turn"]), 202)
    age(store, expires_at=timedelta(seconds=1))
    assert ok(api.post("/take/api/next", headers=taker.token), 401)["code"] == "link_expired"
    retention.apply_retention(store)
    assert (taker.next()["question"], taker.report["stop_reason"]) == (None, None)
    finish(store, scored(7))
    retention.apply_retention(store)
    [report] = sent_reports(store)
    assert (report["status"], report["total"], report["turns"][0]["credit"]) == ("expired", None, 0.7)

    old_token, taker.link = taker.token, ok(api.post(f"/v1/tests/{taker.id}/link", json={}))["link"]
    refused(api.get("/take/api/step", headers=old_token), 401)
    assert ok(api.get("/take/api/step", headers=taker.token))["done"] == 1
    assert taker.answer(*[scored(7)] * 5) == sent_reports(store)[1]


def test_erasing_a_test_takes_its_answers_and_callbacks(any_store):
    api = client_for(any_store)
    put_items(api, {"r00": READING})
    taker = Taker.start(api, any_store, ONE, callback_url=HOOK)
    taker.answer(NOISY, scored())
    ok(api.delete(f"/v1/tests/{taker.id}"), 204)
    assert [rows(any_store, table) for table in (sittings, sitting_turns, responses, callback_events)] == [
        0
    ] * 4
    assert not list(any_store.blobs.folder.glob("audio/*/*/*"))


def test_erasing_an_unscored_answer_opens_its_turn_again(start, api):
    taker = start(ONE)
    ok(taker.send(taker.next()["turn"]), 202)
    ok(api.delete(f"/v1/responses/{taker.report['turns'][0]['response_id']}"), 204)
    assert [turn["state"] for turn in taker.answer(scored())["turns"]] == ["scored"]


def test_retention_erases_old_tests_that_have_ended(start, api, store):
    start(ONE, callback_url=HOOK).answer(scored())
    under_way = start(ONE)
    age(store, created_at=timedelta(days=8))
    recent = start(ONE)
    recent.answer(scored())
    store.settings.retention_days = 7
    retention.apply_retention(store)
    first = ok(api.get("/v1/tests?limit=1"))
    rest = ok(api.get("/v1/tests", params={"cursor": first["next_cursor"]}))
    assert [report["id"] for report in first["items"] + rest["items"]] == [recent.id, under_way.id]
    assert sent_reports(store) == []


def test_a_recording_far_past_its_time_goes_to_review(start, api):
    report = start(ONE).answer(scored(audio={"duration_s": 60}))
    result = ok(api.get(f"/v1/responses/{report['turns'][0]['response_id']}"))
    assert report["needs_review"]
    assert [flag["code"] for flag in result["flags"]] == ["over_time"]


@pytest.mark.parametrize(
    ("item", "said", "total"),
    [
        (BLANK, "Saturday", 100),
        (BLANK, "Monday", 0),
        (
            {"kind": "sentence_generation", "prompt": "Make a sentence.", "required_words": ["rain"]},
            "I like tea",
            0,
        ),
    ],
)
def test_a_mark_by_rule_counts_in_the_total_whatever_the_answers_scores(api, store, item, said, total):
    put_items(api, {"one": item})
    answer = scored(8, said=said)
    answer.scores["delivery"] = answer.scores["overall"]
    taker = Taker.start(api, store, {"mode": "fixed", "items": ["one"]})
    taker.answer(answer)
    assert [taker.report["total"][bound] for bound in ("value", "low", "high")] == [total] * 3


def test_an_answer_too_short_for_its_trait_counts_as_scored_with_no_credit(api, store):
    item = {"kind": "open_answer", "prompt": "Describe your town.", "trait": "grammar", "cuts": [4, 6]}
    put_items(api, {"one": item})
    answer = scored(2)
    answer.scores["delivery"] = answer.scores["overall"]
    taker = Taker.start(api, store, {"mode": "fixed", "items": ["one"]})
    taker.answer(answer)
    report = taker.report
    assert (report["turns"][0]["state"], report["total"]["value"], report["notes"]) == ("scored", 0, [])
