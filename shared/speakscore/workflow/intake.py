"""Accepting an answer: once `submit` returns, audio, row and job are on disk."""

import json
import logging
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select

from speakscore.audio import decoding
from speakscore.db.columns import new_id, now
from speakscore.db.engine import upserts
from speakscore.errors import KeyReused, Refusal, Unavailable
from speakscore.items import answers
from speakscore.languages import get_language
from speakscore.models import queries as bundles
from speakscore.models.queries import StoredBundle
from speakscore.models.recipe import recipe_for
from speakscore.responses import erasure, jobs
from speakscore.responses import queries as responses
from speakscore.responses.queries import CHOSEN_MODEL, model_columns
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


def _earlier_result(conn: Connection, submission: Submission, fingerprint: str) -> Result | None:
    if not (key := submission.idempotency_key):
        return None
    if (row := conn.execute(_BY_KEY, {"tenant": submission.tenant, "key": key}).first()) is None:
        return None
    if row.fingerprint != fingerprint:
        raise KeyReused(f"The Idempotency-Key was used for the answer {row.id}, with other audio or fields.")
    return responses.result(conn, submission.tenant, row.id)


def _insert(
    conn: Connection,
    result: Result,
    submission: Submission,
    fingerprint: str,
    bundle: StoredBundle | None,
    audio_s: int,
) -> bool:
    """Insert the answer's row. Returns False if a retry with the same idempotency key got there first."""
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
        **model_columns(bundle),
    }
    return conn.scalar(_INSERT_UNLESS_RETRIED[conn.dialect.name], row) is not None


def submit(
    store: Store, submission: Submission, within: Callable[[Connection, str], None] | None = None
) -> Result:
    """Store an answer and queue its job.

    `within` is called with the new id inside the transaction that stores the row, and may raise to refuse.
    """
    tenant = submission.tenant
    fingerprint = submission.fingerprint() if submission.idempotency_key else ""
    with store.read() as conn:
        if earlier := _earlier_result(conn, submission, fingerprint):
            return earlier
        check_metadata_and_callback(submission.metadata, submission.callback_url)
        audio_s = max(1, round(decoding.check(submission.audio)))
        if submission.item_id is not None:
            submission = answers.with_item(conn, submission)
        language = get_language(submission.task.language).code
        bundle = bundles.resolve(conn, tenant, language, submission.model)
        recipe = bundle.recipe() if bundle else recipe_for(None, language)
        store.limits.check_disks()
        store.limits.admit(conn, tenant, submission.priority)
    if store.blobs.folder:  # its mount can drop at any time
        store.check_recordings()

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
    key = responses.audio_key(tenant, result.id)
    job = jobs.Job(
        tenant, result.id, "first", submission.priority, bundle.id if bundle else None, recipe, audio_s
    )
    with store.write() as conn:
        conn.execute(_ADD_ORPHAN, {"key": key, "tenant": tenant, "delete_at": moment + _UPLOAD_GRACE})
    try:
        store.blobs.put(key, submission.audio)
        with store.write() as conn:
            if _insert(conn, result, submission, fingerprint, bundle, audio_s):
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
