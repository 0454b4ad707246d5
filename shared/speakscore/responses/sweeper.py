"""Recovery of work whose message or worker was lost, or that was queued before the clock was set back."""

import logging
from datetime import timedelta

from sqlalchemy import bindparam, select, update

from speakscore.db.columns import now
from speakscore.responses import jobs
from speakscore.responses.store import Store
from speakscore.responses.tables import jobs as jobs_table
from speakscore.webhooks.tables import callback_events

INTERVAL_S = 2.0
_CLOCK_TOLERANCE = timedelta(seconds=5)
_JOB, _EVENT = jobs_table.c, callback_events.c

log = logging.getLogger(__name__)


def sweep(store: Store) -> list[str]:
    """Wake each queue that has a job due, and return their names. Any number of sweepers may run."""
    with store.read() as conn:
        queues = jobs.due_queues(conn)
    for queue in queues:
        store.broker.wake(queue)
    return queues


def follow_clock(store: Store) -> None:
    """Backdate jobs and callbacks from the future, which would otherwise wait for it with an age of 0."""
    moment = now()
    early_job = _JOB.created_at > moment + _CLOCK_TOLERANCE
    early_event = _EVENT.due_at.is_not(None) & (_EVENT.created_at > moment + _CLOCK_TOLERANCE)
    with store.read() as conn:
        early = conn.execute(
            select(_JOB.id, _JOB.created_at, _JOB.queued_at).where(early_job).order_by(_JOB.id)
        ).all()
        if not early and conn.scalar(select(_EVENT.number).where(early_event).limit(1)) is None:
            return
    log.warning("waiting work dates from the future: a clock was set back, or the machines' clocks differ")
    with store.write() as conn:
        conn.execute(update(callback_events).where(early_event).values(created_at=moment, due_at=moment))
        if not early:
            return
        # A live worker renews its lease within this time.
        lease_end = moment + timedelta(seconds=store.settings.lease_s)
        conn.execute(
            update(jobs_table).where(early_job, _JOB.available_at > lease_end).values(available_at=lease_end)
        )
        # The size of the step is unknown, but the newest time shows the least that it can have been.
        step = max(max(job.created_at, job.queued_at) for job in early) - moment
        times = [
            {
                "job_id": job.id,
                "created_at": job.created_at - step,
                "queued_at": max(job.created_at, job.queued_at) - step,
            }
            for job in early
        ]
        conn.execute(update(jobs_table).where(_JOB.id == bindparam("job_id")), times)
