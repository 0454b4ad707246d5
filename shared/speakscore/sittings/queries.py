"""Reading stored tests. The code calls a candidate's test a sitting, to tell it from a unit test."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, func, select

from speakscore.db.columns import contains_any_case, now
from speakscore.errors import Conflict, NotFound, Unauthorised
from speakscore.items import form_queries as forms
from speakscore.items import queries as items
from speakscore.items.form_queries import StoredForm
from speakscore.report import Report, Status
from speakscore.responses.tables import streams
from speakscore.sittings.clock import Clock
from speakscore.sittings.outcome import provisional_reasons, reported_turns, summarise
from speakscore.sittings.progress import Progress, Turn, Verdict, stand_in
from speakscore.sittings.tables import sitting_turns, sittings
from speakscore.tenants import keys


class LinkExpired(Unauthorised):
    code = "link_expired"


@dataclass(frozen=True)
class Sitting:
    id: str
    tenant: str
    form: StoredForm  # with an empty id, if it is a collected test's own
    collected: bool
    speaker: str | None
    group: str | None
    callback_url: str | None
    metadata: dict[str, Any]
    created_at: datetime
    expires_at: datetime
    stop_reason: str | None
    reopened_after: int
    revision: int
    sent: Report | None
    turns: tuple[Turn, ...]

    @property
    def progress(self) -> Progress:
        return Progress(self.form.form, self.turns, self.collected, self.reopened_after)

    @property
    def status(self) -> Status:
        if self.stop_reason:
            return "expired" if self.stop_reason == "expired" else "finished"
        if self.progress.current:
            return "answering"
        return "scoring" if self.progress.waits_for_score else "ready"

    @property
    def link_expired(self) -> bool:
        """Whether the link's time is up. An answer that was begun in time may be finished."""
        return self.expires_at <= now() and not any(turn.recording for turn in self.turns)

    @property
    def can_be_reopened(self) -> bool:
        """Whether it has ended, and technical faults ended it or left an item out."""
        progress = self.progress
        spoiled = bool(progress.left_out) or "technical" in (self.stop_reason, progress.stop_reason)
        return spoiled and self.stop_reason is not None and not self.collected

    def check_link(self) -> None:
        if self.link_expired:
            raise LinkExpired("This link has expired. Ask for a new one.")

    def turn(self, number: int) -> Turn:
        if not 1 <= number <= len(self.turns):
            raise Conflict(f"Turn {number} has not been shown. Ask for the next question first.")
        return self.turns[number - 1]

    @property
    def report(self) -> Report:
        """The test's report. An ended test keeps the stored one, whatever a later release would compute."""
        return self.sent if self.stop_reason and self.sent else self.fresh_report()

    def fresh_report(self) -> Report:
        progress = self.progress
        copied = ("id", "revision", "status", "stop_reason", "speaker", "group", "created_at", "expires_at")
        summary = summarise(progress, self.stop_reason)
        return Report(
            **dict(summary),
            **{name: getattr(self, name) for name in (*copied, "metadata")},
            form=self.form.id or None,
            form_version=self.form.version or None,
            mode=self.form.form.mode,
            needs_review=summary.provisional,
            provisional_reasons=provisional_reasons(progress, summary, self.stop_reason),
            turns=reported_turns(progress),
        )


def _turns(conn: Connection, tenant: str, sitting_id: str, *, collected: bool) -> tuple[Turn, ...]:
    query = (
        select(sitting_turns, streams.c.ended)
        .outerjoin(streams, streams.c.response_id == sitting_turns.c.response_id)
        .where(sitting_turns.c.sitting_id == sitting_id)
        .order_by(sitting_turns.c.number)
    )
    rows = conn.execute(query).all()
    versions = items.versions(conn, tenant, {(row.item_id, row.item_version) for row in rows})
    return tuple(
        Turn(
            number=row.number,
            item=stand_in(sitting_id, row.number, row.kind)
            if row.kind
            else versions[row.item_id, row.item_version],
            label=row.item_id if row.kind and row.item_id else None,
            shown_at=row.shown_at,
            showings=row.showings,
            response_id=row.response_id,
            verdict=row.verdict and Verdict.model_validate(row.verdict),
            recording=row.ended is False and not collected,  # which only waits for the answer's score
            clock=Clock(row.counted_s, row.running_since),
            recorders=row.recorders or {},
        )
        for row in rows
    )


def _sitting(conn: Connection, row: Row[Any]) -> Sitting:
    return Sitting(
        **{name: value for name, value in row._asdict().items() if name in Sitting.__dataclass_fields__},
        form=StoredForm(id="", version=0, form=row.own_form)
        if row.own_form
        else forms.get(conn, row.tenant, row.form_id, row.form_version),
        sent=row.report and Report.model_validate(row.report),
        turns=_turns(conn, row.tenant, row.id, collected=row.collected),
    )


def find(conn: Connection, tenant: str, sitting_id: str, *, lock: bool = False) -> Sitting | None:
    """Fetch a test, or None. A transaction that changes it must lock it first, after the answer concerned."""
    query = select(sittings).where(sittings.c.id == sitting_id, sittings.c.tenant == tenant)
    row = conn.execute(query.with_for_update() if lock else query).first()
    return _sitting(conn, row) if row else None


def get(conn: Connection, tenant: str, sitting_id: str, *, lock: bool = False) -> Sitting:
    if (sitting := find(conn, tenant, sitting_id, lock=lock)) is None:
        raise NotFound(f"There is no test with the id {sitting_id!r}.")
    return sitting


def new_token() -> tuple[str, str]:
    """Return a new token, and the digest that is stored in its place."""
    token = secrets.token_urlsafe(24)
    return token, keys.digest(token)


def by_token(conn: Connection, token: str) -> Sitting:
    """Return the test of a link, even of one that has expired: see `Sitting.check_link`."""
    row = conn.execute(select(sittings).where(sittings.c.token_digest == keys.digest(token))).first()
    if row is None:
        raise Unauthorised(
            "This link is not valid. It may be cut short, or a newer one may have replaced it."
        )
    return _sitting(conn, row)


@dataclass(frozen=True)
class SittingFilter:
    form: str | None = None
    speaker: str | None = None
    speaker_contains: str | None = None
    provisional: bool | None = None


def listing(
    conn: Connection, tenant: str, filters: SittingFilter, before: str | None, limit: int
) -> list[Sitting]:
    """List tests, newest first (ids start with a timestamp). Only an ended test counts as `provisional`."""
    row = sittings.c
    query = select(sittings).where(row.tenant == tenant).order_by(row.id.desc()).limit(limit)
    for column, value in ((row.form_id, filters.form), (row.speaker, filters.speaker)):
        query = query if value is None else query.where(column == value)
    if filters.speaker_contains:
        query = query.where(contains_any_case(row.speaker, filters.speaker_contains))
    if filters.provisional is not None:
        provisional = func.coalesce(row.report["provisional"].as_boolean(), False)
        query = query.where(row.stop_reason.is_not(None), provisional == filters.provisional)
    return [
        _sitting(conn, found)
        for found in conn.execute(query.where(row.id < before) if before else query).all()
    ]
