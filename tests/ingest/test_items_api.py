import pytest

from speakscore.responses import queries as responses
from speakscore.runtime.demonstration import BANK
from tests.support.banks import BLANK, CHOICE, OPEN, READING, ok, put_items, refused
from tests.support.service import client_for, new_tenant
from tests.support.stored import add_bundle, finish, scored, unscorable, wav

PICTURE = (BANK.parent / "travel.png").read_bytes()


def submit(api, item_id: str, **fields):
    return api.post("/v1/responses", data={"item_id": item_id} | fields, files={"audio": wav()})


def result(api, response_id: str) -> dict:
    return ok(api.get(f"/v1/responses/{response_id}"))


def test_an_answer_keeps_the_meaning_of_the_version_that_it_was_given_for(any_store):
    api = client_for(any_store)
    assert [ok(api.put("/v1/items/day", json=BLANK))["version"] for _ in range(2)] == [1, 1]
    first = ok(submit(api, "day"), 202)["id"]
    assert ok(api.put("/v1/items/day", json=BLANK | {"accepted": ["Sunday"]}))["version"] == 2
    second, pinned = (ok(submit(api, item_id), 202)["id"] for item_id in ("day", "day@1"))
    for _ in range(3):
        finish(any_store, scored(said="Saturday."))
    ok(api.post(f"/v1/responses/{first}/rescore"), 202)
    finish(any_store, scored(said="Saturday."))

    marks = [result(api, answer) for answer in (first, second, pinned)]
    assert [
        (answer["item_id"], answer["item"]["version"], answer["item"]["correct"]) for answer in marks
    ] == [
        ("day", 1, True),
        ("day", 2, False),
        ("day", 1, True),
    ]
    assert ok(api.get("/v1/items/day?version=1"))["accepted"] == ["Saturday"]
    assert "no version 9" in refused(submit(api, "day@9"))


def test_the_task_comes_from_the_item_and_an_unknown_id_is_a_label(api, store):
    put_items(api, {"open": OPEN, "read": READING})
    ids = [ok(submit(api, item_id), 202)["id"] for item_id in ("open", "read", "mine@2")]
    with store.read() as conn:
        spoken, read, other = (responses.get(conn, "default", response_id) for response_id in ids)
    assert (spoken.task.prompt, list(spoken.task.keywords)) == (OPEN["prompt"], OPEN["keywords"])
    assert (read.task.text, other.item_id) == (READING["text"], "mine@2")
    for _ in ids:
        finish(store)
    assert result(api, ids[2])["item"] is None
    assert "gives the text" in refused(submit(api, "read", text="Something else."))
    ok(submit(api, "read", text=READING["text"]), 202)


def test_the_request_then_the_item_then_its_kind_name_the_model(api, store, tmp_path):
    for name in ("asked", "of-item", "of-kind"):
        add_bundle(store, tmp_path, name=name, traits={"overall": (0, 10), "content": (0, 4)})
    add_bundle(store, tmp_path, "live", name="live")
    graded_by_content = OPEN | {"trait": "content", "cuts": [1.5, 3]}
    assert "gives no trait 'content'" in refused(api.put("/v1/items/plain", json=graded_by_content))
    ok(api.put("/v1/item-models/en", json={"open_answer": "of-kind"}))
    put_items(api, {"plain": graded_by_content, "own": OPEN | {"model": "of-item"}, "read": READING})

    replies = [
        submit(api, "own", model="asked"),
        submit(api, "own"),
        submit(api, "plain"),
        submit(api, "read"),
    ]
    assert [ok(reply, 202)["model"]["name"] for reply in replies] == ["asked", "of-item", "of-kind", "live"]
    assert "'plain' could not be marked" in refused(api.put("/v1/item-models/en", json={}))
    assert ok(api.get("/v1/item-models/en")) == {"open_answer": "of-kind"}


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (READING | {"cuts": [50, 70]}, "The cut 50 must lie"),
        (READING | {"model": "absent"}, "no model 'absent'"),
        (READING | {"language": "xx"}, "not supported"),
        (READING | {"picture": "0" * 64}, "is not stored"),
        (BLANK | {"accepted": ["?"]}, "no word that can be said"),
        (CHOICE | {"options": ["It is there.", "it is their"], "correct": "It is there."}, "sound the same"),
    ],
)
def test_an_item_that_could_not_be_marked_is_refused(api, store, tmp_path, item, cause):
    add_bundle(store, tmp_path, "live")
    assert cause in refused(api.put("/v1/items/item", json=item))


def test_a_final_rating_marks_the_item_but_not_a_spoiled_one_by_accident(api, store):
    put_items(api, {"day": BLANK})
    misheard, spoiled = (ok(submit(api, "day"), 202)["id"] for _ in range(2))
    finish(store, scored(said="Sat today."))
    finish(store, unscorable("technical", "too_noisy"))

    def settle(response_id: str, trait: str) -> dict:
        rating = {"rater": "r1", "final": True, "scores": {trait: 1}, "scales": {trait: [0, 1]}}
        assert api.post(f"/v1/responses/{response_id}/ratings", json=rating).is_success
        return result(api, response_id)["item"]

    assert result(api, misheard)["item"]["correct"] is False
    assert settle(misheard, "correct")["correct"] is True
    assert settle(spoiled, "fluency")["category"] is None


def test_media_is_judged_by_its_content(api):
    def upload(data: bytes):
        return api.post("/v1/media", files={"file": ("a.txt", data)})

    picture, sound = (
        ok(upload(PICTURE), 201),
        ok(upload((BANK.parent / "announcement.opus").read_bytes()), 201),
    )
    assert (picture["media_type"], sound["media_type"]) == ("image/png", "audio/wav")
    assert api.get(f"/v1/media/{picture['id']}").content == PICTURE
    put_items(api, {"chart": OPEN | {"picture": picture["id"], "audio": sound["id"]}})
    assert "of the type image/png" in refused(
        api.put("/v1/items/chart", json=OPEN | {"audio": picture["id"]})
    )
    assert "damaged" in refused(upload(PICTURE[:2000]))
    assert "not a PNG" in refused(upload(b"<svg xmlns='http://www.w3.org/2000/svg'/>"))


def test_an_import_is_all_or_nothing_and_keeps_calibration(api):
    def upload(text: str):
        return api.post("/v1/items", files={"file": ("bank.csv", text.encode())})

    table = "id,kind,text\na,reading,Good morning.\nb,reading,Good night.\n"
    assert "Line 4" in refused(upload(table + "c,reading,...\n"))
    assert ok(api.get("/v1/items"))["items"] == []
    assert ok(upload(table))["changed"] == ["a", "b"]

    calibrated = {"kind": "reading", "discrimination": 1.5, "thresholds": [-1, 1, 2], "calibrated": True}
    put_items(api, {"a": calibrated | {"text": "Good morning."}, "b": calibrated | {"text": "Good day."}})
    assert ok(upload(table))["changed"] == ["b"]
    first = ok(api.get("/v1/items?limit=1"))
    second = ok(api.get("/v1/items", params={"cursor": first["next_cursor"]}))
    listed = [(item["id"], item["version"], item["calibrated"]) for item in first["items"] + second["items"]]
    assert listed == [("a", 2, True), ("b", 3, False)]


def test_a_retired_item_leaves_the_list_and_comes_back_when_stored_again(api):
    put_items(api, {"read": READING})
    ok(api.post("/v1/items/read/retire"), 204)
    assert ok(api.get("/v1/items"))["items"] == []
    stored = ok(api.get("/v1/items/read"))
    put_items(api, {"read": {name: stored[name] for name in stored.keys() - {"id", "version"}}})
    assert ok(api.get("/v1/items"))["items"] == [stored]


def test_a_tenant_sees_nothing_of_another_bank(api, store):
    other = new_tenant(store, "other")
    picture = ok(api.post("/v1/media", files={"file": PICTURE}), 201)["id"]
    put_items(api, {"read": READING})
    ok(api.put("/v1/forms/form", json={"mode": "fixed", "items": ["read"]}))
    test = ok(api.post("/v1/tests", json={"form": "form"}), 201)["id"]
    for method, path in [
        ("GET", "items/read"),
        ("POST", "items/read/retire"),
        ("GET", f"media/{picture}"),
        ("GET", "forms/form"),
        ("GET", f"tests/{test}"),
        ("POST", f"tests/{test}/next"),
        ("POST", f"tests/{test}/link"),
        ("DELETE", f"tests/{test}"),
    ]:
        refused(api.request(method, f"/v1/{path}", headers=other, json={}), 404)
    assert [ok(api.get(f"/v1/{path}", headers=other))["items"] for path in ("items", "tests")] == [[], []]
    assert "not stored" in refused(api.put("/v1/items/x", json=OPEN | {"picture": picture}, headers=other))
