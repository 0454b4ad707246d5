"""The steps of taking a test, shared by the platform's API and the candidate's page."""

import time
from typing import Annotated

from fastapi import Query, Request
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from speakscore.db.columns import now
from speakscore.report import Status, Summary
from speakscore.responses.store import Store
from speakscore.sittings import queries as sittings
from speakscore.sittings import steps
from speakscore.sittings.progress import Turn
from speakscore.sittings.queries import Sitting
from speakscore.sittings.question import Question, question

Wait = Annotated[float, Query(ge=0, le=300, description="Seconds to wait while an answer is being scored.")]


class Step(BaseModel):
    """A test's current state, without answer keys or per-answer marks: safe for the candidate's browser."""

    id: str
    title: str
    language: str
    status: Status
    mode: str
    done: int = Field(description="How many questions are behind the candidate.")
    max_items: int
    turn: int = Field(description="The number of the turn to answer, or else of the last one, or 0.")
    retry: str | None = Field(description="Why the next question is an earlier one again: a `reason.code`.")
    question: Question | None = Field(
        default=None, description="Only from `next`, while the status is `answering`."
    )
    summary: Summary | None = Field(None, description="After the end, if the form shows its report.")


def step(sitting: Sitting) -> Step:
    form, progress = sitting.form.form, sitting.progress
    spoiled = progress.retries[0].verdict if progress.retries and sitting.status == "ready" else None
    report = sitting.report if sitting.stop_reason and form.show_report else None
    return Step(
        id=sitting.id,
        title=form.title,
        language=form.language,
        status=sitting.status,
        mode=form.mode,
        done=progress.done,
        max_items=form.max_items,
        turn=progress.current.number if progress.current else len(sitting.turns),
        retry=spoiled.reason if spoiled else None,
        summary=Summary.model_validate(dict(report)) if report else None,
    )


def open_turn(sitting: Sitting) -> Turn | None:
    """Return the turn whose question may be shown."""
    return None if sitting.stop_reason or sitting.link_expired else sitting.progress.current


def show_next(store: Store, tenant: str, sitting_id: str) -> Sitting:
    with store.write() as conn:
        return steps.show_next(conn, tenant, sitting_id)


def next_step(store: Store, tenant: str, sitting_id: str) -> Step:
    sitting = show_next(store, tenant, sitting_id)
    if (turn := open_turn(sitting)) is None:
        return step(sitting)
    used_s = int((now() - turn.shown_at).total_seconds()) if turn.showings > 1 else 0
    return step(sitting).model_copy(update={"question": question(turn, sitting.id, used_s)})


def read(store: Store, tenant: str, sitting_id: str) -> Sitting:
    with store.read() as conn:
        return sittings.get(conn, tenant, sitting_id)


async def awaited(request: Request, sitting: Sitting, wait_s: float) -> Sitting:
    """Return the test once none of its answers is being scored, or after `wait_s`."""
    deadline, waited_for = time.monotonic() + wait_s, None
    while (turns := sitting.progress.being_scored) and (left_s := deadline - time.monotonic()) > 0:
        if turns[0].response_id == waited_for:
            break  # the server is stopping
        waited_for = turns[0].response_id
        await request.app.state.waiter.until_final(waited_for, now(), left_s)
        sitting = await run_in_threadpool(read, request.app.state.store, sitting.tenant, sitting.id)
    return sitting
