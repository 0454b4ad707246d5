"""What a platform or a candidate does to a test: start it, answer, get another link, erase it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, insert, update

from speakscore.db.columns import new_id, now
from speakscore.errors import KeyReused, NotFound
from speakscore.items import form_queries as forms
from speakscore.items.form_queries import StoredForm
from speakscore.responses import erasure
from speakscore.responses import queries as responses
from speakscore.responses.queries import COLLECTED, SITTING
from speakscore.responses.store import Store
from speakscore.responses.submission import Submission
from speakscore.responses.tables import responses as responses_table
from speakscore.sittings import expiry, steps
from speakscore.sittings import queries as sittings
from speakscore.sittings.queries import Sitting
from speakscore.sittings.tables import sittings as sitting_rows
from speakscore.workflow import intake

DEFAULT_LIFETIME, MAX_LIFETIME = timedelta(hours=24), timedelta(days=90)


@dataclass(frozen=True)
class Enrolment:
    form: str
    speaker: str | None = None
    group: str | None = None
    callback_url: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)


def create(
    conn: Connection,
    tenant: str,
    sitting_id: str,
    enrolment: Enrolment,
    form: StoredForm,
    lifetime: timedelta = DEFAULT_LIFETIME,
    *,
    collected: bool = False,
) -> str:
    """Insert a test without turns, and return its token."""
    token, digest = sittings.new_token()
    row = {name: getattr(enrolment, name) for name in ("speaker", "group", "callback_url", "metadata")}
    row |= {"id": sitting_id, "tenant": tenant, "form_id": form.id, "form_version": form.version}
    row |= {"collected": collected, "own_form": None if form.id else form.form.model_dump(mode="json")}
    row |= {"token_digest": digest, "created_at": now(), "expires_at": now() + lifetime, "revision": 0}
    conn.execute(insert(sitting_rows), row)
    return token


def start(
    store: Store, tenant: str, enrolment: Enrolment, lifetime: timedelta = DEFAULT_LIFETIME
) -> tuple[Sitting, str]:
    """Create a test, and return it with its token. Only the token's digest is stored."""
    intake.check_metadata_and_callback(enrolment.metadata, enrolment.callback_url)
    with store.read() as conn:
        form = forms.get(conn, tenant, enrolment.form)
        forms.check_usable(conn, tenant, form.form)
    sitting_id = new_id()
    with store.write() as conn:
        token = create(conn, tenant, sitting_id, enrolment, form, lifetime)
        return sittings.get(conn, tenant, sitting_id), token


def renew(
    store: Store, tenant: str, sitting_id: str, lifetime: timedelta = DEFAULT_LIFETIME
) -> tuple[Sitting, str]:
    """Replace a test's token. An expired test resumes, and items that faults spoiled come again."""
    token, digest = sittings.new_token()
    changes: dict[str, Any] = {"token_digest": digest, "expires_at": now() + lifetime}
    with store.write() as conn:
        sitting = sittings.get(conn, tenant, sitting_id, lock=True)
        if sitting.status == "expired":
            changes["stop_reason"] = None
        elif sitting.can_be_reopened:
            changes |= {"stop_reason": None, "reopened_after": len(sitting.turns)}
        conn.execute(update(sitting_rows).where(sitting_rows.c.id == sitting_id).values(changes))
        return sittings.get(conn, tenant, sitting_id), token


def submission_for(sitting: Sitting, number: int, audio: bytes = b"") -> Submission:
    item = sitting.turn(number).item
    return Submission(
        tenant=sitting.tenant,
        audio=audio,
        item_id=f"{item.id}@{item.version}",
        speaker=sitting.speaker,
        group=sitting.group,
        metadata={"test": sitting.id, "turn": number},
        context={SITTING: sitting.id},
    )


def answer(store: Store, sitting: Sitting, number: int, audio: bytes) -> Sitting:
    """Submit the recording for a turn. Resending it changes nothing, and a different one is refused."""
    submission = replace(
        submission_for(sitting, number, audio), idempotency_key=f"test/{sitting.id}/{number}"
    )

    def attach(conn: Connection, response_id: str) -> None:
        steps.attach(conn, sitting.tenant, sitting.id, number, response_id)

    try:
        intake.submit(store, submission, attach)
    except KeyReused:
        raise steps.Answered(f"Turn {number} has its answer already.") from None
    with store.read() as conn:
        return sittings.get(conn, sitting.tenant, sitting.id)


def _detach(store: Store, tenant: str, response_id: str) -> None:
    with store.write() as conn:
        context = responses.get(conn, tenant, response_id, lock=True).context
        kept = {key: value for key, value in context.items() if key not in (SITTING, COLLECTED)}
        conn.execute(update(responses_table).where(responses_table.c.id == response_id).values(context=kept))


def erase(store: Store, tenant: str, sitting_id: str, *, keep_answers: bool = False) -> None:
    """Erase a test and its answers. The test goes last, so that an interrupted erasure can be retried."""
    with store.write() as conn:
        sitting = sittings.get(conn, tenant, sitting_id, lock=True)
        closed = update(sitting_rows).where(sitting_rows.c.id == sitting_id)
        conn.execute(closed.values(stop_reason=sitting.stop_reason or "expired", callback_url=None))
    for turn in sitting.turns:
        if turn.response_id:
            with suppress(NotFound):
                (_detach if keep_answers else erasure.erase)(store, tenant, turn.response_id)
    expiry.erase_rows(store, [sitting_id])
