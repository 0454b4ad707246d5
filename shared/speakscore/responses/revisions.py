"""Saves what a job produces: a revision, its features, its outcome, or shadow scores."""

from sqlalchemy import Connection, bindparam, delete, insert, update

from speakscore.db.columns import now
from speakscore.db.engine import upsert
from speakscore.responses.jobs import Job, Lease
from speakscore.responses.queries import Response
from speakscore.responses.tables import outcomes, response_features, revisions, shadow_scores
from speakscore.responses.tables import responses as responses_table
from speakscore.result import Assessment, Result
from speakscore.webhooks import outbox

_UPDATE = update(responses_table).where(responses_table.c.id == bindparam("answer"))
_DROP_FEATURES = delete(response_features).where(response_features.c.response_id == bindparam("id"))
_ADD_REVISION, _ADD_OUTCOME, _ADD_FEATURES = map(insert, (revisions, outcomes, response_features))


def save(conn: Connection, response: Response, result: Result, cause: str) -> None:
    """Add a revision, and its callback, to an answer that this transaction has locked."""
    shared = {"revision": result.revision, "status": result.status, "bundle_id": response.bundle_id}
    conn.execute(
        _ADD_REVISION,
        shared
        | {"response_id": response.id, "tenant": response.tenant, "cause": cause}
        | {"result": result.model_dump(mode="json"), "created_at": result.updated_at},
    )
    summary = {
        "pending": response.pending and cause == "rating",
        "needs_review": result.needs_review,
        "flags": " ".join(flag.code for flag in result.flags) or None,
        "model_name": result.model.name if result.model else None,
        "model_version": result.model.version if result.model else None,
        "updated_at": result.updated_at,
    }
    conn.execute(_UPDATE, {"answer": response.id, **shared, **summary})
    if response.callback_url:
        outbox.enqueue(conn, response.tenant, response.id, result.revision, response.callback_url)


def _values(assessment: Assessment) -> dict[str, float]:
    return {trait: score.value for trait, score in (assessment.scores or {}).items()}


def save_outcome(conn: Connection, lease: Lease, assessment: Assessment) -> None:
    model, reason = assessment.model, assessment.reason
    row = {
        "tenant": lease.job.tenant,
        "cause": lease.job.purpose,
        "priority": lease.job.priority,
        "status": assessment.status,
        "reason_code": reason.code if reason else None,
        "model_name": model.name if model else None,
        "model_version": model.version if model else None,
        "needs_review": assessment.needs_review,
        "latency_s": max(0.0, (now() - lease.job_created_at).total_seconds()),
        "audio_s": assessment.audio.duration_s if assessment.audio else 0.0,
        "scores": _values(assessment),
    }
    conn.execute(_ADD_OUTCOME, row)


def save_features(conn: Connection, job: Job, data: bytes) -> None:
    if job.purpose != "first":
        conn.execute(_DROP_FEATURES, {"id": job.response_id})
    row = {"response_id": job.response_id, "tenant": job.tenant, "bundle_id": job.bundle_id, "data": data}
    conn.execute(_ADD_FEATURES, row)


def save_shadow(conn: Connection, job: Job, assessment: Assessment) -> None:
    row = {"response_id": job.response_id, "bundle_id": job.bundle_id, "tenant": job.tenant}
    row |= {"status": assessment.status}
    conn.execute(upsert(conn, shadow_scores).on_conflict_do_nothing(), {**row, "scores": _values(assessment)})


def keep_latest(conn: Connection, response: Response) -> None:
    """Abandon the pending revision, so that the latest one stays current."""
    conn.execute(_UPDATE, {"answer": response.id, "pending": False})
