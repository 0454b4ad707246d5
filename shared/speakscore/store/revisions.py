"""Writing results. A revision, its callback and the end of its job are one transaction."""

import logging
from dataclasses import replace

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from speakscore.assessment import Assessment, Score
from speakscore.errors import SpeakscoreError
from speakscore.result import Result, Settlement
from speakscore.store import bundles, callbacks, item_hooks, jobs, responses, tables
from speakscore.store.database import upsert
from speakscore.store.errors import NotFound
from speakscore.store.jobs import Job, Lease, Stage
from speakscore.store.responses import Response
from speakscore.store.tables import now, outcomes, ratings, response_features, revisions, shadow_scores

_FINALS = select(ratings).where(ratings.c.response_id == bindparam("id"), ratings.c.final)
_CHANGE = update(tables.responses).where(tables.responses.c.id == bindparam("answer"))
_DROP_FEATURES = delete(response_features).where(response_features.c.response_id == bindparam("id"))
_ADD_REVISION, _ADD_OUTCOME, _ADD_FEATURES = map(insert, (revisions, outcomes, response_features))

log = logging.getLogger(__name__)


def _settled(conn: Connection, result: Result) -> Result:
    """Final ratings stand above the machine's scores, also above those of a later rescore."""
    finals = conn.execute(_FINALS, {"id": result.id}).all()
    if not finals:
        return result
    scores = dict(result.scores or {})
    for row in finals:
        scale = (row.scale_low, row.scale_high)
        scores[row.trait] = Score(value=row.value, low=row.value, high=row.value, scale=scale)
    settlement = Settlement(
        raters={row.trait: row.rater for row in finals},
        machine_scores=result.scores,
        machine_reason=result.reason,
    )
    changes = {"status": "scored", "reason": None, "needs_review": False}
    return result.model_copy(update=changes | {"scores": scores, "settled": settlement})


def latest_by_machine(conn: Connection, response_id: str) -> Result | None:
    """The machine's own verdict, without final ratings. Its `needs_review` may have been settled."""
    query = select(revisions.c.result).where(revisions.c.response_id == response_id)
    query = query.where(revisions.c.cause != "rating").order_by(revisions.c.revision.desc()).limit(1)
    if (stored := conn.scalar(query)) is None:
        return None
    result = Result.model_validate(stored)
    if not (settled := result.settled):
        return result
    status = "scored" if settled.machine_scores else "unscorable"
    verdict = {"status": status, "scores": settled.machine_scores, "reason": settled.machine_reason}
    return result.model_copy(update=verdict | {"settled": None})


def save(conn: Connection, response: Response, assessment: Assessment, cause: str) -> Result:
    """Add a revision to an answer that this transaction has locked."""
    result = response.result(assessment, now())
    if response.revision:  # only a result can be settled
        result = _settled(conn, result)
    if response.item_id is not None:
        result = item_hooks.complete(conn, response, result)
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
        "model_name": result.model.name if result.model else None,
        "model_version": result.model.version if result.model else None,
        "updated_at": result.updated_at,
    }
    conn.execute(_CHANGE, {"answer": response.id, **shared, **summary})
    if response.callback_url:
        callbacks.enqueue(conn, response.tenant, response.id, result.revision, response.callback_url)
    return result


def _values(assessment: Assessment) -> dict[str, float]:
    return {trait: score.value for trait, score in (assessment.scores or {}).items()}


def _save_outcome(conn: Connection, lease: Lease, assessment: Assessment) -> None:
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


def _save_features(conn: Connection, job: Job, data: bytes) -> None:
    if job.purpose != "first":
        conn.execute(_DROP_FEATURES, {"id": job.response_id})
    row = {"response_id": job.response_id, "tenant": job.tenant, "bundle_id": job.bundle_id, "data": data}
    conn.execute(_ADD_FEATURES, row)


def _save_shadow(conn: Connection, job: Job, assessment: Assessment) -> None:
    row = {"response_id": job.response_id, "bundle_id": job.bundle_id, "tenant": job.tenant}
    row |= {"status": assessment.status}
    conn.execute(upsert(conn, shadow_scores).on_conflict_do_nothing(), {**row, "scores": _values(assessment)})


def _start_shadow(conn: Connection, job: Job, language: str, outputs: dict[Stage, bytes]) -> str | None:
    """It starts from the last output that its recipe would have given too."""
    candidate = bundles.shadow(conn, job.tenant, language)
    if candidate is None or candidate.id == job.bundle_id:
        return None
    try:
        recipe = candidate.recipe()
    except SpeakscoreError:
        log.exception("the shadow model cannot run", extra={"id": job.response_id})
        return None
    if replace(recipe, families=job.recipe.families, unit=job.recipe.unit) != job.recipe:
        outputs = {}
    elif recipe != job.recipe:
        outputs = {stage: data for stage, data in outputs.items() if stage == "asr"}
    return jobs.add(
        conn, Job(job.tenant, job.response_id, "shadow", "background", candidate.id, recipe), outputs
    )


def finish(
    conn: Connection, lease: Lease, assessment: Assessment, outputs: dict[Stage, bytes]
) -> list[str] | None:
    """End a job. Returns the queues to wake, or None, having saved nothing, if the lease is lost."""
    job, failed = lease.job, assessment.status == "failed"
    try:
        response = responses.get(conn, job.tenant, job.response_id, lock=True)
    except NotFound:
        return None
    if not jobs.remove(conn, lease):
        return None
    if job.purpose == "shadow":
        _save_shadow(conn, job, assessment)
        return []
    _save_outcome(conn, lease, assessment)
    if failed and job.purpose == "rescore":
        # The service's own fault must not take away a result that stands.
        conn.execute(_CHANGE, {"answer": response.id, "pending": False})
        return []
    save(conn, replace(response, bundle_id=job.bundle_id), assessment, job.purpose)
    if failed:
        return []
    _save_features(conn, job, outputs["features"])
    queue = None if job.purpose == "rescore" else _start_shadow(conn, job, response.task.language, outputs)
    return [queue] if queue else []
