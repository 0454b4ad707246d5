"""Ends expired tests, and erases answers and tests that are past the retention period."""

import time
from datetime import timedelta

from sqlalchemy import select

from speakscore.db.columns import now
from speakscore.responses.erasure import erase_where
from speakscore.responses.store import Store
from speakscore.responses.tables import responses
from speakscore.sittings import expiry

_BATCH = 100
_RETENTION_PASS_S = 20


def apply_retention(store: Store) -> int:
    """End expired tests, and erase finished work past its retention. A long job resumes at the next call."""
    expiry.close_expired(store)
    if store.settings.retention_days is None:
        return 0
    oldest = now() - timedelta(days=store.settings.retention_days)
    expiry.erase_before(store, oldest)
    batch = select(responses.c.id).where(responses.c.created_at < oldest, ~responses.c.pending).limit(_BATCH)
    count, deadline = 0, time.monotonic() + _RETENTION_PASS_S
    while time.monotonic() < deadline and (erased := erase_where(store, responses.c.id.in_(batch))):
        count += erased
    return count
