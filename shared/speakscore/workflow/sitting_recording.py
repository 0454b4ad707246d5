"""A turn's clock, and its answer while the candidate's page is recording it.

A recorder is one run of the browser's MediaRecorder, under an id that the page gives it. The first opens the
answer, and one after a reload or a lost microphone adds a part to it.
"""

from dataclasses import asdict, replace
from datetime import datetime, timedelta

from sqlalchemy import Connection

from speakscore.db.columns import now
from speakscore.errors import Conflict, NotFound
from speakscore.items import banks
from speakscore.records import SAMPLE_RATE_HZ
from speakscore.responses import streams
from speakscore.responses.queries import LATE_START
from speakscore.responses.store import Store
from speakscore.responses.streams import InUse, Superseded, Writer
from speakscore.sittings import queries as sittings
from speakscore.sittings import steps
from speakscore.sittings.clock import Clock
from speakscore.sittings.progress import Turn
from speakscore.sittings.queries import Sitting
from speakscore.workflow import sitting_intake, streaming

# An answer stays open this much longer than its time, for a page that has lost its connection.
OUTAGE_S = 600
# Time beyond the preparation that needs no review: enough to reload the page or plug the microphone in.
_LATE_START_S = 30


class OtherTab(Conflict):
    code = "other_tab"

    def __init__(self) -> None:
        super().__init__("The answer from the other tab counts. This tab's was not saved.")


def set_clock(store: Store, sitting: Sitting, number: int, *, running: bool) -> None:
    """Start the clock of a turn's preparation, or pause its clock. Only a recorder starts the answer's."""
    with store.write() as conn:
        turn = sittings.get(conn, sitting.tenant, sitting.id, lock=True).turn(number)
        if turn.answered or (running and turn.recording):
            return
        clock = turn.clock.started(now()) if running else turn.clock.paused(now())
        steps.change_turn(conn, sitting, number, **asdict(clock))


def is_in_use(conn: Connection, sitting: Sitting, turn: Turn) -> bool:
    """Whether some tab is sending the turn's answer at this moment."""
    stream = streams.find(conn, sitting.tenant, turn.response_id) if turn.response_id else None
    return stream is not None and stream.in_use


def _late_start(store: Store, sitting: Sitting, turn: Turn, started_at: datetime) -> dict[str, str]:
    """The context that flags an answer which began long after its question was first sent.

    Pauses of the clock count, since a fault cannot be told from a candidate who wants time to think.
    """
    allowed_s: float = turn.item.preparation_s
    if turn.item.audio:  # a WAV of 16-bit samples
        allowed_s += len(banks.get_media(store, sitting.tenant, turn.item.audio).data) / (2 * SAMPLE_RATE_HZ)
    waited_s = (started_at - turn.shown_at).total_seconds()
    if waited_s <= allowed_s + _LATE_START_S:
        return {}
    detail = (
        f"The answer began {waited_s:.0f} s after its question was sent, and {allowed_s:.0f} s were allowed."
    )
    return {LATE_START: f"{detail} A fault can cause this."}


def _begin(store: Store, sitting: Sitting, turn: Turn, recorder: str, started_at: datetime) -> Writer:
    def attach(conn: Connection, response_id: str) -> None:
        steps.attach(conn, sitting.tenant, sitting.id, turn.number, response_id)
        clock = Clock().started(started_at)
        steps.change_turn(conn, sitting, turn.number, recorders={recorder: 0}, **asdict(clock))

    submission = sitting_intake.submission_for(sitting, turn.number)
    submission = replace(
        submission, context=submission.context | _late_start(store, sitting, turn, started_at)
    )
    return streaming.begin(store, submission, time_s=turn.item.answer_s + OUTAGE_S, within=attach)


def _add_part(store: Store, sitting: Sitting, turn: Turn, recorder: str, started_at: datetime) -> Writer:
    def note_recorder(conn: Connection, part: int) -> None:
        locked = sittings.get(conn, sitting.tenant, sitting.id, lock=True).turn(turn.number)
        recorders, clock = locked.recorders | {recorder: part}, locked.clock.started(started_at)
        steps.change_turn(conn, sitting, turn.number, recorders=recorders, **asdict(clock))

    assert turn.response_id is not None
    if turn.clock.elapsed_s(started_at) >= turn.item.answer_s:
        raise Conflict("The time for this answer was up. What was said before is kept.")
    writer = streaming.add_part(store, sitting.tenant, turn.response_id, within=note_recorder)
    if writer.ended:
        raise OtherTab
    return writer


def connect(store: Store, sitting: Sitting, number: int, recorder: str, age_s: float) -> Writer:
    """Let a recorder, which started `age_s` ago, send a turn's answer or go on sending it."""
    turn, started_at = sitting.turn(number), now() - timedelta(seconds=age_s)
    try:
        if recorder in turn.recorders:
            if turn.response_id is None:
                raise NotFound("This answer has been erased.")
            if turn.recorders[recorder] != max(turn.recorders.values()):
                raise OtherTab
            return streaming.resume(store, sitting.tenant, turn.response_id, turn.recorders[recorder])
        sitting.check_link()
        if turn.answered:
            raise OtherTab
        return (_add_part if turn.recording else _begin)(store, sitting, turn, recorder, started_at)
    except (steps.Answered, InUse):
        with store.read() as conn:
            ours = recorder in sittings.get(conn, sitting.tenant, sitting.id).turn(number).recorders
        if ours:
            raise Superseded("Another connection of this recorder came first.") from None
        raise OtherTab from None


def close(store: Store, sitting: Sitting, number: int) -> None:
    """End a turn's answer as it stands, for a candidate who has come back after its time was up."""
    turn = sitting.turn(number)
    with store.read() as conn:
        in_use = is_in_use(conn, sitting, turn)
    if turn.response_id and turn.recording and not in_use:
        streaming.interrupt(store, sitting.tenant, turn.response_id)
