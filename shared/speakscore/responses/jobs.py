"""The job table: scheduling of waiting work, and the leases on it.

A job is available when `available_at` has passed, whether it is new, due for a retry, or left by a worker
that died. Tenants share a queue by seconds of audio (start-time fair queueing): a job's `turn` is where its
tenant's last in that queue ends, or, for a tenant with nothing waiting, the turn that is being served.
"""

import hashlib
import re
import secrets
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

import msgspec
from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update

from speakscore.db.columns import AT_ONCE, now
from speakscore.records import Recipe
from speakscore.responses.tables import handoffs, jobs, responses

Stage = Literal["asr", "features", "scoring"]
Purpose = Literal["first", "requeue", "rescore", "shadow", "early"]

STAGES: tuple[Stage, ...] = ("asr", "features", "scoring")
PRIORITIES = ("live", "bulk", "background")
# The purpose and the priority of a job that recognises an answer's closed windows while its audio arrives.
EARLY: Literal["early"] = "early"


@dataclass(frozen=True)
class Job:
    tenant: str
    response_id: str
    purpose: Purpose
    priority: str
    bundle_id: int | None
    recipe: Recipe
    audio_s: int  # an estimate, of at least 1

    def queue(self, stage: Stage) -> str:
        return stage_queue(stage, self.recipe)


@dataclass(frozen=True)
class Lease:
    """One worker's right to one stage of a job."""

    job: Job
    job_id: int
    stage: Stage
    token: str
    attempt: int
    previous_worker_died: bool  # the last holder neither finished nor gave the job back
    wait_s: float
    job_created_at: datetime

    @property
    def held(self) -> dict[str, Any]:
        """Return the bind parameters of the `_HELD` condition."""
        return {"job_id": self.job_id, "token": self.token}


def stage_queue(stage: Stage, recipe: Recipe) -> str:
    """A queue for each feature version and recogniser, so that a worker gets only what it can run."""
    name: str = stage
    if stage == "asr":
        readable = re.sub(r"[^a-z0-9]+", "-", recipe.recogniser.lower())[-32:].strip("-")
        name += f"-{readable}-{hashlib.sha256(recipe.recogniser.encode()).hexdigest()[:6]}"
    return name if recipe.feature_version == 1 else f"{name}-v{recipe.feature_version}"


# Every answer runs these, and building a statement takes longer than running it.
_IN_QUEUE = (jobs.c.queue == bindparam("queue")) & (jobs.c.priority == bindparam("priority"))
_DUE = jobs.c.available_at <= bindparam("now")
_HEAD = select(jobs).where(_IN_QUEUE, _DUE).order_by(jobs.c.turn, jobs.c.id).limit(1)
_TAKE_HEAD = _HEAD.with_for_update(skip_locked=True)
_TURNS = select(
    _HEAD.with_only_columns(jobs.c.turn).scalar_subquery(),
    select(jobs.c.turn + jobs.c.audio_s)
    .where(_IN_QUEUE, jobs.c.tenant == bindparam("tenant"))
    .order_by(jobs.c.turn.desc())
    .limit(1)
    .scalar_subquery(),
)
# One that has been tried before may be what killed its worker.
_SHORT_HEAD = _HEAD.where(jobs.c.audio_s <= bindparam("max_audio_s"), jobs.c.attempts == 0)
_TAKE_SHORT_HEAD = _SHORT_HEAD.with_for_update(skip_locked=True)
_ADD = insert(jobs).returning(jobs.c.id)
_ANY_DUE = select(jobs.c.id).where(jobs.c.queue == bindparam("queue"), _DUE).limit(1)
_BY_ID = jobs.c.id == bindparam("job_id")
_HELD = _BY_ID & (jobs.c.lease == bindparam("token"))
_LEASE, _UPDATE, _REMOVE = update(jobs).where(_BY_ID), update(jobs).where(_HELD), delete(jobs).where(_HELD)
_QUEUED = select(responses.c.id).where(responses.c.id == bindparam("answer"), responses.c.status == "queued")
# Waiting for the answer's lock while holding the job's could deadlock with an erasure.
_START = update(responses).where(responses.c.id.in_(_QUEUED.with_for_update(skip_locked=True)))
_OF_ANSWER = select(jobs.c.id).where(jobs.c.response_id == bindparam("answer")).limit(1)
_SAVE_OUTPUT = insert(handoffs)
_OUTPUTS = select(handoffs.c.stage, handoffs.c.data).where(handoffs.c.job_id == bindparam("job_id"))


def _queue_columns(conn: Connection, job: Job, stage: Stage) -> dict[str, Any]:
    """Return the column values that queue a job for a stage."""
    moment, queue = now(), job.queue(stage)
    parameters = {"queue": queue, "priority": job.priority, "tenant": job.tenant, "now": moment}
    served, tenant_end = conn.execute(_TURNS, parameters).one()
    turn = max(served or 0, tenant_end or 0)
    columns = {"stage": stage, "queue": queue, "turn": turn, "attempts": 0, "lease": None}
    return columns | {"available_at": AT_ONCE, "queued_at": moment}


def add(conn: Connection, job: Job, done: dict[Stage, bytes] | None = None) -> str:
    """Queue a job and return the queue to wake. `done` holds the outputs of stages that need not run."""
    stage = STAGES[len(done or ())]
    job_id = conn.scalar(_ADD, asdict(job) | _queue_columns(conn, job, stage))
    for earlier, data in (done or {}).items():
        conn.execute(_SAVE_OUTPUT, {"job_id": job_id, "stage": earlier, "tenant": job.tenant, "data": data})
    return job.queue(stage)


def any_due(conn: Connection, queue: str) -> bool:
    return conn.scalar(_ANY_DUE, {"queue": queue, "now": now()}) is not None


def due_queues(conn: Connection) -> list[str]:
    """List the queues that have a job due.

    It skips through the index from name to name, so a long backlog costs no more than a short one.
    """
    queues = [""]
    while following := conn.scalar(select(func.min(jobs.c.queue)).where(jobs.c.queue > queues[-1])):
        queues.append(following)
    return [queue for queue in queues[1:] if any_due(conn, queue)]


def claim(
    conn: Connection, queue: str, lease_s: float, priorities: tuple[str, ...] = PRIORITIES
) -> Lease | None:
    """Take the next job. The attempt is counted before the work, so that a crash counts too."""
    moment = now()
    heads = (
        conn.execute(_TAKE_HEAD, {"queue": queue, "priority": p, "now": moment}).first() for p in priorities
    )
    row = next(filter(None, heads), None)
    return _lease(conn, row, moment, lease_s) if row else None


def _short_live(queue: str, max_audio_s: int) -> dict[str, Any]:
    return {"queue": queue, "priority": "live", "max_audio_s": max_audio_s, "now": now()}


def any_short_live(conn: Connection, queue: str, max_audio_s: int) -> bool:
    return conn.execute(_SHORT_HEAD, _short_live(queue, max_audio_s)).first() is not None


def claim_short_live(conn: Connection, queue: str, max_audio_s: int, lease_s: float) -> Lease | None:
    """Take the next live job that is this short and has not been tried."""
    row = conn.execute(_TAKE_SHORT_HEAD, _short_live(queue, max_audio_s)).first()
    return _lease(conn, row, now(), lease_s) if row else None


def _lease(conn: Connection, row: Row[Any], moment: datetime, lease_s: float) -> Lease:
    token, until = secrets.token_hex(8), moment + timedelta(seconds=lease_s)
    conn.execute(
        _LEASE, {"job_id": row.id, "lease": token, "attempts": row.attempts + 1, "available_at": until}
    )
    if row.stage == "asr":
        conn.execute(_START, {"answer": row.response_id, "status": "processing", "updated_at": moment})
    recipe = msgspec.convert(row.recipe, Recipe)
    return Lease(
        job=Job(row.tenant, row.response_id, row.purpose, row.priority, row.bundle_id, recipe, row.audio_s),
        job_id=row.id,
        stage=row.stage,
        token=token,
        attempt=row.attempts + 1,
        previous_worker_died=row.lease is not None,
        wait_s=max(0.0, (moment - row.queued_at).total_seconds()),
        job_created_at=row.created_at,
    )


def _update(conn: Connection, lease: Lease, values: dict[str, Any]) -> bool:
    return conn.execute(_UPDATE, lease.held | values).rowcount == 1


def renew(conn: Connection, lease: Lease, lease_s: float) -> bool:
    return _update(conn, lease, {"available_at": now() + timedelta(seconds=lease_s)})


def release(conn: Connection, lease: Lease, retry_in_s: float, *, counted: bool = True) -> bool:
    attempts = lease.attempt if counted else lease.attempt - 1
    retry_at = now() + timedelta(seconds=retry_in_s)
    return _update(conn, lease, {"lease": None, "attempts": attempts, "available_at": retry_at})


def advance(conn: Connection, lease: Lease, output: bytes) -> str | None:
    """Save a stage's output and queue the next stage. Returns its queue, or None if the lease is lost."""
    job, stage = lease.job, STAGES[STAGES.index(lease.stage) + 1]
    if not _update(conn, lease, _queue_columns(conn, job, stage)):
        return None
    row = {"job_id": lease.job_id, "stage": lease.stage, "tenant": job.tenant, "data": output}
    conn.execute(_SAVE_OUTPUT, row)
    return job.queue(stage)


def outputs(conn: Connection, lease: Lease) -> dict[Stage, bytes]:
    if lease.stage == STAGES[0]:
        return {}
    return {row.stage: row.data for row in conn.execute(_OUTPUTS, {"job_id": lease.job_id})}


def has_job(conn: Connection, response_id: str) -> bool:
    return conn.scalar(_OF_ANSWER, {"answer": response_id}) is not None


def remove_waiting(conn: Connection, response_id: str) -> None:
    conn.execute(delete(jobs).where(jobs.c.response_id == response_id, jobs.c.lease.is_(None)))


def remove(conn: Connection, lease: Lease) -> bool:
    return conn.execute(_REMOVE, lease.held).rowcount == 1
