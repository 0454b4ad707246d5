"""A test's state transitions. Each is part of one transaction, so a crash leaves none half done."""

from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, insert, update

from speakscore.db.columns import now
from speakscore.errors import Conflict
from speakscore.result import Result
from speakscore.sittings import drawing
from speakscore.sittings import queries as sittings
from speakscore.sittings.outcome import borderline_turns
from speakscore.sittings.progress import Verdict
from speakscore.sittings.queries import Sitting
from speakscore.sittings.tables import sitting_turns
from speakscore.sittings.tables import sittings as sitting_rows
from speakscore.webhooks import outbox


def _of_turn(sitting: Sitting, number: int) -> ColumnElement[bool]:
    return (sitting_turns.c.sitting_id == sitting.id) & (sitting_turns.c.number == number)


def end(conn: Connection, sitting: Sitting, stop_reason: str) -> None:
    """Store a locked test's report and queue its callback, unless the report is unchanged."""
    report = replace(sitting, stop_reason=stop_reason).fresh_report()
    if report == sitting.sent:
        return
    report.revision += 1
    body = report.model_dump(mode="json")
    changes = {"stop_reason": stop_reason, "revision": report.revision, "report": body}
    conn.execute(update(sitting_rows).where(sitting_rows.c.id == sitting.id).values(changes))
    margins = borderline_turns(sitting.progress, report)
    if margins or (sitting.sent and sitting.sent.decision):
        for turn in sitting.turns:
            conn.execute(
                update(sitting_turns)
                .where(_of_turn(sitting, turn.number))
                .values(margin=margins.get(turn.number))
            )
    if sitting.callback_url:
        outbox.enqueue_document(conn, sitting.tenant, sitting.id, report.revision, sitting.callback_url, body)


def show_next(conn: Connection, tenant: str, sitting_id: str) -> Sitting:
    """Open the next turn, if none is open or being scored. Asking twice gives the same question."""
    sitting = sittings.get(conn, tenant, sitting_id, lock=True)
    progress = sitting.progress
    if sitting.status not in ("ready", "answering"):
        return sitting
    if sitting.expires_at <= now():
        end(conn, sitting, "expired")
    elif turn := progress.current:
        conn.execute(
            update(sitting_turns).where(_of_turn(sitting, turn.number)).values(showings=turn.showings + 1)
        )
    elif stop_reason := progress.stop_reason:
        end(conn, sitting, stop_reason)
    elif item := progress.retry or drawing.draw(conn, tenant, sitting.form, progress):
        row = {"sitting_id": sitting.id, "number": len(sitting.turns) + 1, "tenant": tenant, "showings": 1}
        row |= {"item_id": item.id, "item_version": item.version, "shown_at": now()}
        conn.execute(insert(sitting_turns), row)
    else:
        end(conn, sitting, "no_items")
    return sittings.get(conn, tenant, sitting_id)


def attach(conn: Connection, tenant: str, sitting_id: str, number: int, response_id: str) -> None:
    sitting = sittings.get(conn, tenant, sitting_id, lock=True)
    if sitting.stop_reason:
        raise Conflict("The test has ended, and takes no more answers.")
    if sitting.status != "answering" or number != len(sitting.turns):
        raise Conflict(f"Turn {number} has its answer already.")
    conn.execute(update(sitting_turns).where(_of_turn(sitting, number)).values(response_id=response_id))


def record(conn: Connection, tenant: str, sitting_id: str, result: Result) -> None:
    """Record an answer's revision in its test.

    After the end, a rescore or final rating revises the report.
    """
    if (sitting := sittings.find(conn, tenant, sitting_id, lock=True)) is None:
        return
    # Once an item has been offered again, its spoiled answer stays out, even if a requeue scores it.
    turn = next((turn for turn in sitting.progress.latest.values() if turn.response_id == result.id), None)
    verdict = Verdict.of(result)
    if turn is None:
        return
    if (
        verdict.credit is None
        and turn.verdict
        and turn.verdict.credit is not None
        and not turn.verdict.settled
    ):
        return  # a rescore that refuses the recording does not take a mark away
    conn.execute(
        update(sitting_turns).where(_of_turn(sitting, turn.number)).values(verdict=verdict.model_dump())
    )
    turns = tuple(replace(other, verdict=verdict) if other is turn else other for other in sitting.turns)
    sitting = replace(sitting, turns=turns)
    if stop_reason := sitting.stop_reason or sitting.progress.stop_reason:
        end(conn, sitting, stop_reason)
