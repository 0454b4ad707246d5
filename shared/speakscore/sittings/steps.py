"""A test's state transitions. Each is part of one transaction, so a crash leaves none half done."""

from dataclasses import replace

from sqlalchemy import Connection, insert, update

from speakscore.db.columns import now
from speakscore.errors import Conflict
from speakscore.items.item import BankItem
from speakscore.result import Result
from speakscore.sittings import drawing
from speakscore.sittings import queries as sittings
from speakscore.sittings.outcome import borderline_turns
from speakscore.sittings.progress import Verdict
from speakscore.sittings.queries import Sitting
from speakscore.sittings.tables import sitting_turns
from speakscore.sittings.tables import sittings as sitting_rows
from speakscore.webhooks import outbox


class Answered(Conflict):
    """A turn has its answer already."""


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
            change_turn(conn, sitting, turn.number, margin=margins.get(turn.number))
    if sitting.callback_url:
        outbox.enqueue_document(conn, sitting.tenant, sitting.id, report.revision, sitting.callback_url, body)


def end_if_expired(conn: Connection, sitting: Sitting) -> None:
    """End a locked test whose link has expired, once all its answers are scored."""
    if sitting.link_expired and not sitting.stop_reason and not sitting.progress.being_scored:
        end(conn, sitting, "expired")


def change_turn(conn: Connection, sitting: Sitting, number: int, **values: object) -> None:
    row = sitting_turns.c
    conn.execute(
        update(sitting_turns).where(row.sitting_id == sitting.id, row.number == number).values(values)
    )


def _next_item(conn: Connection, sitting: Sitting) -> BankItem | None:
    if retries := sitting.progress.retries:
        return retries[0].item
    return drawing.draw(conn, sitting.tenant, sitting.form, sitting.progress)


def show_next(conn: Connection, tenant: str, sitting_id: str) -> Sitting:
    """Open the next turn, unless one is open or a score is needed. Asking twice gives the same question."""
    sitting = sittings.get(conn, tenant, sitting_id, lock=True)
    progress = sitting.progress
    if sitting.status not in ("ready", "answering"):
        return sitting
    if sitting.link_expired:
        end_if_expired(conn, sitting)
    elif turn := progress.current:
        change_turn(conn, sitting, turn.number, showings=turn.showings + 1)
    elif stop_reason := progress.stop_reason:
        end(conn, sitting, stop_reason)
    elif item := _next_item(conn, sitting):
        row = {"sitting_id": sitting.id, "number": len(sitting.turns) + 1, "tenant": tenant, "showings": 1}
        row |= {"item_id": item.id, "item_version": item.version, "shown_at": now()}
        conn.execute(insert(sitting_turns), row)
    else:
        end(conn, sitting, "no_items")
    return sittings.get(conn, tenant, sitting_id)


def attach(conn: Connection, tenant: str, sitting_id: str, number: int, response_id: str) -> None:
    sitting = sittings.get(conn, tenant, sitting_id, lock=True)
    if (turn := sitting.turn(number)).response_id or turn.verdict:
        raise Answered(f"Turn {number} has its answer already.")
    if sitting.stop_reason or sitting.collected:
        raise Conflict("The test has ended, and takes no more answers.")
    change_turn(conn, sitting, number, response_id=response_id)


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
    change_turn(conn, sitting, turn.number, verdict=verdict.model_dump())
    turns = tuple(replace(other, verdict=verdict) if other is turn else other for other in sitting.turns)
    sitting = replace(sitting, turns=turns)
    # Scoring a spoiled answer after all can complete a test that faults had ended.
    kept = None if sitting.stop_reason == "technical" else sitting.stop_reason
    if stop_reason := kept or sitting.progress.stop_reason or sitting.stop_reason:
        end(conn, sitting, stop_reason)
