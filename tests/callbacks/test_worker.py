import json
import signal
import subprocess
import threading
from datetime import timedelta

import pytest
from standardwebhooks import Webhook

from speakscore.callbacks import backoff, claims
from speakscore.callbacks.shares import PER_RECEIVER
from speakscore.client import BadSignature, verify_callback
from speakscore.db.columns import now
from speakscore.responses import erasure, rework
from speakscore.tenants import signing
from speakscore.webhooks import outbox
from speakscore.webhooks import queries as callback_log
from tests.support.phones import pronounced
from tests.support.receiver import Receiver, delivering
from tests.support.servers import eventually, kill_tree
from tests.support.service import SPEAKSCORE, client_for, environment, new_tenant
from tests.support.stored import failed, finish, result_of, submit


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(backoff, "MIN_WAIT_S", 0.01)


def answered(store, url, tenant="default", assessment=None) -> str:
    submit(store, tenant, callback_url=url)
    return finish(store, assessment)


def events(store, state=None, tenant="default"):
    with store.read() as conn:
        return callback_log.page(conn, tenant, state, limit=500).items


def secret_of(store, tenant="default") -> str:
    with store.read() as conn:
        return signing.secrets_in_force(conn, tenant)[0]


def replies(*statuses):
    waiting = list(statuses)
    return lambda _: (waiting.pop(0) if waiting else 204, {})


def held_until(release: threading.Event):
    return lambda _: (release.wait(300), (204, {}))[1]


def test_each_final_revision_is_one_event_whose_body_is_the_apis_result(any_store):
    with Receiver() as receiver, delivering(any_store), client_for(any_store) as api:
        answer = answered(any_store, receiver.url, assessment=failed())
        rework.requeue(any_store, "default", answer)
        finish(any_store)
        for final in (False, True):
            rating = {"rater": "r1", "scores": {"content": 3}, "scales": {"content": [1, 4]}, "final": final}
            api.post(f"/v1/responses/{answer}/ratings", json=rating).raise_for_status()
        eventually(lambda: len(events(any_store, "delivered")) == 3)
        revisions = api.get(f"/v1/responses/{answer}/revisions").json()
    verify = Webhook(secret_of(any_store)).verify
    bodies = [verify(request.body, request.headers) for request in receiver.requests]
    assert sorted(bodies, key=lambda body: body["revision"]) == revisions
    assert [revision["status"] for revision in revisions] == ["failed", "scored", "scored"]
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == 3


def test_retries_and_replays_keep_the_id_and_the_body_and_are_logged(any_store):
    with Receiver(replies(500, 404)) as receiver, delivering(any_store), client_for(any_store) as api:
        answer = answered(any_store, receiver.url)
        [event] = eventually(lambda: events(any_store, "delivered"))
        assert api.post(f"/v1/callbacks/{event.id}/replay").status_code == 202
        eventually(lambda: events(any_store, "delivered"))
        [logged] = api.get("/v1/callbacks", params={"subject": answer}).json()["items"]
    assert [attempt["status"] for attempt in logged["attempts"]] == [500, 404, 204, 204]
    assert len({(request.headers["webhook-id"], request.body) for request in receiver.requests}) == 1
    assert receiver.requests[0].headers["webhook-id"] == event.id


def test_a_result_that_is_too_large_for_its_receiver_is_sent_again_without_phones(any_store):
    with Receiver(replies(413)) as receiver, delivering(any_store):
        answered(any_store, receiver.url, assessment=pronounced())
        eventually(lambda: events(any_store, "delivered"))
    whole, smaller = (json.loads(request.body) for request in receiver.requests)
    for word in whole["reading"]["words"] + whole["transcript"]["words"]:
        assert word.pop("phones")
        del word["stress"]
    assert smaller == whole


def test_retry_after_puts_the_next_try_off_and_410_ends_the_tries(store):
    with Receiver(lambda _: (429, {"retry-after": "600"})) as busy, Receiver(replies(410)) as gone:
        answered(store, busy.url)
        answered(store, gone.url)
        started = now()
        with delivering(store):
            eventually(lambda: all(event.attempts for event in events(store)))
    ended, waiting = events(store)
    assert (ended.state, ended.due_at, len(gone.requests)) == ("gone", None, 1)
    assert (waiting.state, len(busy.requests)) == ("pending", 1)
    assert waiting.due_at >= started + timedelta(seconds=600)


def test_an_event_fails_when_its_period_is_over_and_can_be_replayed_in_bulk(store, api):
    with Receiver(lambda _: (503, {})) as receiver, delivering(store, retry_for_s=0.3):
        answered(store, receiver.url)
        eventually(lambda: events(store, "failed"))
        receiver.respond = replies()
        assert api.post("/v1/callbacks/replay?state=failed&since=2999-01-01").json() == {"replayed": 0}
        assert api.post("/v1/callbacks/replay?state=failed").json() == {"replayed": 1}
        eventually(lambda: events(store, "delivered"))


def test_a_stalled_receiver_with_a_backlog_holds_up_no_other(store):
    release = threading.Event()
    with Receiver(held_until(release)) as stalled, Receiver() as healthy:
        with store.write() as conn:
            for number in range(100):
                outbox.enqueue_document(conn, "default", str(number), 1, stalled.url, {"type": "test"})
        with delivering(store):
            try:
                eventually(lambda: len(stalled.requests) == PER_RECEIVER)
                answer = answered(store, healthy.url)
                assert [event.subject for event in eventually(lambda: events(store, "delivered"))] == [answer]
                assert len(stalled.requests) == PER_RECEIVER
            finally:
                release.set()
            eventually(lambda: not events(store, "pending"))
    assert len(stalled.requests) == 100


def test_two_workers_send_each_event_once(any_store):
    with Receiver() as receiver, delivering(any_store), delivering(any_store):
        with any_store.write() as conn:
            for number in range(150):
                outbox.enqueue_document(conn, "default", str(number), 1, receiver.url, {"type": "test"})
        eventually(lambda: not events(any_store, "pending"))
    assert len(receiver.requests) == 150


def test_an_event_that_a_dead_worker_held_is_sent_when_its_lease_ends(any_store):
    with Receiver() as receiver:
        answered(any_store, receiver.url)
        with any_store.write() as conn:
            [lost] = claims.claim(conn, dict.fromkeys(claims.due_receivers(conn), 1), lease_s=0.5)
        with delivering(any_store):
            [event] = eventually(lambda: events(any_store, "delivered"))
    assert event.attempts[0].created_at >= lost.leased_until


def test_erasing_an_answer_while_it_is_being_sent_leaves_no_trace_and_stops_nothing(any_store):
    release = threading.Event()
    with Receiver(held_until(release)) as receiver, delivering(any_store):
        try:
            erased = answered(any_store, receiver.url)
            eventually(lambda: receiver.requests)
            erasure.erase(any_store, "default", erased)
        finally:
            release.set()
        kept = answered(any_store, receiver.url)
        eventually(lambda: events(any_store, "delivered"))
    assert [event.subject for event in events(any_store)] == [kept]


def test_a_tenant_has_its_own_secret_and_sees_only_its_own_events(store, api):
    other = new_tenant(store, "other")
    with Receiver() as receiver, delivering(store):
        answer = answered(store, receiver.url, "other")
        [event] = eventually(lambda: events(store, "delivered", "other"))
    [request] = receiver.requests
    verified = verify_callback(request.body, request.headers, secret_of(store, "other"))
    assert verified == result_of(store, answer, "other")
    with pytest.raises(BadSignature):
        verify_callback(request.body, request.headers, secret_of(store))
    assert api.get(f"/v1/callbacks/{event.id}", headers=other).json()["state"] == "delivered"
    assert api.get("/v1/callbacks").json()["items"] == []
    assert api.get("/v1/callbacks", params={"subject": answer}).json()["items"] == []
    assert api.get(f"/v1/callbacks/{event.id}").status_code == 404
    assert api.post(f"/v1/callbacks/{event.id}/replay").status_code == 404
    assert api.post("/v1/callbacks/replay?state=delivered").json() == {"replayed": 0}
    assert events(store, "pending", "other") == []


def test_the_log_comes_in_pages(store, api):
    with store.write() as conn:
        for number in range(3):
            outbox.enqueue_document(conn, "default", str(number), 1, "https://hooks.example/", {})
    first = api.get("/v1/callbacks?limit=2").json()
    last = api.get("/v1/callbacks", params={"limit": 2, "cursor": first["next_cursor"]}).json()
    assert [event["subject"] for event in first["items"] + last["items"]] == ["2", "1", "0"]
    assert last["next_cursor"] is None


def test_the_command_finishes_its_open_request_on_sigterm_and_logs_no_url_or_secret(store):
    release = threading.Event()
    with Receiver(held_until(release)) as receiver:
        answer = answered(store, f"{receiver.url}?token=hidden")
        env = environment(store.settings.data_dir, callback_allowed_hosts="127.0.0.1", callback_timeout_s=300)
        worker = subprocess.Popen(
            [*SPEAKSCORE, "worker", "callbacks"], env=env, stderr=subprocess.PIPE, text=True
        )
        try:
            eventually(lambda: receiver.requests)
            worker.send_signal(signal.SIGTERM)
            with pytest.raises(subprocess.TimeoutExpired):
                worker.wait(0.5)
            release.set()
            log = worker.communicate(timeout=120)[1]
        finally:
            release.set()
            kill_tree(worker)
    assert (worker.returncode, [event.state for event in events(store)]) == (0, ["delivered"])
    assert answer in log
    assert not any(private in log for private in ("hidden", "whsec_", "constructed answer"))
