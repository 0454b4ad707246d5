"""Stored answers as the monitor sees them: measures and the machine's own scores."""

from collections import Counter
from datetime import datetime

import msgspec
from sqlalchemy import ColumnElement, Connection, Text, cast, select

from speakscore.monitoring.reference import Observation
from speakscore.responses.tables import responses, revisions

_ANSWER = responses.c
_ITEMS_AMONG = 5000
# Decoded here and in part: PostgreSQL's JSON operators refuse a document whose metadata holds \u0000.
RESULT_TEXT = cast(revisions.c.result, Text).label("result")


class _Score(msgspec.Struct):
    value: float


class _Settlement(msgspec.Struct):
    machine_scores: dict[str, _Score] | None = None


class _Audio(msgspec.Struct):
    duration_s: float


class _Result(msgspec.Struct):
    measures: dict[str, float | None] = {}
    scores: dict[str, _Score] | None = None
    settled: _Settlement | None = None
    audio: _Audio | None = None


def observe(result_text: str, speaker: str | None = None) -> Observation:
    result = msgspec.json.decode(result_text, type=_Result)
    scores = result.settled.machine_scores if result.settled else result.scores
    return Observation(
        measures={name: value for name, value in result.measures.items() if value is not None},
        scores={trait: score.value for trait, score in (scores or {}).items()},
        speaker=speaker,
        duration_s=result.audio.duration_s if result.audio else 0.0,
    )


def scored_by(tenant: str, bundle_id: int, start: datetime, end: datetime) -> ColumnElement[bool]:
    return (
        (_ANSWER.tenant == tenant)
        & (_ANSWER.bundle_id == bundle_id)
        & (_ANSWER.created_at >= start)
        & (_ANSWER.created_at < end)
        & _ANSWER.status.not_in(
            ["queued", "processing", "unscorable", "failed"]
        )  # `=` would pick a worse index
    )


def latest(conn: Connection, scope: ColumnElement[bool], limit: int) -> list[Observation]:
    current = (revisions.c.response_id == _ANSWER.id) & (revisions.c.revision == _ANSWER.revision)
    query = select(RESULT_TEXT, _ANSWER.speaker).select_from(responses.join(revisions, current)).where(scope)
    observations = (
        observe(*row) for row in conn.execute(query.order_by(_ANSWER.created_at.desc()).limit(limit))
    )
    return [observation for observation in observations if observation.scores]


def by_item(
    conn: Connection, scope: ColumnElement[bool], items: int, limit: int
) -> dict[str, list[Observation]]:
    """Return the latest answers to each of the most answered items."""
    query = select(_ANSWER.id, _ANSWER.item_id).where(scope).order_by(_ANSWER.created_at.desc())
    rows = conn.execute(query.limit(_ITEMS_AMONG)).all()
    busiest = Counter(row.item_id for row in rows if row.item_id is not None).most_common(items)
    ids = {item: [row.id for row in rows if row.item_id == item][:limit] for item, _ in busiest}
    return {item: latest(conn, _ANSWER.id.in_(response_ids), limit) for item, response_ids in ids.items()}
