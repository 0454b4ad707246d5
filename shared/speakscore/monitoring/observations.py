"""Stored answers as the monitor sees them: measures, and the machine's own scores or refusal."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Text, cast, select, true

from speakscore.monitoring.reference import Observation
from speakscore.responses.tables import responses, revisions

_ANSWER = responses.c
_ITEMS_AMONG = 5000
# Decoded here and in part: PostgreSQL's JSON operators refuse a document whose metadata holds \u0000.
RESULT_TEXT = cast(revisions.c.result, Text).label("result")


class _Score(msgspec.Struct):
    value: float


class _Reason(msgspec.Struct):
    code: str


class _Settlement(msgspec.Struct):
    machine_scores: dict[str, _Score] | None = None
    machine_reason: _Reason | None = None


class _Audio(msgspec.Struct):
    duration_s: float


class _Reading(msgspec.Struct):
    pass


class _Result(msgspec.Struct):
    measures: dict[str, float | None] = {}
    scores: dict[str, _Score] | None = None
    reason: _Reason | None = None
    settled: _Settlement | None = None
    audio: _Audio | None = None
    reading: _Reading | None = None
    item_id: str | None = None


def observe(result_text: str, speaker: str | None = None, task: Mapping[str, Any] = {}) -> Observation:
    result = msgspec.json.decode(result_text, type=_Result)
    scores = result.settled.machine_scores if result.settled else result.scores
    reason = result.settled.machine_reason if result.settled else result.reason
    return Observation(
        measures={name: value for name, value in result.measures.items() if value is not None},
        scores={trait: score.value for trait, score in (scores or {}).items()},
        speaker=speaker,
        duration_s=result.audio.duration_s if result.audio else 0.0,
        has_text=result.reading is not None,
        item=result.item_id or task.get("text") or task.get("prompt") or task.get("topic"),
        refusal=reason.code if reason and not scores else None,
    )


def assessed_by(
    tenant: str, bundle_id: int, start: datetime, end: datetime | None = None
) -> ColumnElement[bool]:
    """Select the answers of a period that a model scored or refused."""
    return (
        (_ANSWER.tenant == tenant)
        & (_ANSWER.bundle_id == bundle_id)
        & (_ANSWER.created_at >= start)
        & (_ANSWER.created_at < end if end else true())
        & _ANSWER.status.not_in(["queued", "processing", "failed"])  # `IN` would pick a worse index
    )


def latest(conn: Connection, scope: ColumnElement[bool], limit: int) -> list[Observation]:
    """Return the latest answers, the newest first."""
    current = (revisions.c.response_id == _ANSWER.id) & (revisions.c.revision == _ANSWER.revision)
    query = select(RESULT_TEXT, _ANSWER.speaker, _ANSWER.task).select_from(responses.join(revisions, current))
    rows = conn.execute(query.where(scope).order_by(_ANSWER.created_at.desc()).limit(limit))
    return [answer for row in rows if (answer := observe(*row)).scores or answer.refusal]


def by_item(
    conn: Connection, scope: ColumnElement[bool], items: int, limit: int
) -> dict[str, list[Observation]]:
    """Return the latest answers to each of the most answered items."""
    query = select(_ANSWER.id, _ANSWER.item_id).where(scope).order_by(_ANSWER.created_at.desc())
    rows = conn.execute(query.limit(_ITEMS_AMONG)).all()
    busiest = Counter(row.item_id for row in rows if row.item_id is not None).most_common(items)
    ids = {item: [row.id for row in rows if row.item_id == item][:limit] for item, _ in busiest}
    return {item: latest(conn, _ANSWER.id.in_(response_ids), limit) for item, response_ids in ids.items()}
