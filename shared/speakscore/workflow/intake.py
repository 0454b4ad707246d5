"""Accepting an answer: once `submit` returns, audio, row and job are on disk."""

import json
import logging
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select

from speakscore.audio import decoding
from speakscore.db.columns import new_id, now
from speakscore.db.engine import upserts
from speakscore.errors import KeyReused, Refusal, Unavailable
from speakscore.items import answers
from speakscore.languages import get_language
from speakscore.models import queries as bundles
from speakscore.models.queries import StoredBundle
from speakscore.models.recipe import recipe_for
from speakscore.records import Recipe
from speakscore.responses import erasure, jobs, streams
from speakscore.responses import queries as responses
from speakscore.responses.queries import CHOSEN_MODEL, INTERRUPTED, model_columns
from speakscore.responses.store import Store
from speakscore.responses.submission import Submission
from speakscore.responses.tables import loose_audio
from speakscore.responses.tables import responses as responses_table
from speakscore.result import Result
from speakscore.webhooks import urls

MAX_METADATA_BYTES = 16 * 1024
_UPLOAD_GRACE = timedelta(hours=1)
_ROW = responses_table.c
_BY_KEY = select(_ROW.id, _ROW.fingerprint).where(
    _ROW.tenant == bindparam("tenant"), _ROW.idempotency_key == bindparam("key")
)
_INSERT_UNLESS_RETRIED = {
    name: statement.on_conflict_do_nothing().returning(_ROW.id)
    for name, statement in upserts(responses_table).items()
}
_ADD_ORPHAN = insert(loose_audio)
_REMOVE_ORPHAN = delete(loose_audio).where(loose_audio.c.key == bindparam("key"))

# Is called with a new answer's id in the transaction that stores its row, and may raise to refuse it.
Within = Callable[[Connection, str], None]

log = logging.getLogger(__name__)


def check_metadata_and_callback(metadata: dict[str, Any], url: str | None) -> None:
    try:
        size = len(json.dumps(metadata, ensure_ascii=False, allow_nan=False).encode())
    except ValueError as error:
        raise Refusal(f"metadata is not valid JSON: {error}") from None
    if size > MAX_METADATA_BYTES:
        raise Refusal(f"metadata takes {size} bytes, and the limit is {MAX_METADATA_BYTES}.")
    if url:
        urls.check(url)


def by_idempotency_key(conn: Connection, submission: Submission) -> Row[str, str] | None:
    """Return the `id` and `fingerprint` of the answer that has the submission's key, if there is one."""
    if not (key := submission.idempotency_key):
        return None
    return conn.execute(_BY_KEY, {"tenant": submission.tenant, "key": key}).first()


def key_reused(conn: Connection, tenant: str, response_id: str) -> KeyReused:
    detail = f"The Idempotency-Key was used for the answer {response_id}, with other audio or fields."
    stream = streams.find(conn, tenant, response_id)
    if (stream and not stream.ended) or INTERRUPTED in responses.get(conn, tenant, response_id).context:
        detail += " That answer was streamed, and may be incomplete. To send all of it again, use a new key."
    return KeyReused(detail)


def _earlier_result(conn: Connection, submission: Submission, fingerprint: str) -> Result | None:
    if (row := by_idempotency_key(conn, submission)) is None:
        return None
    if row.fingerprint != fingerprint:
        raise key_reused(conn, submission.tenant, row.id)
    return responses.result(conn, submission.tenant, row.id)


@dataclass(frozen=True)
class Admitted:
    """A submission that may be stored, with its item's task and its model."""

    submission: Submission
    bundle: StoredBundle | None
    recipe: Recipe
    result: Result


def admit(store: Store, conn: Connection, submission: Submission) -> Admitted:
    """Check all but the audio, apply the limits, and choose the model."""
    check_metadata_and_callback(submission.metadata, submission.callback_url)
    if submission.item_id is not None:
        submission = answers.with_item(conn, submission)
    language = get_language(submission.task.language).code
    bundle = bundles.resolve(conn, submission.tenant, language, submission.model)
    recipe = bundle.recipe() if bundle else recipe_for(None, language)
    store.limits.check_disks()
    store.limits.admit(conn, submission.tenant, submission.priority)
    moment = now()
    result = Result(
        **{name: getattr(submission, name) for name in ("item_id", "speaker", "group", "metadata")},
        id=new_id(),
        status="queued",
        language=language,
        model=bundle.model_name if bundle else None,
        created_at=moment,
        updated_at=moment,
    )
    return Admitted(submission, bundle, recipe, result)


def insert_answer(conn: Connection, admitted: Admitted, fingerprint: str, audio_s: int | None) -> bool:
    """Insert the answer's row. Returns False if a retry with the same idempotency key got there first."""
    submission, result = admitted.submission, admitted.result
    copied = ("tenant", "item_id", "speaker", "group", "priority", "callback_url", "idempotency_key")
    row = {name: getattr(submission, name) for name in (*copied, "metadata")}
    row["context"] = submission.context | ({CHOSEN_MODEL: submission.model} if submission.model else {})
    row |= {"id": result.id, "created_at": result.created_at, "updated_at": result.created_at}
    row |= {"status": "queued", "pending": True, "revision": 0, "needs_review": False}
    row |= {"language": submission.task.language, "task": asdict(submission.task)}
    row |= {
        "fingerprint": fingerprint,
        "lottery": random.random(),
        "audio_s": audio_s,
        **model_columns(admitted.bundle),
    }
    return conn.scalar(_INSERT_UNLESS_RETRIED[conn.dialect.name], row) is not None


def estimated_seconds(audio: bytes) -> int:
    """Return a recording's length for scheduling. Raises `AudioError` if it is plainly no audio."""
    return max(1, round(decoding.check(audio)))


def submit(store: Store, submission: Submission, within: Within | None = None) -> Result:
    """Store an answer and queue its job."""
    tenant = submission.tenant
    fingerprint = submission.fingerprint() if submission.idempotency_key else ""
    with store.read() as conn:
        if earlier := _earlier_result(conn, submission, fingerprint):
            return earlier
        audio_s = estimated_seconds(submission.audio)
        admitted = admit(store, conn, submission)
    if store.blobs.folder:  # its mount can drop at any time
        store.check_recordings()

    result, bundle = admitted.result, admitted.bundle
    key = responses.audio_key(tenant, result.id)
    job = jobs.Job(
        tenant,
        result.id,
        "first",
        submission.priority,
        bundle.id if bundle else None,
        admitted.recipe,
        audio_s,
    )
    with store.write() as conn:
        conn.execute(_ADD_ORPHAN, {"key": key, "tenant": tenant, "delete_at": now() + _UPLOAD_GRACE})
    try:
        store.blobs.put(key, submission.audio)
        with store.write() as conn:
            if insert_answer(conn, admitted, fingerprint, audio_s):
                if not conn.execute(_REMOVE_ORPHAN, {"key": key}).rowcount:
                    raise Unavailable("Storing the audio took too long. Send it again.")
                jobs.add(conn, job)
                if within:
                    within(conn, result.id)
            elif (earlier := _earlier_result(conn, submission, fingerprint)) is None:
                raise Unavailable("The answer with this Idempotency-Key was being erased. Send it again.")
    except Unavailable:
        raise  # The commit may have gone through. If it has not, the monitor deletes the audio.
    except Exception:
        _discard(store, key)
        raise
    if earlier:
        _discard(store, key)
        return earlier
    store.broker.wake(job.queue("asr"))
    log.info("accepted", extra={"id": result.id, "tenant": tenant, "bytes": len(submission.audio)})
    return result


def _discard(store: Store, key: str) -> None:
    with suppress(Unavailable):
        erasure.delete_audio(store, [key])
