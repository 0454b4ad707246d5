"""The WebSocket, on a real port. tests/workflow/test_streaming.py has the rules of storage."""

import json
from datetime import timedelta

import pytest
import websocket
from sqlalchemy import update

from speakscore.db.columns import now
from speakscore.ingest import live
from speakscore.responses import jobs, streams
from speakscore.responses.tables import stream_tokens
from speakscore.result import Flag
from speakscore.tenants import keys
from speakscore.workflow import streaming
from tests.support.banks import ok, refused
from tests.support.live_api import live_api
from tests.support.raters import key_for
from tests.support.servers import eventually
from tests.support.service import KEY, new_tenant
from tests.support.sockets import PCM, sockets_to
from tests.support.stored import finish, scored, wav

AUDIO = wav(seconds=1)
SAMPLES = AUDIO[44:]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(live, "STORE_EVERY_S", 0.01)
    monkeypatch.setattr(live, "LOOK_EVERY_S", 0.02)


@pytest.fixture
def connect(store):
    with sockets_to(store) as sockets:
        yield sockets


def result_after_end(store, socket, assessment=None):
    def has_job():
        with store.read() as conn:
            return jobs.due_queues(conn)

    socket.end()
    eventually(has_job, 30, 0.005)
    finish(store, assessment)
    return socket.until("result")["result"]


def test_a_streamed_answer_is_stored_as_its_upload_would_be(store, api, connect):
    fields = {"prompt": "Why?", "keywords": "boat, sea", "speaker": "s", "text": "", "topic": None}
    fields |= {"metadata": {"seat": 4}, "callback_url": "https://platform.example/hook"}
    socket = connect(PCM | fields)
    answer = f"/v1/responses/{socket.until('accepted')['id']}"
    socket.store(SAMPLES[:1001])
    assert ok(api.get(answer))["status"] == "queued"
    assert "still being recorded" in refused(api.get(f"{answer}/audio"), 409)
    for start in range(1001, len(SAMPLES), 333):
        socket.send(SAMPLES[start : start + 333])

    result = result_after_end(store, socket)
    assert result == ok(api.get(answer))
    assert (result["speaker"], result["metadata"], result["flags"]) == ("s", {"seat": 4}, [])
    assert api.get(f"{answer}/audio").content == AUDIO
    assert ok(api.get(f"{answer}/task"))["keywords"] == ["boat", "sea"]
    assert len(ok(api.get("/v1/callbacks"))["items"]) == 1
    assert list(socket.connection) == [] and socket.connection.close_code == 1000


def test_a_client_resumes_on_another_api_and_the_older_connection_is_fenced_off(store, api, connect):
    first = connect({})
    response_id = first.until("accepted")["id"]
    first.store(AUDIO[:5000])
    with sockets_to(store) as other_api:
        second = other_api({"resume": response_id})
        assert second.until("accepted")["bytes"] == 5000
        assert first.refusal()[:2] == (409, "superseded")
        second.send(AUDIO[5000:])
        result = result_after_end(store, second)
    assert api.get(f"/v1/responses/{response_id}/audio").content == AUDIO

    late = connect({"resume": response_id})
    assert late.until("accepted")["ended"]
    assert late.until("result")["result"] == result


def test_a_second_recorder_is_refused_until_the_first_has_gone(store, connect):
    def in_use():
        with store.read() as conn:
            return streams.find(conn, "default", response_id).in_use

    first = connect(PCM)
    response_id = first.until("accepted")["id"]
    first.store(SAMPLES)
    again = PCM | {"resume": response_id, "new_part": True}
    assert connect(again).refusal()[:2] == (409, "answer_in_use")
    first.connection.close()
    eventually(lambda: not in_use(), 3, 0.005)
    second = connect(again)
    assert second.until("accepted")["part"] == 1
    assert connect({"resume": response_id}).refusal()[:2] == (409, "superseded")
    assert [flag["code"] for flag in result_after_end(store, second)["flags"]] == ["interrupted"]


def test_an_idempotency_key_means_the_same_audio_from_its_first_byte(store, api, connect):
    def send(audio, **fields):
        socket = connect(PCM | fields, idempotency_key="k")
        socket.until("accepted")
        socket.send(audio)
        return socket

    first = send(SAMPLES[:9000])
    first.until("stored")
    assert connect(PCM | {"speaker": "other"}, idempotency_key="k").refusal()[1] == "idempotency_key_reused"
    assert send(SAMPLES[::-1]).refusal()[1] == "idempotency_key_reused"
    first.store(SAMPLES[9000:9500], 9500)  # neither has disturbed it
    result = result_after_end(store, send(SAMPLES))
    assert api.get(f"/v1/responses/{result['id']}/audio").content == AUDIO

    same, shorter = send(SAMPLES), send(SAMPLES[:-2])
    same.end(), shorter.end()
    assert same.until("result")["result"] == result
    assert shorter.refusal()[1] == "idempotency_key_reused"
    upload = api.post("/v1/responses", files={"audio": AUDIO}, headers={"Idempotency-Key": "k"})
    assert ok(upload, 202) == result
    assert len(ok(api.get("/v1/responses"))["items"]) == 1


def test_a_key_whose_stream_broke_off_is_refused_with_that_cause(store, api, connect):
    def upload():
        return refused(api.post("/v1/responses", files={"audio": AUDIO}, headers={"Idempotency-Key": "k"}))

    socket = connect({}, idempotency_key="k")
    response_id = socket.until("accepted")["id"]
    socket.store(AUDIO[:5000])
    assert "may be incomplete" in upload()
    streaming.interrupt(store, "default", response_id)
    assert "may be incomplete" in upload()


def test_a_client_may_ignore_pings_and_leave_straight_after_its_end(store, api):
    with live_api(api.app, ws_ping_interval=0.01) as url:
        address = f"ws{url.removeprefix('http')}/v1/responses/stream"
        socket = websocket.create_connection(address, 10, header={"Authorization": f"Bearer {KEY}"})
        socket.send(json.dumps(PCM))
        for _ in range(2):  # neither is answered
            while socket.recv_frame().opcode != websocket.ABNF.OPCODE_PING:
                pass
        for start in range(0, len(SAMPLES), 777):
            socket.send_binary(SAMPLES[start : start + 777])
        socket.send(json.dumps({"type": "end"}))
        socket.close()
    response_id = finish(store)
    assert api.get(f"/v1/responses/{response_id}/audio").content == AUDIO
    assert ok(api.get(f"/v1/responses/{response_id}"))["flags"] == []


def test_bad_messages_are_refused_with_their_cause(store, api, connect, monkeypatch):
    for start, cause in [
        ({"txet": "misspelt"}, "txet"),
        ({"format": "pcm_s16le"}, "sample_rate"),
        (PCM | {"sample_rate": 7}, "sample_rate"),
        ({"format": "mp3"}, "format"),
        ({"model": "none"}, "none"),
        ({"speaker": "a\0"}, "speaker"),
        ({"metadata": "{"}, "metadata"),
        ({"metadata": {"a": "b" * 20_000}}, "metadata"),
        ({"part": 1}, "resume"),
        ("[1]", "object"),
        ("{", "JSON"),
        (AUDIO, "fields first"),
    ]:
        status, _, detail = connect(start).refusal()
        assert status == 422 and cause in detail, detail
    assert connect({"resume": "unknown"}).refusal()[0] == 404
    assert ok(api.get("/v1/responses"))["items"] == []

    socket = connect({})
    socket.until("accepted")
    socket.send({"type": "stop"})
    assert "'end'" in socket.refusal()[2]
    monkeypatch.setattr(live, "START_WITHIN_S", 0.05)
    assert "fields first" in connect(None).refusal()[2]


def test_keys_roles_and_tenants_hold_as_for_uploads(store, connect):
    assert [connect(None, key).refusal()[0] for key in (None, "wrong")] == [401, 401]
    assert connect(None, key_for(store, "read")).refusal()[0] == 403
    assert connect(None, key_for(store, "rater", "Ann")).refusal()[0] == 403
    socket = connect({}, key_for(store, "submit"))
    response_id = socket.until("accepted")["id"]
    other = new_tenant(store, "other")["Authorization"].removeprefix("Bearer ")
    assert connect({"resume": response_id}, other).refusal()[0] == 404
    copy = Flag(code="duplicate_audio", detail="Constructed.", other_id="another-candidates")
    assert "another-candidates" not in str(result_after_end(store, socket, scored(flags=[copy])))


def test_the_limits_on_rate_open_answers_and_size(store, monkeypatch):
    store.settings.rate_limit_per_s, store.settings.max_streams = 0.01, 1
    monkeypatch.setattr(streams, "MAX_AUDIO_BYTES", 1500)
    with sockets_to(store) as connect:
        socket = connect(PCM)
        socket.until("accepted")
        assert connect(None).refusal()[:2] == (429, "rate_limited")
        socket.store(SAMPLES[:1000])
        socket.send(SAMPLES[:1000])
        assert socket.refusal()[:2] == (413, "too_large")
    with sockets_to(store) as connect:
        assert connect(PCM).refusal()[:2] == (503, "backlog_full")


def test_a_connected_client_is_told_when_its_answer_is_erased_or_ended(store, api, connect):
    erased, ended = connect(PCM), connect(PCM)
    api.delete(f"/v1/responses/{erased.until('accepted')['id']}")
    assert erased.refusal()[0] == 404
    response_id = ended.until("accepted")["id"]
    ended.store(SAMPLES)
    streaming.interrupt(store, "default", response_id)
    finish(store)
    assert ended.until("result")["result"]["needs_review"]


def test_a_token_opens_one_answer_with_the_fields_that_it_was_made_with(store, api, connect):
    token = ok(api.post("/v1/stream-tokens", json={"speaker": "ann", "metadata": {"a": 1}}), 201)["token"]
    someone_elses = connect({}).until("accepted")["id"]
    assert connect({"resume": someone_elses}, token=token).refusal()[0] == 403
    assert "`text`" in connect({"text": "easier"}, token=token).refusal()[2]
    refused(api.get(f"/v1/responses/{someone_elses}", headers={"Authorization": f"Bearer {token}"}), 401)

    socket = connect(PCM, token=token)
    assert socket.connection.subprotocol == "speakscore"
    response_id = socket.until("accepted")["id"]
    assert connect(PCM, token=token).until("accepted")["id"] == response_id
    socket = connect({"resume": response_id}, token=token)
    socket.until("accepted")
    assert result_after_end(store, socket)["speaker"] == "ann"
    api.delete(f"/v1/responses/{response_id}")
    assert connect(None, token=token).refusal()[0] == 401


def test_a_token_without_fields_lets_the_browser_give_all_but_a_callback(api, connect):
    token = ok(api.post("/v1/stream-tokens"), 201)["token"]
    assert connect({"callback_url": "https://platform.example/hook"}, token=token).refusal()[0] == 403
    response_id = connect({"speaker": "ann"}, token=token).until("accepted")["id"]
    assert ok(api.get(f"/v1/responses/{response_id}"))["speaker"] == "ann"


def test_a_token_ends_with_its_time_its_key_and_its_speaker(store, api, connect):
    def token(headers=None, **fields):
        return ok(api.post("/v1/stream-tokens", json=fields, headers=headers), 201)["token"]

    old = token()
    with store.write() as conn:
        conn.execute(update(stream_tokens).values(expires_at=now() - timedelta(seconds=1)))
        key = keys.add(conn, "default", role="submit")
    of_key, of_speaker = token({"Authorization": f"Bearer {key.key}"}), token(speaker="ann")
    api.delete(f"/v1/keys/{key.id}")
    assert api.delete("/v1/speakers/ann").status_code == 204
    assert [connect(None, token=ended).refusal()[0] for ended in (old, of_key, of_speaker)] == [401] * 3
