"""Ends the tests whose time is up, and erases old ones."""

from datetime import datetime

from sqlalchemy import delete, select

from speakscore.db.columns import now
from speakscore.db.storage import Storage
from speakscore.sittings import queries as sittings
from speakscore.sittings import steps
from speakscore.sittings.tables import sittings as sitting_rows
from speakscore.webhooks import outbox

_ROW = sitting_rows.c
_BATCH = 100


def close_expired(store: Storage) -> None:
    """End the expired tests. One with an answer still being recorded or scored is left for a later call."""
    with store.read() as conn:
        due = conn.execute(
            select(_ROW.tenant, _ROW.id).where(_ROW.stop_reason.is_(None), _ROW.expires_at <= now())
        ).all()
    for tenant, sitting_id in due:
        with store.write() as conn:
            sitting = sittings.find(conn, tenant, sitting_id, lock=True)
            if sitting:
                steps.end_if_expired(conn, sitting)


def erase_rows(store: Storage, sitting_ids: list[str]) -> None:
    with store.write() as conn:
        conn.execute(delete(sitting_rows).where(_ROW.id.in_(sitting_ids)))
        for sitting_id in sitting_ids:
            outbox.forget(conn, sitting_id)
    store.database.scrub()


def erase_before(store: Storage, moment: datetime) -> None:
    """Erase the ended tests that started before `moment`. Their answers expire by their own age."""
    with store.read() as conn:
        old = list(
            conn.scalars(select(_ROW.id).where(_ROW.created_at < moment, _ROW.stop_reason.is_not(None)))
        )
    for start in range(0, len(old), _BATCH):
        erase_rows(store, old[start : start + _BATCH])
