"""Waiting for what a browser streams."""

from sqlalchemy import func, select

from speakscore.responses import jobs
from speakscore.responses.store import Store
from speakscore.responses.tables import jobs as job_rows
from speakscore.responses.tables import streams
from speakscore.result import Assessment
from tests.support.servers import eventually
from tests.support.stored import finish

_HALF_A_SECOND = 4000  # bytes, at the recorder's bit rate


def more_is_stored(store: Store) -> None:
    """Wait until the open answers have grown by about half a second of audio."""

    def stored() -> int:
        with store.read() as conn:
            return conn.scalar(select(func.coalesce(func.sum(streams.c.total_bytes), 0)))

    before = stored()
    eventually(lambda: stored() >= before + _HALF_A_SECOND)


def finish_next(store: Store, assessment: Assessment) -> str:
    """Wait until an answer has a job, and end that. One that is still streamed has only early jobs."""

    def queued() -> int:
        with store.read() as conn:
            return conn.scalar(select(func.count()).where(job_rows.c.purpose != jobs.EARLY))

    eventually(queued)
    return finish(store, assessment)
