import io
import re
import wave

import av
import pytest

from speakscore.errors import Refusal
from speakscore.ingest import access
from speakscore.ingest.routes import routers
from speakscore.records import Task
from tests.support.banks import Taker, ok, put_items, refused
from tests.support.raters import flagged_answer, headers_for, key_for, rate
from tests.support.stored import add_bundle, finish, submit, wav

ROUTES = [
    (method, route)
    for router in routers()
    for route in router.routes
    for method in getattr(route, "methods", ())
]
ANSWER = "/v1/responses/{response_id}"
OPERATORS = ("GET /v1/tenants", "GET /v1/tenants/{name}/keys")
# Written out by method and path, so that opening a route takes a change here too.
ALLOWED = {
    "rater": {
        *("GET /v1/me", "GET /v1/review", "POST /v1/review/next"),
        *("PUT /v1/review/{response_id}/claim", "POST /v1/review/{response_id}/skip"),
        *(f"GET {ANSWER}{part}" for part in ("", "/audio", "/task", "/task/{media_id}", "/ratings")),
        *(f"GET {ANSWER}/matching-{part}" for part in ("audio", "text")),
        f"POST {ANSWER}/ratings",
    },
    "submit": {
        *("GET /v1/me", "POST /v1/responses", f"GET {ANSWER}", "GET /v1/media/{media_id}"),
        "POST /v1/stream-tokens",
        *("POST /v1/tests", "POST /v1/tests/collect", "GET /v1/tests/{test_id}"),
        *(f"POST /v1/tests/{{test_id}}/{part}" for part in ("next", "answers", "link")),
        "GET /v1/tests/{test_id}/report.html",
    },
}


@pytest.mark.parametrize("role", ["rater", "submit", "read"])
def test_every_route_is_closed_to_a_role_unless_it_is_named(role, api, store):
    answer = flagged_answer(store)
    headers = headers_for(store, role, "Ann" if role == "rater" else None)
    reached = set()
    for method, route in ROUTES:
        if route.path.startswith("/v1/"):
            api.put(f"/v1/review/{answer}/claim?rater=Ann")
            path = re.sub(r"{.*?}", "x", route.path.replace("{response_id}", answer))
            status = api.request(method, path, headers=headers).status_code
            assert status < 500, (method, path)
            if status != 403:
                reached.add(f"{method} {route.path}")
    if role == "read":
        assert all(route.startswith("GET ") and route not in OPERATORS for route in reached)
        assert {"GET /v1/export", "GET /v1/tests", "GET /v1/agreement", f"GET {ANSWER}/audio"} <= reached
    else:
        assert reached == ALLOWED[role]
    assert api.get("/metrics", headers=headers).status_code == (200 if role == "read" else 401)


def test_the_named_routes_exist_once_and_a_new_one_is_closed(api, store):
    names = [route.name for router in routers() for route in router.routes]
    assert [name for allowed in access.OPEN_TO.values() for name in allowed if names.count(name) != 1] == []
    api.app.get("/v1/new")(lambda: "open")
    assert api.get("/v1/new").json() == "open"
    assert "may only read" in refused(api.get("/v1/new", headers=headers_for(store, "read")), 403)


def tagged_recording(title: str) -> bytes:
    file = io.BytesIO()
    with av.open(io.BytesIO(wav(seconds=0.5))) as source, av.open(file, "w", "flac") as target:
        target.metadata["title"] = title
        stream = target.add_stream("flac", rate=16_000, layout="mono")
        for frame in (*source.decode(audio=0), None):
            target.mux(stream.encode(frame))
    return file.getvalue()


def test_a_rater_gets_only_the_answer_handed_out_and_never_who_gave_it(api, store, tmp_path):
    add_bundle(store, tmp_path, "live")
    secret = "Jane Roe"
    audio = tagged_recording(secret)
    assert secret.encode() in audio
    identity = {"speaker": secret, "group": secret, "metadata": {"name": secret}}
    first, second = (flagged_answer(store, audio=audio, task=Task(prompt="Why?"), **identity) for _ in "12")
    ann = headers_for(store, "rater", "Ann")
    parts = ("", "/audio", "/task", "/ratings")

    assert {api.get(f"/v1/responses/{first}{part}", headers=ann).status_code for part in parts} == {403}
    replies = [api.get("/v1/review", headers=ann), api.post("/v1/review/next", headers=ann)]
    replies += [api.get(f"/v1/responses/{first}{part}", headers=ann) for part in parts]
    assert {api.get(f"/v1/responses/{second}{part}", headers=ann).status_code for part in parts} == {403}
    refused(rate(api, second, headers=ann, overall=1), 403)
    assert "rates as 'Ann'" in refused(rate(api, first, "Bob", ann, overall=1), 403)
    replies.append(rate(api, first, " ann", ann, overall=1, final=True))

    assert [reply.url for reply in replies if not reply.is_success or secret.encode() in reply.content] == []
    assert replies[2].json()["scores"]["overall"]["value"] == 7
    assert wave.open(io.BytesIO(replies[3].content)).getnframes() == 8000  # noqa: SIM115
    assert replies[-1].json()["settled"]["raters"] == {"overall": "Ann"}
    ok(api.post("/v1/review/next", headers=ann))
    refused(api.get(f"/v1/responses/{first}", headers=ann), 403)


def test_a_submit_key_gives_a_test_and_a_rotated_key_keeps_its_role(api, store):
    put_items(api, {"one": {"kind": "reading", "text": "The boats leave."}})
    ok(api.put("/v1/forms/form", json={"mode": "fixed", "items": ["one"]}))
    made = ok(api.post("/v1/tenants/default/keys", json={"role": "submit"}), 201)
    api.headers["Authorization"] = "Bearer " + ok(api.post(f"/v1/keys/{made['id']}/rotate"), 201)["key"]
    assert ok(api.get("/v1/me")) == {"tenant": "default", "operator": False, "role": "submit", "rater": None}
    taker = Taker(api, store, ok(api.post("/v1/tests", json={"form": "form"}), 201)["id"], "")
    ok(taker.send(taker.next()["turn"]), 202)
    finish(store)
    assert taker.report["total"]["value"] == 70
    refused(api.delete(f"/v1/responses/{submit(store)}"), 403)


@pytest.mark.parametrize(
    ("role", "rater"), [("rater", None), ("rater", " "), ("read", "Ann"), ("full", "Ann")]
)
def test_only_a_raters_key_has_a_name_and_it_must(store, role, rater):
    with pytest.raises(Refusal, match="name"):
        key_for(store, role, rater)
