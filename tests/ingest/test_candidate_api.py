from datetime import timedelta

import pytest
from sqlalchemy import update

from speakscore.audio.decoding import decode
from speakscore.db.columns import now
from speakscore.errors import Unavailable
from speakscore.runtime import demonstration
from speakscore.sittings import steps
from speakscore.sittings.tables import sitting_turns
from speakscore.tenants import keys
from speakscore.workflow import retention
from tests.support.banks import CHOICE, KINDS, OPEN, READING, Taker, ok, put_items, refused
from tests.support.service import client_for
from tests.support.stored import finish, scored, wav


def test_no_key_and_no_single_mark_reaches_the_candidate(api, store):
    put_items(api, KINDS | {"open": OPEN | {"topic": "Hobbies"}})
    taker, seen = (
        Taker.start(api, store, {"mode": "fixed", "items": list(KINDS)}, metadata={"fee": "unpaid"}),
        "",
    )
    for turn in range(1, 6):
        seen += api.post("/take/api/next", headers=taker.token).text
        seen += taker.upload(turn, wav(turn)).text
        finish(store, scored(said="Saturday", choice=0))
        seen += api.get("/take/api/step", headers=taker.token).text
    assert '"total":{"value":68.0' in seen
    assert seen.count(CHOICE["correct"]) == 1
    for hidden in ("Saturday", "got wet", "football", "Hobbies", "unpaid", "correct", "category", "credit"):
        assert hidden not in seen


def test_the_order_of_options_does_not_follow_the_bank_and_a_reload_keeps_it(api, store):
    put_items(api, {"choice": CHOICE})
    taker = Taker.start(api, store, {"mode": "fixed", "items": ["choice"]})
    shown = taker.next()["question"]["options"]
    with store.write() as conn:
        conn.execute(update(sitting_turns).values(shown_at=now() - timedelta(seconds=60)))
    again = taker.next()["question"]
    assert (again["options"], again["preparation_s"]) == (shown, 0)

    put_items(api, {"choice": CHOICE | {"options": CHOICE["options"][::-1]}})
    with store.write() as conn:
        conn.execute(update(sitting_turns).values(item_version=2))
    assert taker.next()["question"]["options"] == shown


def test_a_token_is_good_for_its_own_test_and_present_media_only(api, store):
    picture = ok(
        api.post("/v1/media", files={"file": (demonstration.BANK.parent / "travel.png").read_bytes()}), 201
    )
    put_items(api, {"read": READING, "chart": OPEN | {"picture": picture["id"]}})
    mine, other = (Taker.start(api, store, {"mode": "fixed", "items": ["read", "chart"]}) for _ in range(2))
    for path in ("/v1/items", f"/v1/tests/{mine.id}", "/v1/responses"):
        refused(api.get(path, headers=mine.token), 401)
    for headers in ({}, {"Authorization": ""}, {"Authorization": mine.token["Authorization"][:-1]}):
        refused(api.post("/take/api/answers/1/audio?recorder=a&offset=0&state=ended", headers=headers), 401)

    ok(api.post("/take/api/next", headers=mine.token))
    refused(api.get(f"/take/api/media/{picture['id']}", headers=mine.token), 404)
    assert "has not been shown" in refused(mine.upload(2, wav()), 409)
    mine.answer(scored())
    mine.next()
    assert (
        api.get(f"/take/api/media/{picture['id']}", headers=mine.token).headers["content-type"] == "image/png"
    )
    assert other.report["turns"] == []


def test_a_form_can_keep_its_report_from_the_candidate(api, store):
    put_items(api, {"read": READING})
    taker = Taker.start(api, store, {"mode": "fixed", "items": ["read"], "show_report": False})
    assert taker.answer(scored())["total"]
    step = ok(api.get("/take/api/step", headers=taker.token))
    assert (step["status"], step["summary"]) == ("finished", None)


def test_the_demonstration_has_a_tenant_of_its_own_without_a_key(api, store, monkeypatch):
    monkeypatch.setenv("SPEAKSCORE_PUBLIC_URL", "https://exams.example/speech/")
    links = {demonstration.link(store, "http://127.0.0.1:8000", form) for form in ("adaptive", "fixed")}
    for link in links:
        address, _, token = link.partition("#")
        assert address == "https://exams.example/speech/take"
        assert ok(api.post("/take/api/next", headers={"Authorization": f"Bearer {token}"}))["question"]
    assert ok(api.get("/v1/items"))["items"] == []
    with store.read() as conn:
        assert keys.listing(conn, demonstration.TENANT) == []


def asked(api, store, *items: str) -> Taker:
    """A test whose first question has been fetched."""
    put_items(api, dict.fromkeys(items, READING))
    taker = Taker.start(api, store, {"mode": "fixed", "items": list(items)})
    ok(api.post("/take/api/next", headers=taker.token))
    return taker


def clock(taker: Taker) -> tuple[str, int, bool]:
    """The phase, the whole hundreds of seconds that have gone, and whether it runs."""
    reading = taker.step()["clock"]
    return reading["phase"], int(reading["elapsed_s"] // 100), reading["running"]


def test_the_preparation_runs_only_while_the_page_shows_the_question(api, store):
    taker = asked(api, store, "one")
    with store.write() as conn:
        conn.execute(update(sitting_turns).values(shown_at=now() - timedelta(seconds=600)))
    again = ok(api.post("/take/api/next", headers=taker.token))  # the first reply was lost
    assert (again["question"]["preparation_s"], again["clock"]["elapsed_s"]) == (15, 0)
    for running, hundreds in ((True, 1), (True, 2), (False, 2), (True, 3)):
        ok(api.put("/take/api/clock/1", params={"running": running}, headers=taker.token))
        taker.pass_time(100)
        assert clock(taker) == ("preparation", hundreds, running)
    ok(taker.upload(1, wav(), "running", age_s=100))
    assert clock(taker) == ("answer", 1, True)


@pytest.mark.parametrize(
    ("waited_s", "sound_s", "age_s", "flags"),
    [(35, 0, 0, []), (60, 0, 0, ["late_start"]), (60, 30, 0, []), (600, 0, 590, [])],
    ids=["a short fault", "a long break", "the question's sound", "audio that arrives late"],
)
def test_time_gained_before_an_answer_goes_to_review(api, store, waited_s, sound_s, age_s, flags):
    sound = ok(api.post("/v1/media", files={"file": wav(seconds=sound_s)}), 201)["id"] if sound_s else None
    put_items(api, {"one": READING | {"audio": sound}})
    taker = Taker.start(api, store, {"mode": "fixed", "items": ["one"]})
    ok(api.post("/take/api/next", headers=taker.token))
    with store.write() as conn:
        conn.execute(update(sitting_turns).values(shown_at=now() - timedelta(seconds=waited_s)))
    ok(taker.upload(1, wav(), age_s=age_s))
    finish(store, scored(8))
    assert (taker.report["turns"][0]["flags"], taker.report["needs_review"]) == (flags, bool(flags))
    assert taker.report["total"]["value"] == 80


def test_one_recorder_at_a_time_adds_to_an_answer_and_the_others_are_told(any_store):
    taker, first = asked(client_for(any_store), any_store, "one"), wav(1, seconds=1)
    for offset, end in ((0, 9000), (0, 9000), (5000, 20_000)):
        ok(taker.upload(1, first[offset:end], "running", offset=offset))
    assert "20000 bytes are stored" in refused(taker.upload(1, b"gap", "running", offset=30_000), 409)
    assert taker.step()["recording_elsewhere"]
    assert ok(taker.upload(1, wav(2), recorder="two"), 409)["code"] == "other_tab"
    refused(taker.send(1), 409)

    ok(taker.upload(1, first[20_000:], "interrupted", offset=20_000))
    assert not taker.step()["recording_elsewhere"]
    for _ in range(2):
        assert ok(taker.upload(1, wav(2, seconds=2), recorder="two"))["ended"]
    for late in ("one", "three"):
        assert ok(taker.upload(1, wav(3), recorder=late), 409)["code"] == "other_tab"
    assert len(decode(taker.recording(1))) / 16_000 == pytest.approx(3, abs=0.6)
    assert taker.step()["interrupted"]


def test_a_new_recorder_whose_first_request_fails_is_not_taken_for_another_tab(any_store, monkeypatch):
    def down(*_, **__):
        raise Unavailable("The database cannot be used.")

    taker = asked(client_for(any_store), any_store, "one")
    ok(taker.upload(1, wav(1), "interrupted"))
    with monkeypatch.context() as patch:
        patch.setattr(steps, "change_turn", down)
        refused(taker.upload(1, wav(2), recorder="two"), 503)
    assert ok(taker.upload(1, wav(2), recorder="two"))["ended"]
    assert len(decode(taker.recording(1))) == 2 * len(decode(wav()))


def test_a_new_recorder_gets_no_time_that_has_gone(api, store):
    taker = asked(api, store, "one")
    ok(taker.upload(1, wav(seconds=1), "interrupted"))
    taker.pass_time(40)
    assert "was up" in refused(taker.upload(1, wav(), recorder="two"), 409)
    assert ok(api.post("/take/api/answers/1/close", headers=taker.token))["status"] == "scoring"
    finish(store)
    assert (taker.report["turns"][0]["flags"], taker.report["needs_review"]) == (["interrupted"], True)


def test_an_answer_that_was_begun_in_time_outlasts_its_link(api, store):
    late, begun = asked(api, store, "one", "two"), asked(api, store, "one", "two")
    ok(begun.upload(1, wav()[:100], "running"))
    for taker in (late, begun):
        taker.expire()
    retention.apply_retention(store)
    assert ok(late.upload(1, wav()), 401)["code"] == "link_expired"
    for _ in range(2):
        ok(begun.upload(1, wav()))
    refused(api.post("/take/api/next", headers=begun.token), 401)
    finish(store, scored(7))
    retention.apply_retention(store)
    assert (begun.report["status"], begun.report["turns"][0]["credit"]) == ("expired", 0.7)


def test_an_expired_link_tells_that_its_test_is_finished_but_not_the_result(api, store):
    taker = asked(api, store, "one")
    taker.answer(scored())
    taker.expire()
    assert [taker.step()[name] for name in ("status", "link_expired", "summary")] == ["finished", True, None]
    refused(api.get("/take/api/report", headers=taker.token), 401)


def test_an_erased_answer_is_not_sent_again(api, store):
    taker = asked(api, store, "one")
    ok(taker.upload(1, wav(), "running"))
    ok(api.delete(f"/v1/responses/{taker.report['turns'][0]['response_id']}"), 204)
    assert "erased" in refused(taker.upload(1, wav()), 404)
    ok(taker.upload(1, wav(), recorder="two"))


@pytest.mark.parametrize(
    ("path", "location"),
    [
        ("/take/To-k_3n", "../take#To-k_3n"),
        ("/take/To-k_3n/", "../../take#To-k_3n"),
        ("/take/To-k_3n.", "../take#To-k_3n"),
        ("/take%23To-k_3n", "take#To-k_3n"),
        ("/take/", "../take"),
    ],
)
def test_a_mangled_link_leads_to_the_page(api, path, location):
    assert api.get(path, follow_redirects=False).headers["location"] == location
