"""A step as the candidate's page gets it: with all that the page shows, and with the question's clock."""

from contextlib import suppress
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Connection

from speakscore.db.columns import now
from speakscore.errors import NotFound
from speakscore.ingest import steps
from speakscore.items.form import FixedForm
from speakscore.responses import queries as responses
from speakscore.responses.store import Store
from speakscore.sittings.progress import Progress, Turn
from speakscore.sittings.queries import Sitting
from speakscore.sittings.question import question
from speakscore.workflow import sitting_recording


class ClockReading(BaseModel):
    phase: Literal["preparation", "answer"]
    elapsed_s: float  # of that phase
    running: bool
    answer_s: int


class CandidateStep(steps.Step):
    """Its question has the whole preparation time, and `clock` says how much of it has gone."""

    position: int  # of the present or the next question, from 1
    stop_reason: str | None
    link_expired: bool
    being_scored: bool
    clock: ClockReading | None
    recording_elsewhere: bool
    repeated_for: str | None  # the fault that spoiled the last answer to the present question
    left_out_for: str | None  # the fault that spoiled the last answer, which had no retries left
    interrupted: bool  # whether the last answer broke off, or was joined from parts


def _fault(turn: Turn | None) -> str | None:
    return turn.verdict.reason if turn and turn.verdict and turn.verdict.state == "technical" else None


def _position(progress: Progress) -> int:
    turn = progress.current or next(iter(progress.retries), None)
    if turn and isinstance(progress.form, FixedForm):
        return list(progress.weights).index(turn.item.id) + 1
    return min(progress.done + 1, progress.form.max_items)


def _clock(turn: Turn) -> ClockReading:
    return ClockReading(
        phase="answer" if turn.recording else "preparation",
        elapsed_s=turn.clock.elapsed_s(now()),
        running=turn.clock.running_since is not None,
        answer_s=turn.item.answer_s,
    )


def _was_interrupted(conn: Connection, tenant: str, turn: Turn | None) -> bool:
    with suppress(NotFound):  # erased this instant
        if turn and turn.answered and turn.response_id:
            return responses.INTERRUPTED in responses.get(conn, tenant, turn.response_id).context
    return False


def candidate_step(store: Store, sitting: Sitting, *, with_question: bool = False) -> CandidateStep:
    """Describe a test. After the link's expiry that is only what became of it, without the outcome."""
    progress, turn = sitting.progress, steps.open_turn(sitting)
    last = sitting.turns[-1] if sitting.turns else None
    with store.read() as conn:
        elsewhere = turn is not None and sitting_recording.is_in_use(conn, sitting, turn)
        interrupted = _was_interrupted(conn, sitting.tenant, last)
    step = CandidateStep(
        **dict(steps.step(sitting)),
        position=_position(progress),
        stop_reason=sitting.stop_reason,
        link_expired=sitting.link_expired,
        being_scored=bool(progress.being_scored),
        clock=_clock(turn) if turn else None,
        recording_elsewhere=elsewhere,
        repeated_for=_fault(progress.previous_try(turn)) if turn else None,
        left_out_for=None if last in progress.retries else _fault(last),
        interrupted=interrupted,
    )
    step.question = question(turn, sitting.id) if turn and with_question else None
    step.summary = None if step.link_expired else step.summary
    return step
