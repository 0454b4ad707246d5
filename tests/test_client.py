import csv
import io
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from threading import Event

import numpy as np
import pytest
from standardwebhooks import Webhook
from starlette.responses import Response

from speakscore.client import ApiError, Client, Unreachable, verify_callback
from speakscore.ingest.app import create_app
from speakscore.responses import queries as responses
from speakscore.responses import streams
from speakscore.runtime.bundle_check import check_bundle
from speakscore.tenants import signing
from tests.support.live_api import live_api
from tests.support.servers import eventually, free_port
from tests.support.service import KEY, new_tenant
from tests.support.stored import failed, finish, scored, submit, wav


@pytest.fixture
def client(store):
    with live_api(create_app(store, check_bundle)) as url, Client(url, KEY) as opened:
        yield opened


def test_an_answer_is_sent_awaited_rated_and_erased(store, client, tmp_path):
    (path := tmp_path / "答え.wav").write_bytes(wav())
    sent = client.submit(path, text="Two words", keywords=["a", "b"], speaker="007", metadata={"seat": 4})
    assert (sent.status, sent.speaker, sent.metadata) == ("queued", "007", {"seat": 4})
    with store.read() as conn:
        task = responses.get(conn, "default", sent.id).task
    assert (task.text, task.keywords) == ("Two words", ("a", "b"))
    with pytest.raises(TimeoutError):
        client.wait(sent.id, timeout_s=0.1)

    finish(store, failed())
    assert client.requeue(sent.id).status == "queued"
    finish(store, scored(6.5))
    assert client.wait(sent.id).scores["overall"].value == 6.5
    settled = client.rate(sent.id, "r1", {"content": 3}, scales={"content": (1, 4)}, final=True)
    assert settled.scores["content"].value == 3

    client.delete(sent.id)
    with pytest.raises(ApiError) as refusal:
        client.get(sent.id)
    assert (refusal.value.status, refusal.value.code) == (404, "not_found")


def test_the_list_and_the_export_cover_every_page_and_only_this_tenant(store, client):
    new_tenant(store, "other")
    submit(store, "other", speaker="=cmd")
    ids = [submit(store, speaker="=cmd" if number % 50 else "plain") for number in range(210)]
    assert [result.id for result in client.results()] == ids[::-1]
    assert len(list(client.results(speaker="plain", updated_since=datetime(2020, 1, 1, tzinfo=UTC)))) == 5

    client.export(file := io.BytesIO(), speaker="=cmd", needs_review=False)
    rows = list(csv.DictReader(io.StringIO(file.getvalue().decode("utf-8-sig"))))
    assert (len(rows), {row["speaker"] for row in rows}) == (205, {"'=cmd"})


def test_a_lost_reply_is_retried_after_retry_after_and_makes_one_answer(store):
    app, arrivals = create_app(store, check_bundle), []

    async def lose(_message):
        pass

    async def proxy(scope, receive, send):
        arrivals.append(time.monotonic())
        if len(arrivals) > 1:
            return await app(scope, receive, send)
        await app(scope, receive, lose)
        return await Response(status_code=504, headers={"Retry-After": "1"})(scope, receive, send)

    with live_api(proxy) as url, Client(url, KEY) as client:
        sent = client.submit(wav())
        assert [result.id for result in client.results()] == [sent.id]
    assert arrivals[1] - arrivals[0] >= 1


def test_a_service_that_stays_down_is_named_when_patience_ends():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        with Client(url, KEY, patience_s=0.3) as client, pytest.raises(Unreachable, match=url):
            client.get("any")


def test_the_client_loads_none_of_the_services_libraries():
    code = "import sys, speakscore.client; print(*{'numpy', 'sqlalchemy', 'fastapi'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_answers_are_collected_into_a_typed_report_and_their_speaker_is_erased(store, client):
    person = "../class 4/17?"
    ids = [
        client.submit(wav(), speaker=person, topic="Trains", samples=["a, b"], answer_s=45).id for _ in "12"
    ]
    with store.read() as conn:
        task = responses.get(conn, "default", ids[0]).task
    assert (task.topic, task.samples, task.answer_s) == ("Trains", ("a, b",), 45)
    test = client.collect(ids, pass_mark=60, weights={ids[0]: 3})
    assert client.report(test.id, wait_s=0.05).status == "scoring"
    finish(store, scored(9))
    finish(store, scored(5))
    report = client.report(test.id, wait_s=60)
    assert (report.total.value, report.decision.passed, report["total"]["value"]) == (80, True, 80)
    assert list(client.reports(speaker=person)) == [report]
    assert "Passed" in client.printable_report(test.id)

    secret, body = signing.new_secret(), report.model_dump_json()
    headers = {"webhook-id": "1", "webhook-timestamp": str(int((moment := datetime.now(UTC)).timestamp()))}
    headers["webhook-signature"] = Webhook(secret).sign("1", moment, body)
    assert verify_callback(body.encode(), headers, secret) == report

    client.rate(
        ids[0], "A/B", {"overall": 1}, scales={"overall": (0, 10)}, final=True, revision=1, comment="Why"
    )
    assert client.remove_rating(ids[0], "a/b").scores["overall"].value == 9
    client.erase_speaker(person)
    assert [*client.results(), *client.reports()] == []


def test_a_streamed_answer_goes_on_through_a_restart_of_the_api(store):
    audio, port, stored, restarted = wav(seconds=1), free_port(), Event(), Event()

    def microphone():
        yield audio[44:5000]
        assert restarted.wait(30)
        yield np.frombuffer(audio[5000:], "<i2")

    def note(message):
        if message["type"] == "stored":
            stored.set()

    def streams_open():
        with store.read() as conn:
            return streams.count(conn)

    with ThreadPoolExecutor(1) as pool, Client(f"http://127.0.0.1:{port}", KEY) as client:
        with live_api(create_app(store, check_bundle), port):
            sending = pool.submit(
                client.stream, microphone(), sample_rate=16_000, on_message=note, speaker="s"
            )
            assert stored.wait(30)
        restarted.set()
        with live_api(create_app(store, check_bundle), port):
            eventually(lambda: not streams_open(), 30, 0.01)
            finish(store)
            result = sending.result(30)
            assert list(client.results()) == [result]
    assert (result.status, result.speaker, result.flags) == ("scored", "s", [])
    assert store.blobs.get(responses.audio_key("default", result.id)) == audio


def test_a_stream_raises_a_refusal_or_its_recorders_error_and_is_not_ended(store, client):
    def unplugged():
        yield wav()
        raise OSError("unplugged")

    with pytest.raises(ApiError, match="unknown_model"):
        client.stream([wav()], model="none")
    with pytest.raises(OSError, match="unplugged"):
        client.stream(unplugged())
    with store.read() as conn:
        assert not streams.find(conn, "default", next(client.results()).id).ended
    assert client.stream_token(speaker="s").startswith("st_")
