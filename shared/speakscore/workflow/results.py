"""Publishes results. A revision, its item's mark, its callback and the end of its job are one transaction."""

import logging
from dataclasses import replace

from sqlalchemy import Connection

from speakscore.db.columns import now
from speakscore.errors import NotFound, SpeakscoreError
from speakscore.items.answers import item_of
from speakscore.items.item import DEFAULT_TRAIT, BankItem
from speakscore.items.marking import check_time_limit, flagged, mark
from speakscore.models import queries as bundles
from speakscore.ratings.settlement import settled
from speakscore.responses import jobs, revisions
from speakscore.responses import queries as responses
from speakscore.responses.jobs import Job, Lease, Stage
from speakscore.responses.queries import COLLECTED, INTERRUPTED, LATE_START, SITTING, Response
from speakscore.result import Assessment, Flag
from speakscore.sittings import steps

log = logging.getLogger(__name__)


def deciding_trait(conn: Connection, response: Response, item: BankItem | None) -> str | None:
    """Return the trait that an answer is judged by: its item's, or else `overall` if its model has that."""
    if item:
        return item.trait
    traits = bundles.by_id(conn, response.bundle_id).manifest.traits if response.bundle_id else {}
    return DEFAULT_TRAIT if DEFAULT_TRAIT in traits else None


def publish(conn: Connection, response: Response, assessment: Assessment, cause: str) -> None:
    """Save an answer's next revision, with its final ratings and its item's mark, and move its test on."""
    result, item = response.result(assessment, now()), item_of(conn, response)
    sitting_id = response.context.get(SITTING)
    if response.revision:  # only a result can be settled
        result = settled(conn, result, deciding_trait(conn, response, item))
    for code in (INTERRUPTED, LATE_START):
        if result.audio and (why := response.context.get(code)):
            result = flagged(result, [Flag(code=code, detail=why)])
    if item:
        result = mark(item, result)
        if sitting_id and COLLECTED not in response.context:
            result = check_time_limit(item, result)
    if sitting_id:
        steps.record(conn, response.tenant, sitting_id, result)
    revisions.save(conn, response, result, cause)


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
        conn,
        replace(job, purpose="shadow", priority="background", bundle_id=candidate.id, recipe=recipe),
        outputs,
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
