from datetime import timedelta

import pytest
from sqlalchemy import update

from speakscore.db.columns import now
from speakscore.monitoring import workers
from speakscore.monitoring.tables import monitor_tasks, worker_heartbeats
from speakscore.responses import jobs
from speakscore.responses.tables import jobs as jobs_table
from tests.support.service import client_for, new_tenant
from tests.support.stored import submit
from tests.support.toy_worker import QUEUES
from tests.support.traffic import report_alive


def stages(api, *fields, **options):
    reply = api.get("/v1/status", **options).json()
    return {stage["stage"]: tuple(stage[name] for name in fields) for stage in reply["stages"]}


def troubled(api):
    return {stage: state for stage, (state,) in stages(api, "state").items() if state != "ok"}


def test_an_operator_sees_all_waiting_work_and_a_tenant_its_own(any_store):
    api, other = client_for(any_store), new_tenant(any_store, "other")
    report_alive(any_store)
    submit(any_store), submit(any_store), submit(any_store, "other")
    with any_store.write() as conn:
        jobs.claim(conn, QUEUES[0], 60)
        workers.beat(conn, "second", QUEUES[:1])
    fields = ("state", "workers", "waiting", "in_progress")
    assert stages(api, *fields)["asr"] == ("ok", 2, 2, 1)
    assert stages(api, *fields, headers=other)["asr"] == ("ok", 2, 1, 0)
    assert len(api.get("/v1/responses?status=unfinished").json()["items"]) == 2


@pytest.mark.parametrize("seconds", [-25, 3600])
def test_a_stage_whose_worker_fell_silent_is_named(store, api, seconds):
    report_alive(store)
    assert troubled(api) == {}
    with store.write() as conn:
        silent = update(worker_heartbeats).where(worker_heartbeats.c.queue == "scoring-v2")
        conn.execute(silent.values(seen_at=now() + timedelta(seconds=seconds)))
        conn.execute(
            update(monitor_tasks)
            .filter_by(task="sweep")
            .values(succeeded_at=now() + timedelta(seconds=2 * seconds))
        )
    assert (troubled(api), api.get("/v1/status").json()["stale_tasks"]) == ({"scoring": "stopped"}, ["sweep"])
    metrics = api.get("/metrics").text
    assert (
        'speakscore_stage_up{stage="scoring"} 0' in metrics
        and 'speakscore_stage_up{stage="asr"} 1' in metrics
    )
    assert 'speakscore_stage_workers{stage="scoring"} 0' in metrics


def test_work_that_no_running_worker_takes_is_named_but_not_a_backlog(store, api):
    report_alive(store)
    submit(store)
    with store.write() as conn:
        conn.execute(update(jobs_table).values(queued_at=now() - timedelta(minutes=5)))
    assert troubled(api) == {}
    with store.write() as conn:
        conn.execute(update(worker_heartbeats).values(idle_s=40))
    assert troubled(api) == {"asr": "stalled"}
    with store.write() as conn:
        conn.execute(update(jobs_table).values(queue="asr-of-another-recogniser"))
    assert troubled(api) == {"asr": "stopped"}
