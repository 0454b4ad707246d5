"""Sharing a worker by seconds of audio, and pausing long answers for short ones."""

from datetime import timedelta

import pytest
from sqlalchemy import select, update

from speakscore.callbacks import claims
from speakscore.db import columns
from speakscore.monitoring import activity
from speakscore.preemption import checkpoint
from speakscore.records import Recognition
from speakscore.responses import jobs, rework, sweeper
from speakscore.responses.tables import jobs as jobs_table
from speakscore.runtime import scheduling
from speakscore.runtime.runner import Runner
from speakscore.webhooks import outbox
from tests.support.service import new_tenant
from tests.support.stored import finish, submit, wav
from tests.support.toy_worker import QUEUES

ASR = QUEUES[0]


@pytest.fixture(autouse=True)
def pause_at_every_checkpoint(monkeypatch):
    monkeypatch.setattr(scheduling, "MIN_RUN_S", 0)


def lasting(store, seconds, tenant="default", **fields):
    return submit(store, tenant, wav(seconds=seconds), **fields)


def finishing_order(store, during=None, **options):
    """Run the ASR queue. `during` maps an answer to what happens in the middle of it."""
    order = []

    def stage(work):
        (during or {}).get(work.lease.job.response_id, lambda: None)()
        for _ in range(5):
            checkpoint()
        order.append(work.lease.job.response_id)
        return Recognition()

    runner = Runner(store, stage, [ASR], **options)
    while runner.run_next(ASR):
        pass
    return order


def test_tenants_get_equal_seconds_and_not_equal_numbers(any_store):
    new_tenant(any_store, "other")
    long = [lasting(any_store, 6, priority="bulk") for _ in range(3)]
    short = [lasting(any_store, 2, "other", priority="bulk") for _ in range(6)]
    assert finishing_order(any_store) == [long[0], *short[:3], long[1], *short[3:], long[2]]


def test_a_long_bulk_answer_uses_up_the_share_of_many_short_ones(store):
    bulk = [lasting(store, 2, priority="bulk") for _ in range(2)]
    live = [lasting(store, 3) for _ in range(10)]
    assert finishing_order(store) == [*live[:3], bulk[0], *live[3:9], bulk[1], live[9]]


@pytest.mark.parametrize("kind", ["live", "bulk", "rescore"])
def test_a_live_sentence_overtakes_a_long_answer_in_progress(any_store, kind):
    long, late = lasting(any_store, 20, priority="bulk" if kind == "bulk" else "live"), []
    if kind == "rescore":
        finish(any_store)
        rework.rescore(any_store, "default", long)

    def arrive():
        late.extend([lasting(any_store, 10), lasting(any_store, 1, priority="bulk"), lasting(any_store, 4)])

    order = finishing_order(any_store, {long: arrive})
    assert (order[:2], sorted(order[2:])) == ([late[2], long], sorted(late[:2]))


def test_no_more_than_two_answers_are_paused_at_once(store):
    ids = [lasting(store, seconds) for seconds in (64, 16, 4, 1)]
    assert finishing_order(store) == [ids[2], ids[3], ids[1], ids[0]]


def test_an_error_in_the_short_answer_is_its_own_and_it_is_not_tried_inside_another_again(store):
    long, failing = lasting(store, 20), lasting(store, 1)
    assert finishing_order(store, {failing: lambda: 1 / 0}) == [long]
    with store.write() as conn:
        conn.execute(update(jobs_table).values(available_at=columns.AT_ONCE))
        assert dict(conn.execute(select(jobs_table.c.response_id, jobs_table.c.attempts)).all()) == {
            long: 0,
            failing: 1,
        }
        assert not jobs.any_short_live(conn, ASR, 5)


@pytest.mark.parametrize("cause", ["last attempt", "time limit", "stopping"])
def test_a_long_answer_is_not_paused_where_that_could_cost_it_its_result(store, cause):
    store.settings.max_attempts = 1 if cause == "last attempt" else 5
    store.settings.time_limit_s = 1e-9 if cause == "time limit" else 900
    long, *short = (lasting(store, seconds) for seconds in (20, 1, 1))
    order = finishing_order(store, stopping=lambda: cause == "stopping")
    assert order.index(long) == (cause == "time limit") and order[-1] == short[1]


def test_work_from_before_the_clock_was_set_back_is_done_and_ages(any_store, monkeypatch):
    def an_hour_ahead(by=timedelta(hours=1)):
        class Ahead(columns.datetime):
            @classmethod
            def now(cls, zone):
                return real.now(zone) + by

        monkeypatch.setattr(columns, "datetime", Ahead)

    real, any_store.settings.lease_s = columns.datetime, 1e-3
    an_hour_ahead(timedelta(minutes=50))
    of_dead_worker = submit(any_store)
    with any_store.write() as conn:
        jobs.claim(conn, ASR, 20)
        outbox.enqueue(conn, "default", of_dead_worker, 1, "https://hooks.example/")
    an_hour_ahead()
    waiting = submit(any_store)
    monkeypatch.setattr(columns, "datetime", real)

    assert finishing_order(any_store) == [waiting]  # even without a monitor
    sweeper.follow_clock(any_store)
    with any_store.read() as conn:
        assert activity.recent(conn, "default", 1).oldest_s == pytest.approx(600, abs=60)
        assert claims.due_receivers(conn)
    assert finishing_order(any_store) == [of_dead_worker]
