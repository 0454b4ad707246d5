"""Accepting an answer while it is being recorded.

Its row exists from the start. At the end its audio moves to the audio store, and it gets an upload's job.
Any process can do that, so the monitor finishes what a client or an API process left.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection, update

from speakscore.audio.decoding import AudioError
from speakscore.audio.parts import Part, joined, repaired
from speakscore.db.columns import now
from speakscore.errors import Busy, Conflict, NotFound, SpeakscoreError, Unavailable
from speakscore.monitoring import counters
from speakscore.responses import jobs, streams
from speakscore.responses import queries as responses
from speakscore.responses.queries import INTERRUPTED
from speakscore.responses.store import Store
from speakscore.responses.streams import InUse, Stream, Superseded, Writer
from speakscore.responses.submission import Submission, fingerprint_of
from speakscore.responses.tables import responses as responses_table
from speakscore.workflow import intake

_RETURN_WITHIN_S = 30
_BROKEN_OFF = "The recording broke off before the client ended it, and was scored as it stood."
_RESTARTED = "The recording was stopped and started again. Its parts were joined."

log = logging.getLogger(__name__)


def _change_answer(conn: Connection, response_id: str, **values: object) -> None:
    conn.execute(update(responses_table).where(responses_table.c.id == response_id).values(values))


def _repeating(conn: Connection, submission: Submission, sample_rate: int | None) -> Writer | None:
    """Return a writer for the answer that has the submission's idempotency key, if one has.

    It fences off no other writer, since what it sends is compared with what is stored.
    """
    if (earlier := intake.by_idempotency_key(conn, submission)) is None:
        return None
    stream = streams.find(conn, submission.tenant, earlier.id)
    if stream and (stream.sample_rates, earlier.fingerprint) != ([sample_rate], submission.fingerprint()):
        raise intake.key_reused(conn, submission.tenant, earlier.id)
    return Writer(submission.tenant, earlier.id, stream, repeats=submission)


def begin(
    store: Store,
    submission: Submission,
    sample_rate: int | None = None,
    *,
    time_s: float | None = None,
    within: intake.Within | None = None,
) -> Writer:
    """Open an answer whose submission has no audio yet. `sample_rate` is for raw samples.

    `time_s` is the time that a test allows: the answer stays open that long even without a connection.
    """
    tenant, settings, keyed = submission.tenant, store.settings, bool(submission.idempotency_key)
    with store.read() as conn:
        if writer := _repeating(conn, submission, sample_rate):
            return writer
        if streams.count(conn, tenant) >= settings.max_streams:
            raise Busy(f"{settings.max_streams} answers are being recorded, which is the limit.")
        admitted = intake.admit(store, conn, submission)
    with store.write() as conn:
        if not intake.insert_answer(conn, admitted, submission.fingerprint() if keyed else "", None):
            if writer := _repeating(conn, submission, sample_rate):
                return writer
            raise Unavailable("The answer with this Idempotency-Key was being erased. Send it again.")
        writer = streams.add(
            conn,
            tenant,
            admitted.result.id,
            admitted.recipe,
            sample_rate,
            request=submission.request() if keyed else None,
            time_s=time_s,
            idle_s=settings.stream_idle_s,
            early=submission.priority == "live" and admitted.recipe.can_stream,
        )
        if within:
            within(conn, writer.response_id)
    log.info("opened", extra={"id": writer.response_id, "tenant": tenant})
    return writer


def resume(store: Store, tenant: str, response_id: str, part: int = 0) -> Writer:
    """Let the recorder of a part go on from its last stored byte, in place of any earlier connection."""
    with store.write() as conn:
        stream = streams.get(conn, tenant, response_id, lock=True)
        if stream and stream.part != part:
            raise Superseded(f"The answer is at its part {stream.part}, not at {part}.")
        if stream is None or stream.ended:
            return Writer(tenant, response_id, stream, stream.part_bytes if stream else 0)
        return streams.take_over(conn, stream, store.settings.stream_idle_s)


def _note_interruption(conn: Connection, stream: Stream, why: str) -> None:
    context = responses.get(conn, stream.tenant, stream.response_id).context
    _change_answer(conn, stream.response_id, context=context | {INTERRUPTED: why})


def _break_off(conn: Connection, stream: Stream) -> Stream:
    if not stream.ended:
        _note_interruption(conn, stream, _BROKEN_OFF)
        log.warning("ended as it stands", extra={"id": stream.response_id, "tenant": stream.tenant})
    return streams.change(conn, stream, ended=True, due_at=now() + streams.CLOSED_WITHIN)


def add_part(
    store: Store,
    tenant: str,
    response_id: str,
    sample_rate: int | None = None,
    *,
    within: Callable[[Connection, int], None] | None = None,
) -> Writer:
    """Let a new recorder add to an answer. If its time is up, the answer ends instead.

    `within` is called with the new part's number, in the transaction that adds it.
    """
    with store.write() as conn:
        stream = streams.get(conn, tenant, response_id, lock=True)
        if stream is None or stream.ended:
            return Writer(tenant, response_id, stream)
        if stream.in_use:
            raise InUse("This answer is being recorded on another connection.")
        if stream.time_is_up:
            return Writer(tenant, response_id, _break_off(conn, stream))
        if len(stream.sample_rates) >= streams.MAX_PARTS:
            raise Conflict(f"An answer may have {streams.MAX_PARTS} parts. What was stored will be scored.")
        if stream.total_bytes:
            _note_interruption(conn, stream, _RESTARTED)
        if within:
            within(conn, stream.part + 1)
        rates = [*stream.sample_rates, sample_rate]
        return streams.take_over(conn, stream, store.settings.stream_idle_s, sample_rates=rates, part_bytes=0)


def _recording(conn: Connection, stream: Stream) -> bytes | None:
    """Return an ended stream's audio as one file, or None if another process has closed it meanwhile."""
    interrupted = INTERRUPTED in responses.get(conn, stream.tenant, stream.response_id).context
    parts = streams.parts(conn, stream)
    if sum(len(part.data) for part in parts) != stream.total_bytes:
        return None
    return repaired(joined(parts)) if interrupted else joined(parts)


def close(store: Store, stream: Stream) -> None:
    """Move an ended stream's audio to the audio store, and queue its job. Doing so twice is harmless."""
    tenant, response_id = stream.tenant, stream.response_id
    with store.read() as conn:
        if (audio := _recording(conn, stream)) is None:
            return
    try:
        audio_s = intake.estimated_seconds(audio)
    except AudioError:
        audio_s = 1  # the result will name the fault
    fingerprint = fingerprint_of(stream.request, audio) if stream.request else ""
    if store.blobs.folder:  # its mount can drop at any time
        store.check_recordings()
    key = responses.audio_key(tenant, response_id)
    store.blobs.put(key, audio)
    try:
        with store.write() as conn:
            response = responses.get(conn, tenant, response_id, lock=True)
            if not streams.remove(conn, stream):
                return
            _change_answer(conn, response_id, fingerprint=fingerprint, audio_s=audio_s)
            jobs.remove_waiting(conn, response_id)
            ending = "interrupted" if INTERRUPTED in response.context else "complete"
            counters.add_one(conn, tenant, "streamed_answers", (ending,))
            recipe, bundle_id = stream.asr_recipe(), response.bundle_id
            queue = jobs.add(
                conn, jobs.Job(tenant, response_id, "first", response.priority, bundle_id, recipe, audio_s)
            )
    except NotFound:
        store.blobs.delete(key)
        raise
    store.broker.wake(queue)
    log.info("accepted", extra={"id": response_id, "tenant": tenant, "bytes": len(audio)})


def end(store: Store, writer: Writer, data: bytes = b"") -> Writer:
    """End an answer, with its last audio. Doing so twice is harmless."""
    writer = streams.append(store, writer, data, last=True)
    if writer.stream:
        try:
            close(store, writer.stream)
        except Unavailable as error:  # the answer is safe in the database, and the monitor tries again
            log.warning("the recording waits", extra={"id": writer.response_id, "error": str(error)})
    return writer


def check_repeat(store: Store, writer: Writer, submission: Submission, sent: Part) -> None:
    """Raise `KeyReused` unless an ended answer is the one that was sent again under its idempotency key."""
    with store.read() as conn:
        # In this order, since another process may close the stream between any two reads.
        if writer.stream and streams.parts(conn, writer.stream) == [sent]:
            return
        if (earlier := intake.by_idempotency_key(conn, submission)) is None:
            raise NotFound("The answer with this Idempotency-Key has been erased.")
        if earlier.fingerprint != replace(submission, audio=sent.as_file()).fingerprint():
            raise intake.key_reused(conn, submission.tenant, earlier.id)


def interrupt(store: Store, tenant: str, response_id: str, *, only_if_due: bool = False) -> None:
    """End an answer as it stands, with the flag `interrupted` unless its client had ended it."""
    with store.write() as conn:
        stream = streams.get(conn, tenant, response_id, lock=True)
        if stream is None or (only_if_due and stream.due_at > now()):
            return
        stream = _break_off(conn, stream)
    close(store, stream)


def end_overdue(store: Store) -> None:
    """End the answers whose client has not returned, and close those that a crash or an outage left."""
    with store.read() as conn:
        overdue = streams.overdue(conn)
    failures = 0
    for stream in overdue:
        try:
            interrupt(store, stream.tenant, stream.response_id, only_if_due=True)
        except NotFound:
            pass  # erased
        except Unavailable:
            raise
        except Exception:
            log.exception("an answer could not be ended", extra={"id": stream.response_id})
            failures += 1
    if failures:
        raise SpeakscoreError(f"{failures} of {len(overdue)} streamed answers could not be ended.")


class Sweeper:
    """Calls `end_overdue`, but after its own start or an outage first gives clients time to come back."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._was_down = True

    def __call__(self) -> None:
        store, was_down, self._was_down = self._store, self._was_down, False
        try:
            if was_down:
                grace = timedelta(seconds=min(_RETURN_WITHIN_S, store.settings.stream_idle_s))
                with store.write() as conn:
                    streams.postpone_overdue(conn, now() + grace)
            end_overdue(store)
        except Unavailable:
            self._was_down = True
            raise
