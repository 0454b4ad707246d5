"""Erasing answers, on request and by age: audio, transcript, features, ratings and callbacks."""

import logging

from sqlalchemy import ColumnElement, delete, insert, select

from speakscore.db.columns import AT_ONCE, now
from speakscore.errors import NotFound, Unavailable
from speakscore.responses import cached_windows
from speakscore.responses.queries import audio_key
from speakscore.responses.store import Store
from speakscore.responses.tables import loose_audio, responses, streams

_BATCH = 100

log = logging.getLogger(__name__)


def check(store: Store) -> None:
    """Raise `Unavailable` unless the audio store lets recordings be deleted."""
    try:
        store.blobs.delete(audio_key("health", "never-stored"))
    except Unavailable as error:
        raise Unavailable(f"Recordings cannot be erased. {error}") from error


def delete_audio(store: Store, keys: list[str]) -> None:
    for key in keys:
        store.blobs.delete(key)
    with store.write() as conn:
        conn.execute(delete(loose_audio).where(loose_audio.c.key.in_(keys)))


def delete_orphaned_audio(store: Store) -> None:
    """Delete spent window caches, and the audio that a crash or an outage left from uploads and erasures."""
    cached_windows.delete_spent(store)
    with store.read() as conn:
        keys = list(
            conn.scalars(select(loose_audio.c.key).where(loose_audio.c.delete_at <= now()).limit(_BATCH))
        )
    if keys:
        store.refuse_wrong_audio_store()
        delete_audio(store, keys)


def erase_where(store: Store, condition: ColumnElement[bool]) -> int:
    store.refuse_wrong_audio_store()  # if it is only down, the monitor deletes the audio later
    with store.write() as conn:
        # Another process may be storing these recordings now, so the monitor deletes them once more later.
        closing = set(conn.scalars(select(streams.c.response_id).where(streams.c.ended)))
        rows = conn.execute(
            delete(responses).where(condition).returning(responses.c.tenant, responses.c.id)
        ).all()
        if not rows:
            return 0
        later = now() + cached_windows.LONGEST_WRITE
        loose = [
            {
                "key": audio_key(*row),
                "tenant": row.tenant,
                "delete_at": later if row.id in closing else AT_ONCE,
            }
            for row in rows
        ]
        conn.execute(insert(loose_audio), loose)
    for row in rows:
        log.info("erased", extra={"id": row.id, "tenant": row.tenant})
    store.database.scrub()
    delete_audio(store, [audio_key(*row) for row in rows if row.id not in closing])
    for row in rows:
        if row.id in closing:
            store.blobs.delete(audio_key(*row))
    cached_windows.erase(store, [row.id for row in rows])
    return len(rows)


def erase(store: Store, tenant: str, response_id: str) -> None:
    """Erase one answer. A worker that is processing it loses its lease and saves nothing."""
    if not erase_where(store, (responses.c.id == response_id) & (responses.c.tenant == tenant)):
        raise NotFound(f"There is no answer with the id {response_id!r}.")
