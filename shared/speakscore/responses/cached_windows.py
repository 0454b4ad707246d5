"""What the ASR stage keeps of an answer's windows, from its early jobs until its recording is recognised.

The values are large, so they are files in the audio store. They hold speech, so none may be left behind: a
file's row is written before it, and deleted after it.
"""

import logging
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, delete, exists, insert, select, update

from speakscore.db.columns import new_id, now
from speakscore.errors import NotFound, Unavailable
from speakscore.responses.store import Store
from speakscore.responses.tables import cached_windows, jobs, streams

LONGEST_WRITE = timedelta(minutes=10)

_ROW = cached_windows.c
_WRITTEN = select(_ROW.key, _ROW.blob_key).where(_ROW.response_id == bindparam("id"), _ROW.written)
_NEEDED = exists().where(streams.c.response_id == _ROW.response_id) | exists().where(
    jobs.c.response_id == _ROW.response_id, jobs.c.purpose == "first", jobs.c.stage == "asr"
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredCache:
    """One answer's cache, as one job sees it. A value that cannot be read counts as missing."""

    store: Store
    tenant: str
    response_id: str
    blob_keys: dict[str, str]
    writable: bool

    def get(self, key: str) -> bytes | None:
        try:
            return self.store.blobs.get(self.blob_keys[key]) if key in self.blob_keys else None
        except (NotFound, Unavailable) as error:
            log.warning("a cached window is missing", extra={"id": self.response_id, "error": str(error)})
            return None

    def put(self, key: str, data: bytes) -> None:
        if not self.writable:
            return
        store, blob_key = self.store, f"windows/{new_id()}"
        store.limits.check_disks()  # the reserve is for answers
        row = {"blob_key": blob_key, "response_id": self.response_id, "tenant": self.tenant, "key": key}
        with store.write() as conn:
            conn.execute(insert(cached_windows), row | {"written": False})
        store.blobs.put(blob_key, data)
        with store.write() as conn:
            conn.execute(update(cached_windows).where(_ROW.blob_key == blob_key), {"written": True})
        self.blob_keys[key] = blob_key


def open_cache(store: Store, tenant: str, response_id: str, *, writable: bool) -> StoredCache:
    with store.read() as conn:
        blob_keys = {row.key: row.blob_key for row in conn.execute(_WRITTEN, {"id": response_id})}
    return StoredCache(store, tenant, response_id, blob_keys, writable)


def _delete(store: Store, condition: ColumnElement[bool]) -> None:
    """Delete files and their rows. A row stays while its file may yet be written."""
    settled = _ROW.written | (_ROW.created_at < now() - LONGEST_WRITE)
    with store.read() as conn:
        rows = conn.execute(select(_ROW.blob_key, settled.label("settled")).where(condition)).all()
    if rows:
        store.refuse_wrong_audio_store()
    for row in rows:
        store.blobs.delete(row.blob_key)
    if gone := [{"gone": row.blob_key} for row in rows if row.settled]:
        with store.write() as conn:
            conn.execute(delete(cached_windows).where(_ROW.blob_key == bindparam("gone")), gone)


def erase(store: Store, response_ids: list[str]) -> None:
    _delete(store, _ROW.response_id.in_(response_ids))


def delete_spent(store: Store) -> None:
    """Delete the windows of answers that have been recognised, have failed or have been erased."""
    _delete(store, ~_NEEDED)
