"""Reading stored tests. The code calls a candidate's test a sitting, to tell it from a unit test."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, select

from speakscore.db.columns import now
from speakscore.errors import NotFound, Unauthorised
from speakscore.items import form_queries as forms
from speakscore.items import queries as items
from speakscore.items.form_queries import StoredForm
from speakscore.sittings.progress import Progress, Turn, Verdict
from speakscore.sittings.report import Report, Status, reported_turns, summarise
from speakscore.sittings.tables import sitting_turns, sittings
from speakscore.tenants import keys


class LinkExpired(Unauthorised):
    code = "link_expired"


@dataclass(frozen=True)
class Sitting:
    id: str
    tenant: str
    form: StoredForm
    speaker: str | None
    group: str | None
    callback_url: str | None
    metadata: dict[str, Any]
    created_at: datetime
    expires_at: datetime
    stop_reason: str | None
    revision: int
    sent: Report | None
    turns: tuple[Turn, ...]

    @property
    def progress(self) -> Progress:
        return Progress(self.form.form, self.turns)

    @property
    def status(self) -> Status:
        if self.stop_reason:
            return "expired" if self.stop_reason == "expired" else "finished"
        if current := self.progress.current:
            return "scoring" if current.response_id else "answering"
        return "ready"

    @property
    def report(self) -> Report:
        """The test's report. An ended test keeps the stored one, whatever a later release would compute."""
        return self.sent if self.stop_reason and self.sent else self.fresh_report()

    def fresh_report(self) -> Report:
        progress = self.progress
        copied = ("id", "revision", "status", "stop_reason", "speaker", "group", "created_at", "expires_at")
        return Report(
            **dict(summarise(progress, self.stop_reason)),
            **{name: getattr(self, name) for name in (*copied, "metadata")},
            form=self.form.id,
            form_version=self.form.version,
            mode=self.form.form.mode,
            needs_review=any(turn.verdict and turn.verdict.needs_review for turn in progress.latest.values()),
            turns=reported_turns(progress),
        )


def _turns(conn: Connection, tenant: str, sitting_id: str) -> tuple[Turn, ...]:
    query = (
        select(sitting_turns).where(sitting_turns.c.sitting_id == sitting_id).order_by(sitting_turns.c.number)
    )
    rows = conn.execute(query).all()
    versions = items.versions(conn, tenant, {(row.item_id, row.item_version) for row in rows})
    return tuple(
        Turn(
            number=row.number,
            item=versions[row.item_id, row.item_version],
            shown_at=row.shown_at,
            showings=row.showings,
            response_id=row.response_id,
            verdict=row.verdict and Verdict.model_validate(row.verdict),
        )
        for row in rows
    )


def _sitting(conn: Connection, row: Row[Any]) -> Sitting:
    return Sitting(
        **{name: value for name, value in row._asdict().items() if name in Sitting.__dataclass_fields__},
        form=forms.get(conn, row.tenant, row.form_id, row.form_version),
        sent=row.report and Report.model_validate(row.report),
        turns=_turns(conn, row.tenant, row.id),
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
    row = conn.execute(select(sittings).where(sittings.c.token_digest == keys.digest(token))).first()
    if row is None:
        raise Unauthorised(
            "This link is not valid. It may be cut short, or a newer one may have replaced it."
        )
    if row.expires_at <= now():
        raise LinkExpired("This link has expired. Ask for a new one.")
    return _sitting(conn, row)


def listing(
    conn: Connection, tenant: str, *, form: str | None, speaker: str | None, before: str | None, limit: int
) -> list[Sitting]:
    """List tests, newest first (ids start with a timestamp)."""
    query = select(sittings).where(sittings.c.tenant == tenant).order_by(sittings.c.id.desc()).limit(limit)
    for column, value in ((sittings.c.form_id, form), (sittings.c.speaker, speaker)):
        query = query if value is None else query.where(column == value)
    rows = conn.execute(query.where(sittings.c.id < before) if before else query).all()
    return [_sitting(conn, row) for row in rows]
