import json
import re
import threading
import time

import pytest

from speakscore.responses import queries as responses
from tests.support.service import client_for, new_tenant
from tests.support.stored import add_bundle, failed, finish, scored, submit, wav


def post(api, audio=None, headers=None, params=None, **fields):
    files = {"audio": ("answer.mp3", wav() if audio is None else audio, "text/plain")}
    return api.post("/v1/responses", files=files, data=fields, headers=headers, params=params)


def problem(reply):
    assert reply.headers["content-type"] == "application/problem+json"
    assert reply.json()["status"] == reply.status_code
    return reply.status_code, reply.json()["code"]


def test_an_answer_from_upload_to_erasure(api, store):
    metadata = {"seat": 4, "name": "<b>Zoë\u0000</b>"}
    fields = {"text": "Hello.", "prompt": "Greet.", "keywords": ["a", "b"], "speaker": "007", "group": "g"}
    reply = post(api, metadata=json.dumps(metadata), item_id="i1", **fields)
    queued, address = reply.json(), reply.headers["location"]
    assert (reply.status_code, queued["status"], queued["revision"]) == (202, "queued", 1)
    assert api.get(address).json() == queued
    assert problem(api.get(f"{address}/features")) == (404, "not_found")
    with store.read() as conn:
        task = responses.get(conn, "default", queued["id"]).task
    assert (task.text, task.prompt, task.keywords) == ("Hello.", "Greet.", ("a", "b"))

    finish(store, scored(7.5))
    result = api.get(address).json()
    assert (result["status"], result["revision"], result["scores"]["overall"]["value"]) == ("scored", 1, 7.5)
    assert (result["speaker"], result["item_id"], result["metadata"]) == ("007", "i1", metadata)
    assert result["created_at"] == queued["created_at"] < result["updated_at"]
    assert api.get(f"{address}/revisions").json() == [result]
    assert api.get(f"{address}/audio").content == wav()
    assert api.get(f"{address}/features").json() == {
        "measures": {"wpsec": 2.5},
        "families": {"chen": {"names": ["wpsec", "silmean"], "rows": [[2.5, 0.25]]}},
    }

    assert api.delete(address).status_code == 204
    for part in ("", "/audio", "/features", "/revisions", "/ratings"):
        assert problem(api.get(address + part)) == (404, "not_found")


def test_wait_holds_the_request_until_the_result_is_final(api, store):
    address = post(api).headers["location"]
    started = time.monotonic()
    assert api.get(address, params={"wait": 0.2}).json()["status"] == "queued"
    assert time.monotonic() - started >= 0.2

    threading.Timer(0.2, finish, [store]).start()
    assert api.get(address, params={"wait": 10_000}).json()["status"] == "scored"
    assert api.post(f"{address}/rescore").json()["rescoring"]
    threading.Timer(0.2, finish, [store]).start()
    assert api.get(address, params={"wait": 100}).json()["revision"] == 2


def test_a_retry_gets_the_same_answer_as_it_is_now(api, store):
    key = {"Idempotency-Key": "k"}
    first = post(api, headers=key, text="Hello.").json()
    finish(store)
    again = post(api, headers=key, text="Hello.")
    assert (again.status_code, again.json()["id"], again.json()["status"]) == (202, first["id"], "scored")
    assert problem(post(api, headers=key, text="Bye.")) == (422, "idempotency_key_reused")


def test_bad_uploads_are_refused_with_their_cause_and_nothing_is_stored(api, store):
    cases = [
        ({"audio": b""}, "empty", "empty"),
        ({"audio": b"Dear examiner" * 50}, "not_audio", "not audio"),
        ({"audio": b"#EXTM3U\nanswer.wav\n"}, "playlist", "playlist"),
        ({"language": "fr"}, "invalid", "'fr'"),
        ({"model": "nope"}, "unknown_model", "'nope'"),
        ({"priority": "urgent"}, "invalid", "priority"),
        ({"txt": "Hello."}, "invalid", "txt"),
        ({"text": "a " * 5001}, "invalid", "text"),
        ({"speaker": "a\0b"}, "invalid", "speaker"),
        ({"metadata": "{"}, "invalid", "metadata"),
        ({"metadata": "[1]"}, "invalid", "metadata"),
        ({"metadata": '{"a": NaN}'}, "invalid", "metadata"),
        ({"metadata": '{"a": "\\ud800"}'}, "invalid", "metadata"),
        ({"metadata": '{"a":' * 500 + "1" + "}" * 500}, "invalid", "metadata"),
        ({"metadata": json.dumps({"a": "x" * 20_000})}, "invalid", "limit"),
        ({"callback_url": "ftp://platform.example/"}, "callback_refused", "callback_url"),
    ]
    for fields, code, named in cases:
        reply = post(api, **fields)
        assert problem(reply) == (422, code), fields
        assert named in reply.json()["detail"]
    assert "audio" in api.post("/v1/responses", data={"text": "Hello."}).json()["detail"]
    assert api.get("/v1/responses").json()["items"] == []
    assert not list(store.blobs.folder.iterdir())


def test_the_deepest_metadata_that_is_accepted_can_be_read_back(api, store):
    depth = next(n for n in range(260, 0, -10) if post(api, metadata='{"a":' * n + "1" + "}" * n).is_success)
    finish(store)
    assert json.dumps(api.get("/v1/responses").json()["items"][0]["metadata"]).count("{") == depth


def test_empty_optional_fields_count_as_left_out(api):
    fields = (
        "text",
        "language",
        "prompt",
        "item_id",
        "speaker",
        "group",
        "model",
        "callback_url",
        "metadata",
    )
    reply = post(api, keywords="", priority="", **dict.fromkeys(fields, ""))
    assert (reply.status_code, reply.json().get("speaker")) == (202, None), reply.text


def test_a_model_brings_its_language(api, store, tmp_path):
    pytest.importorskip("fugashi")
    add_bundle(store, tmp_path, language="ja")
    assert post(api, model="own").json()["language"] == "ja"
    assert problem(post(api, model="own", language="en")) == (422, "unknown_model")


def test_pages_hold_each_match_once(any_store):
    api = client_for(any_store)
    ids = [submit(any_store, speaker=f"s{n % 2}", item_id=f"i{n % 3}") for n in range(7)]
    finish(any_store, scored(needs_review=True))
    since = api.get(f"/v1/responses/{finish(any_store)}").json()["updated_at"]
    finish(any_store, failed())

    def listed(**params):
        collected, params = [], params | {"limit": 2}
        while True:
            page = api.get("/v1/responses", params=params).json()
            collected += [ids.index(item["id"]) for item in page["items"]]
            if not page["next_cursor"]:
                return collected
            params["cursor"] = page["next_cursor"]

    assert listed() == [6, 5, 4, 3, 2, 1, 0]
    assert listed(status="queued") == [6, 5, 4, 3]
    assert listed(speaker="s0", item_id="i0") == [6, 0]
    assert listed(needs_review=True) == [0]
    assert listed(needs_review=False, status="scored") == [1]
    assert listed(updated_since=since) == [1, 2]
    assert listed(updated_since="2001-01-01T09:00:00+09:00") == [3, 4, 5, 6, 0, 1, 2]
    for bad in ({"cursor": "x"}, {"cursor": "9" * 30 + ".a"}, {"speaker": "\0"}, {"limit": 0}):
        assert problem(api.get("/v1/responses", params=bad)) == (422, "invalid")


def test_only_a_failed_answer_is_requeued_and_only_a_finished_one_rescored(api, store):
    address = post(api).headers["location"]
    assert (
        problem(api.post(f"{address}/requeue"))
        == problem(api.post(f"{address}/rescore"))
        == (409, "conflict")
    )
    finish(store, failed())
    requeued = api.post(f"{address}/requeue").json()
    assert (requeued["status"], requeued["revision"], requeued["reason"]) == ("queued", 2, None)
    finish(store)
    assert [one["status"] for one in api.get(f"{address}/revisions").json()] == ["failed", "scored"]


def test_a_tenant_can_do_nothing_with_anothers_answer(api, store):
    address, other = post(api).headers["location"], new_tenant(store, "other")
    finish(store, failed())
    before = api.get(address).json()
    paths = api.get("/openapi.json").json()["paths"]
    routes = [(m, path) for path, item in paths.items() for m in item if path.startswith("/v1/responses/{")]
    assert len(routes) >= 9
    for method, path in routes:
        body = {"rater": "r", "scores": {"overall": 1}} if method == "post" else None
        url = "/".join([address, *path.split("/")[4:]])
        assert problem(api.request(method, url, headers=other, json=body)) == (404, "not_found"), path
    assert api.get("/v1/responses", headers=other).json()["items"] == []
    assert api.get(address).json() == before


def test_every_route_refuses_a_parameter_that_it_lacks_and_lists_those_that_it_has(api):
    for path, operations in api.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items() if path.startswith("/v1/") else ():
            detail = api.request(method, re.sub("{.*?}", "1", path), params={"speeker": 1}).json()["detail"]
            known = [
                parameter["name"]
                for parameter in operation.get("parameters", ())
                if parameter["in"] == "query"
            ]
            assert "'speeker'" in detail and all(name in detail for name in known), path


def test_fields_as_people_write_them(api, store):
    sent = post(api, language="en-GB", keywords="family, 1,000; old friend").json()
    with store.read() as conn:
        task = responses.get(conn, "default", sent["id"]).task
    assert (task.language, task.keywords) == ("en", ("family", "1,000", "old friend"))
    assert post(api, keywords=",".join(["keyword"] * 100)).status_code == 202
    assert "no word" in post(api, text="...").json()["detail"]


def test_an_upload_that_is_no_form_is_told_so_briefly(api):
    kind = {"Content-Type": "application/x-www-form-urlencoded"}
    assert (
        api.post("/v1/responses", content=wav(), headers=kind).json()["detail"].startswith("Send multipart")
    )
    assert (
        api.post("/v1/responses", files={"audio": (None, "a.wav")}).json()["detail"]
        == "audio: Must be a file."
    )
