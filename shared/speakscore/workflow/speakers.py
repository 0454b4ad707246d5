"""Finds speakers, and erases all that is stored about one."""

from contextlib import suppress

from pydantic import BaseModel
from sqlalchemy import Connection, func, select

from speakscore.db.columns import contains_any_case
from speakscore.errors import NotFound
from speakscore.responses import erasure, stream_tokens
from speakscore.responses.store import Store
from speakscore.responses.tables import responses
from speakscore.sittings.tables import sittings
from speakscore.workflow import sitting_intake

_BATCH = 100


class Speaker(BaseModel):
    speaker: str
    answers: int = 0
    tests: int = 0


def search(conn: Connection, tenant: str, part: str) -> list[Speaker]:
    """List the speakers whose id has `part` in it, in any case, in order of id."""
    found: dict[str, Speaker] = {}
    for name, table in (("answers", responses), ("tests", sittings)):
        query = select(table.c.speaker, func.count()).where(
            table.c.tenant == tenant, table.c.speaker.is_not(None)
        )
        for speaker, count in conn.execute(
            query.where(contains_any_case(table.c.speaker, part)).group_by(table.c.speaker)
        ):
            setattr(found.setdefault(speaker, Speaker(speaker=speaker)), name, count)
    return [found[speaker] for speaker in sorted(found)]


def erase(store: Store, tenant: str, speaker: str) -> None:
    """Erase a speaker's tests and answers. Tests go first, so that no link can add an answer afterwards."""
    with store.write() as conn:
        tokens = stream_tokens.erase_speaker(conn, tenant, speaker)
        tests = list(conn.scalars(select(sittings.c.id).filter_by(tenant=tenant, speaker=speaker)))
    for sitting_id in tests:
        with suppress(NotFound):
            sitting_intake.erase(store, tenant, sitting_id)
    batch = select(responses.c.id).filter_by(tenant=tenant, speaker=speaker).limit(_BATCH)
    erased = tokens + len(tests)
    while count := erasure.erase_where(store, responses.c.id.in_(batch)):
        erased += count
    if not erased:
        raise NotFound(f"Nothing is stored about the speaker {speaker!r}. The id must match exactly.")
