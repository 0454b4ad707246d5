"""Publishes results. A revision, its item's mark, its callback and the end of its job are one transaction."""

import logging
from dataclasses import replace

from sqlalchemy import Connection

from speakscore.db.columns import now
from speakscore.errors import NotFound, SpeakscoreError
from speakscore.items.answers import item_of
from speakscore.items.marking import check_time_limit, mark
from speakscore.models import queries as bundles
from speakscore.ratings import queries as ratings
from speakscore.ratings.settlement import latest_by_machine, settled
from speakscore.responses import jobs, revisions
from speakscore.responses import queries as responses
from speakscore.responses.jobs import Job, Lease, Stage
from speakscore.responses.queries import SITTING, Response
from speakscore.responses.store import Store
from speakscore.result import Assessment, Result
from speakscore.sittings import steps

log = logging.getLogger(__name__)


def publish(conn: Connection, response: Response, assessment: Assessment, cause: str) -> None:
    """Save an answer's next revision, with its final ratings and its item's mark, and advance its test."""
    result = response.result(assessment, now())
    if response.revision:  # only a result can be settled
        result = settled(conn, result)
    if item := item_of(conn, response):
        result = mark(item, result)
        if sitting_id := response.context.get(SITTING):
            result = check_time_limit(item, result)
            steps.record(conn, response.tenant, sitting_id, result)
    revisions.save(conn, response, result, cause)


def rate(store: Store, tenant: str, response_id: str, rating: ratings.Rating) -> Result:
    """Store a rating. A final one also gives the answer a new revision."""
    with store.write() as conn:
        settles = ratings.record(conn, tenant, response_id, rating)
        if settles and (assessment := latest_by_machine(conn, response_id)):
            publish(conn, responses.get(conn, tenant, response_id), assessment, "rating")
        return responses.result(conn, tenant, response_id)


def _start_shadow(conn: Connection, job: Job, language: str, outputs: dict[Stage, bytes]) -> str | None:
    """Queue a job for the shadow model, reusing the stage outputs that its recipe would give too."""
    candidate = bundles.shadow(conn, job.tenant, language)
    if candidate is None or candidate.id == job.bundle_id:
        return None
    try:
        recipe = candidate.recipe()
    except SpeakscoreError:
        log.exception("the shadow model cannot run", extra={"id": job.response_id})
        return None
    if recipe.for_recognition != job.recipe.for_recognition:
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
        revisions.save_shadow(conn, job, assessment)
        return []
    revisions.save_outcome(conn, lease, assessment)
    if failed and job.purpose == "rescore":
        # A failure of the service must not replace an existing result.
        revisions.keep_latest(conn, response)
        return []
    publish(conn, replace(response, bundle_id=job.bundle_id), assessment, job.purpose)
    if failed:
        return []
    revisions.save_features(conn, job, outputs["features"])
    queue = None if job.purpose == "rescore" else _start_shadow(conn, job, response.task.language, outputs)
    return [queue] if queue else []
