"""The audio of answers that are still being recorded.

It goes into the database in chunks, so one transaction makes a chunk durable and checks that its writer has
not been replaced. Each chunk is written once, and erasing the answer deletes them all.
"""

import secrets
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import msgspec
from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from speakscore.audio.decoding import MAX_BYTES, MAX_DURATION_S
from speakscore.audio.parts import Part, joined_so_far
from speakscore.db.columns import AT_ONCE, now
from speakscore.errors import Conflict, KeyReused, NotFound, TooLarge
from speakscore.records import Recipe
from speakscore.responses import jobs
from speakscore.responses.store import Store
from speakscore.responses.submission import Submission
from speakscore.responses.tables import responses, stream_chunks, streams

MAX_PARTS = 20
MAX_AUDIO_BYTES = MAX_BYTES - 44  # raw samples get a WAV header
# How long after its time is up an answer may still be arriving.
MAX_DELAY = timedelta(minutes=5)
IN_USE_FOR = timedelta(seconds=5)
# An answer that has ended, but whose recording is not in the audio store by then, is left to the monitor.
CLOSED_WITHIN = timedelta(seconds=5)
# Early recognition reads all the audio so far. It waits for this much growth, to stay linear in the length.
_EARLY_GROWTH = 1.04
EARLY_EVERY = timedelta(seconds=2)
_USUAL_BYTES_PER_S = 8000  # of compressed speech

_ROW, _CHUNK = streams.c, stream_chunks.c
_OF_ANSWER = _ROW.response_id == bindparam("id")
_ONE = select(streams).where(_OF_ANSWER)
_UPDATE, _ADD_CHUNK = update(streams).where(_OF_ANSWER), insert(stream_chunks)
_ANSWER = select(responses.c.id).where(
    responses.c.id == bindparam("id"), responses.c.tenant == bindparam("tenant")
)
_LOCK_ANSWER = _ANSWER.with_for_update()


class Superseded(Conflict):
    code = "superseded"


class InUse(Conflict):
    code = "answer_in_use"


@dataclass(frozen=True)
class Stream:
    """A row of the table `streams`, which describes the fields."""

    response_id: str
    tenant: str
    recipe: dict[str, Any]
    request: dict[str, Any] | None
    writer: str
    sample_rates: list[int | None]
    part_bytes: int
    total_bytes: int
    ended: bool
    in_use_until: datetime
    time_up_at: datetime | None
    due_at: datetime
    early_at: datetime | None
    early_bytes: int
    transcript: str
    created_at: datetime

    @property
    def part(self) -> int:
        return len(self.sample_rates) - 1

    @property
    def time_is_up(self) -> bool:
        return self.time_up_at is not None and self.time_up_at <= now()

    @property
    def in_use(self) -> bool:
        """Whether a connection is open, and was active lately."""
        return not self.ended and self.in_use_until > now()

    def asr_recipe(self) -> Recipe:
        return msgspec.convert(self.recipe, Recipe)


@dataclass(frozen=True)
class Writer:
    """One connection's right to add to an answer."""

    tenant: str
    response_id: str
    stream: Stream | None  # as last seen; None once the recording is in the audio store
    offset: int = 0  # where in the last part the next bytes belong
    # Set if its idempotency key was in use: it then sends the answer again from the first byte.
    repeats: Submission | None = None

    @property
    def ended(self) -> bool:
        return self.stream is None or self.stream.ended


def find(conn: Connection, tenant: str, response_id: str) -> Stream | None:
    row = conn.execute(_ONE, {"id": response_id}).first()
    return Stream(*row) if row and row.tenant == tenant else None


def get(conn: Connection, tenant: str, response_id: str, *, lock: bool = False) -> Stream | None:
    """Like `find`, but raise `NotFound` if the answer itself is gone. The lock is the answer's."""
    if conn.scalar(_LOCK_ANSWER if lock else _ANSWER, {"id": response_id, "tenant": tenant}) is None:
        raise NotFound(f"There is no answer with the id {response_id!r}.")
    return find(conn, tenant, response_id)


def count(conn: Connection, tenant: str | None = None) -> int:
    query = select(func.count()).select_from(streams)
    return conn.execute(query.where(_ROW.tenant == tenant) if tenant else query).scalar_one()


def change(conn: Connection, stream: Stream, **values: Any) -> Stream:
    conn.execute(_UPDATE, {"id": stream.response_id, **values})
    return replace(stream, **values)


def _activity(created_at: datetime, time_up_at: datetime | None, idle_s: float) -> dict[str, Any]:
    """Return the column values that note a sign of life from the client."""
    moment = now()
    latest = (time_up_at or created_at + timedelta(seconds=MAX_DURATION_S)) + MAX_DELAY
    due_at = max(moment + timedelta(seconds=idle_s), time_up_at or moment)
    return {"in_use_until": moment + IN_USE_FOR, "due_at": min(due_at, latest)}


def add(
    conn: Connection,
    tenant: str,
    response_id: str,
    recipe: Recipe,
    sample_rate: int | None,
    *,
    request: dict[str, Any] | None,
    time_s: float | None,
    idle_s: float,
    early: bool,
) -> Writer:
    """Open the stream of a new answer. With `early`, it is recognised while it arrives."""
    moment = now()
    time_up_at = None if time_s is None else moment + timedelta(seconds=time_s)
    stream = Stream(
        response_id=response_id,
        tenant=tenant,
        recipe=asdict(recipe),
        request=request,
        writer=secrets.token_hex(8),
        sample_rates=[sample_rate],
        part_bytes=0,
        total_bytes=0,
        ended=False,
        time_up_at=time_up_at,
        early_at=moment + EARLY_EVERY if early else None,
        early_bytes=0,
        transcript="",
        created_at=moment,
        **_activity(moment, time_up_at, idle_s),
    )
    conn.execute(insert(streams), asdict(stream))
    return Writer(tenant, response_id, stream)


def take_over(conn: Connection, stream: Stream, idle_s: float, **values: Any) -> Writer:
    """Make a new writer for a locked stream, and fence off the earlier ones."""
    values |= _activity(stream.created_at, stream.time_up_at, idle_s)
    stream = change(conn, stream, writer=secrets.token_hex(8), **values)
    return Writer(stream.tenant, stream.response_id, stream, stream.part_bytes)


def _current(conn: Connection, writer: Writer, *, lock: bool = False) -> Writer:
    stream = get(conn, writer.tenant, writer.response_id, lock=lock)
    if stream and writer.stream and stream.writer != writer.stream.writer:
        raise Superseded("Another connection has taken over this answer.")
    return replace(writer, stream=stream)


def refreshed(store: Store, writer: Writer) -> Writer:
    with store.read() as conn:
        return _current(conn, writer)


def _stored_between(conn: Connection, stream: Stream, start: int, end: int) -> bytes:
    in_part = (_CHUNK.response_id == stream.response_id) & (_CHUNK.part == stream.part)
    first = conn.scalar(select(func.max(_CHUNK.start)).where(in_part, _CHUNK.start <= start)) or 0
    query = select(_CHUNK.data).where(in_part, _CHUNK.start >= first, _CHUNK.start < end)
    return b"".join(conn.scalars(query.order_by(_CHUNK.start)))[start - first : end - first]


def check_size(size: int) -> None:
    if size > MAX_AUDIO_BYTES:
        raise TooLarge(
            f"The recording is larger than {MAX_BYTES // 2**20} MB. What was stored will be scored."
        )


def _new_bytes(conn: Connection, stream: Stream, offset: int, data: bytes, *, last: bool) -> bytes:
    """Return the part of `data` that is not stored yet, having checked that the rest is what is stored."""
    overlap = stream.part_bytes - offset
    if overlap < 0:
        raise Conflict(f"{stream.part_bytes} bytes are stored. Go on from there, not from {offset}.")
    known = data[:overlap]
    differs = known and known != _stored_between(conn, stream, offset, offset + len(known))
    if differs or (last and len(data) < overlap):
        raise KeyReused(f"The answer {stream.response_id} was begun with other audio.")
    check_size(stream.total_bytes + len(data) - overlap)
    return data[overlap:]


def _queue_early_job(conn: Connection, stream: Stream) -> str | None:
    """Queue an early job if one is due and the last has ended, and return the queue to wake."""
    has_grown = stream.total_bytes > _EARLY_GROWTH * stream.early_bytes
    is_due = has_grown and not stream.ended and stream.early_at is not None and stream.early_at <= now()
    if not is_due or jobs.has_job(conn, stream.response_id):
        return None
    change(conn, stream, early_at=now() + EARLY_EVERY, early_bytes=stream.total_bytes)
    bytes_per_s = 2 * rate if (rate := stream.sample_rates[-1]) else _USUAL_BYTES_PER_S
    new_s = min(1 + (stream.total_bytes - stream.early_bytes) // bytes_per_s, MAX_DURATION_S)
    job = jobs.Job(
        stream.tenant, stream.response_id, jobs.EARLY, jobs.EARLY, None, stream.asr_recipe(), new_s
    )
    return jobs.add(conn, job)


def finish_early_job(conn: Connection, lease: jobs.Lease, **values: Any) -> list[str] | None:
    """End an early job, and change its stream if that is still there. Returns None if the lease is lost."""
    answer = {"id": lease.job.response_id, "tenant": lease.job.tenant}
    if conn.scalar(_LOCK_ANSWER, answer) is None or not jobs.remove(conn, lease):
        return None
    if values:
        conn.execute(_UPDATE, {"id": lease.job.response_id, **values})
    return []


def append(store: Store, writer: Writer, data: bytes, *, last: bool = False) -> Writer:
    """Store audio at the writer's offset, durably. With `last`, the answer ends there.

    If the answer has ended already, nothing is stored and the offset stays.
    """
    if data:
        store.limits.check_disks()
    with store.write() as conn:
        writer = _current(conn, writer, lock=True)
        if (stream := writer.stream) is None or stream.ended:
            return writer
        values: dict[str, Any] = {}
        if new := _new_bytes(conn, stream, writer.offset, data, last=last):
            chunk = {"response_id": stream.response_id, "part": stream.part, "start": stream.part_bytes}
            conn.execute(_ADD_CHUNK, chunk | {"tenant": stream.tenant, "data": new})
            values = {
                "part_bytes": stream.part_bytes + len(new),
                "total_bytes": stream.total_bytes + len(new),
            }
            values |= _activity(stream.created_at, stream.time_up_at, store.settings.stream_idle_s)
        if last:
            values |= {"ended": True, "due_at": now() + CLOSED_WITHIN}
        if values:
            stream = change(conn, stream, **values)
        queue = _queue_early_job(conn, stream)
    if queue:
        store.broker.wake(queue)
    return replace(writer, stream=stream, offset=writer.offset + len(data))


def release(store: Store, writer: Writer) -> None:
    """Note that the writer's connection has closed, so that another recorder may go on at once."""
    if writer.stream and not writer.ended:
        with store.write() as conn:
            own = _UPDATE.where(_ROW.writer == writer.stream.writer)
            conn.execute(own, {"id": writer.response_id, "in_use_until": AT_ONCE})


def parts(conn: Connection, stream: Stream) -> list[Part]:
    chunks: list[list[bytes]] = [[] for _ in stream.sample_rates]
    query = select(_CHUNK.part, _CHUNK.data).where(
        _CHUNK.response_id == stream.response_id, _CHUNK.part <= stream.part
    )
    for part, data in conn.execute(query.order_by(_CHUNK.part, _CHUNK.start)):
        chunks[part].append(data)
    return [Part(b"".join(data), rate) for data, rate in zip(chunks, stream.sample_rates, strict=True)]


def audio_so_far(store: Store, tenant: str, response_id: str) -> bytes:
    """Return what is stored of an answer as one file, or nothing if it has ended."""
    with store.read() as conn:
        stream = find(conn, tenant, response_id)
        stored = parts(conn, stream) if stream and not stream.ended else []
    return joined_so_far(stored)


def postpone_overdue(conn: Connection, until: datetime) -> None:
    conn.execute(update(streams).where(~_ROW.ended, _ROW.due_at < until).values(due_at=until))


def overdue(conn: Connection) -> list[Stream]:
    query = select(streams).where(_ROW.due_at <= now()).order_by(_ROW.due_at)
    return [Stream(*row) for row in conn.execute(query)]


def remove(conn: Connection, stream: Stream) -> bool:
    """Delete a stream with its chunks. Returns False if another process has."""
    return bool(conn.execute(delete(streams).where(_OF_ANSWER), {"id": stream.response_id}).rowcount)
