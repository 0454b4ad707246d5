from datetime import timedelta

from sqlalchemy import update

from speakscore.db.columns import now
from speakscore.runtime import demonstration
from speakscore.sittings.tables import sitting_turns
from speakscore.tenants import keys
from tests.support.banks import CHOICE, KINDS, OPEN, READING, Taker, ok, put_items, refused
from tests.support.stored import finish, scored, wav


def test_no_key_and_no_single_mark_reaches_the_candidate(api, store):
    put_items(api, KINDS | {"open": OPEN | {"topic": "Hobbies"}})
    taker, seen = (
        Taker.start(api, store, {"mode": "fixed", "items": list(KINDS)}, metadata={"fee": "unpaid"}),
        "",
    )
    for turn in range(1, 6):
        seen += api.post("/take/api/next", headers=taker.token).text
        seen += api.post(f"/take/api/answers/{turn}", headers=taker.token, files={"audio": wav(turn)}).text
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
        refused(api.post("/take/api/answers/1", headers=headers, files={"audio": wav()}), 401)

    ok(api.post("/take/api/next", headers=mine.token))
    refused(api.get(f"/take/api/media/{picture['id']}", headers=mine.token), 404)
    refused(api.post("/take/api/answers/1", headers=mine.token, files={"audio": b"not audio"}))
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
