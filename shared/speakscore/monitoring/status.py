"""Whether each stage and each of the monitor's tasks is running."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, func, select, true

from speakscore.db.columns import now
from speakscore.monitoring import queries as monitoring
from speakscore.monitoring import workers
from speakscore.responses.jobs import STAGES
from speakscore.responses.tables import jobs
from speakscore.webhooks.tables import callback_events

STALLED_AFTER_S = 30

_Row = Row[*tuple[Any, ...]]
State = Literal["ok", "stopped", "stalled"]


class StageStatus(BaseModel):
    stage: str
    state: State = Field(
        description="`stopped`: no worker runs, or none for a queue that has work. "
        "`stalled`: the workers run, but take none of the work that waits."
    )
    workers: int = Field(description="Processes that reported in the last 20 s.")
    waiting: int
    in_progress: int | None = Field(
        description="Null for callbacks, where those being sent count as waiting."
    )
    oldest_s: float | None = Field(description="The longest that any of these has been at this stage.")


class ServiceStatus(BaseModel):
    whole_service: bool = Field(
        description="Whether the counts of work are of all tenants, as for an operator."
    )
    stages: list[StageStatus]
    stale_tasks: list[str] = Field(description="The monitor's tasks that have not succeeded lately.")


def _work_by_queue(conn: Connection, tenant: str | None, moment: datetime) -> Sequence[_Row]:
    job, long_ago = jobs.c, moment - timedelta(seconds=STALLED_AFTER_S)
    counted = job.tenant == tenant if tenant else true()
    held = job.lease.is_not(None) & (job.available_at > moment)
    query = select(
        job.stage,
        job.queue,
        func.count().filter(counted, ~held).label("waiting"),
        func.count().filter(counted, held).label("in_progress"),
        func.min(job.queued_at).filter(counted).label("oldest"),
        func.count().filter(job.queued_at < long_ago, job.available_at < long_ago).label("overdue"),
    )
    return conn.execute(query.group_by(job.stage, job.queue)).all()


def _state(queues: list[_Row], beats: list[_Row]) -> State:
    if not beats or {work.queue for work in queues} - {beat.queue for beat in beats}:
        return "stopped"
    busy = {beat.queue for beat in beats if beat.idle_s < STALLED_AFTER_S}
    return "stalled" if any(work.overdue and work.queue not in busy for work in queues) else "ok"


def stages(conn: Connection, tenant: str | None = None) -> list[StageStatus]:
    """Describe each stage. With a tenant, only its work is counted; the state is always the service's."""
    moment, alive = now(), workers.alive(conn)
    by_queue, event = _work_by_queue(conn, tenant, moment), callback_events.c

    def status(stage: str, waiting: int, in_progress: int | None, oldest: datetime | None) -> StageStatus:
        beats = [beat for beat in alive if beat.queue.partition("-")[0] == stage]
        return StageStatus(
            stage=stage,
            state=_state([work for work in by_queue if work.stage == stage], beats),
            workers=len({beat.worker for beat in beats}),
            waiting=waiting,
            in_progress=in_progress,
            oldest_s=max(0.0, round((moment - oldest).total_seconds(), 1)) if oldest else None,
        )

    statuses = []
    for stage in STAGES:
        queues = [work for work in by_queue if work.stage == stage]
        oldest = min((work.oldest for work in queues if work.oldest), default=None)
        statuses.append(
            status(stage, sum(q.waiting for q in queues), sum(q.in_progress for q in queues), oldest)
        )
    outbox = select(func.count(), func.min(event.created_at)).where(event.due_at.is_not(None))
    pending, oldest = conn.execute(outbox.where(event.tenant == tenant if tenant else true())).one()
    return [*statuses, status(workers.CALLBACKS, pending, None, oldest)]


def service_status(conn: Connection, tenant: str | None) -> ServiceStatus:
    return ServiceStatus(
        whole_service=tenant is None, stages=stages(conn, tenant), stale_tasks=monitoring.stale_tasks(conn)
    )
