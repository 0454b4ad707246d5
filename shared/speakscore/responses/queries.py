"""Reading stored answers and their results."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

import msgspec
from pydantic import BaseModel, Field
from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    bindparam,
    cast,
    literal,
    select,
    tuple_,
)

from speakscore.db.columns import UtcTime, contains_any_case
from speakscore.errors import NotFound, Refusal
from speakscore.models import queries as bundles
from speakscore.models.queries import StoredBundle
from speakscore.records import Features, Task, unpack
from speakscore.responses.tables import response_features, responses, revisions
from speakscore.result import Assessment, Result, drop_phones, phone_count

Status = Literal["queued", "processing", "scored", "unscorable", "failed"]
StatusFilter = Literal[Status, "unfinished"]
UNFINISHED = ("queued", "processing")
# The key in an answer's context that names the model that its request or its item asked for.
CHOSEN_MODEL = "model"
MAX_PAGE_PHONES = 120_000  # about 14 MB of JSON, or a hundred readings of a minute
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def audio_key(tenant: str, response_id: str) -> str:
    return f"audio/{tenant}/{response_id[-2:]}/{response_id}"


@dataclass(frozen=True)
class Response:
    id: str
    tenant: str
    status: Status
    pending: bool
    revision: int
    task: Task
    context: dict[str, Any]
    item_id: str | None
    speaker: str | None
    group: str | None
    priority: str
    callback_url: str | None
    metadata: dict[str, Any]
    bundle_id: int | None
    audio_s: int | None
    needs_review: bool
    created_at: datetime
    updated_at: datetime

    @property
    def audio_key(self) -> str:
        return audio_key(self.tenant, self.id)

    def result(self, assessment: Assessment, updated_at: datetime) -> Result:
        """Build this answer's next revision from an assessment."""
        return Result(
            **{name: getattr(assessment, name) for name in Assessment.model_fields},
            id=self.id,
            revision=self.revision + 1,
            item_id=self.item_id,
            speaker=self.speaker,
            group=self.group,
            created_at=self.created_at,
            updated_at=updated_at,
            metadata=self.metadata,
        )


def _has_flag(code: str) -> ColumnElement[bool]:
    flags = responses.c.flags
    return flags.is_not(None) & (" " + flags + " ").contains(f" {code} ", autoescape=True)


_CONDITIONS: dict[str, Callable[[Any], ColumnElement[bool]]] = {
    "speaker_contains": lambda part: contains_any_case(responses.c.speaker, part),
    "group": lambda group: responses.c.group == group,
    "flag": _has_flag,
    "updated_since": lambda moment: responses.c.updated_at >= moment,
    "created_since": lambda moment: responses.c.created_at >= moment,
    "created_before": lambda moment: responses.c.created_at < moment,
}


@dataclass(frozen=True)
class Filter:
    status: StatusFilter | None = None
    speaker: str | None = None
    item_id: str | None = None
    needs_review: bool | None = None
    updated_since: datetime | None = None
    speaker_contains: str | None = None
    group: str | None = None
    flag: str | None = None
    created_since: datetime | None = None
    created_before: datetime | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        """Return the filter's SQL conditions.

        SQLite treats all indexes as equally good, so every filter but the most selective is cast to keep it
        off its index.
        """
        rare_status, rare_review = self.status not in (None, "scored"), self.needs_review is True
        selectivity = {"speaker": 4, "status": 3 * rare_status, "needs_review": 2 * rare_review, "item_id": 1}
        names = sorted(
            (n for n in selectivity if getattr(self, n) is not None), key=lambda n: -selectivity[n]
        )
        columns: list[ColumnElement[Any]] = [responses.c[name] for name in names]
        columns[1:] = [cast(column, column.type) for column in columns[1:]]
        conditions = [
            column.in_(UNFINISHED)
            if (name, self.status) == ("status", "unfinished")
            else column == getattr(self, name)
            for name, column in zip(names, columns, strict=True)
        ]
        return conditions + [
            condition(value) for name, condition in _CONDITIONS.items() if (value := getattr(self, name))
        ]


class Page(BaseModel):
    items: list[Result]
    next_cursor: str | None = Field(description="Send it as `cursor` for the next page. Null on the last.")


RESPONSES = select(*(responses.c[part.name] for part in fields(Response)))
_WITH_RESULTS = RESPONSES.add_columns(revisions.c.result).outerjoin(
    revisions, (revisions.c.response_id == responses.c.id) & (revisions.c.revision == responses.c.revision)
)
_BY_ID = (responses.c.id == bindparam("id")) & (responses.c.tenant == bindparam("tenant"))
_ONE, _ONE_WITH_RESULT = RESPONSES.where(_BY_ID), _WITH_RESULTS.where(_BY_ID)
_ONE_LOCKED = _ONE.with_for_update()
_UNFINISHED_AMONG = select(responses.c.id).where(responses.c.id.in_(bindparam("ids")), responses.c.pending)


def from_row(row: Row[Any]) -> Response:
    values = {part.name: row._mapping[part.name] for part in fields(Response)}
    values["task"] = msgspec.convert(values["task"], Task)
    return Response(**values)


def _result(conn: Connection, row: Row[Any]) -> Result:
    if row.status not in UNFINISHED:
        return Result.model_validate(row.result | {"rescoring": row.pending})
    response = from_row(row)
    model = bundles.by_id(conn, row.bundle_id).model_name if row.bundle_id else None
    waiting = Assessment(status=response.status, language=response.task.language, model=model)
    return response.result(waiting, response.updated_at)


def _one(conn: Connection, query: Select[Any], tenant: str, response_id: str) -> Row[Any]:
    row = conn.execute(query, {"id": response_id, "tenant": tenant}).first()
    if row is None:
        raise NotFound(f"There is no answer with the id {response_id!r}.")
    return row


def get(conn: Connection, tenant: str, response_id: str, *, lock: bool = False) -> Response:
    """Fetch an answer. A transaction that changes it must lock it first, before any of its jobs."""
    return from_row(_one(conn, _ONE_LOCKED if lock else _ONE, tenant, response_id))


def result(conn: Connection, tenant: str, response_id: str) -> Result:
    return _result(conn, _one(conn, _ONE_WITH_RESULT, tenant, response_id))


def history(conn: Connection, tenant: str, response_id: str) -> list[Result]:
    get(conn, tenant, response_id)
    query = select(revisions.c.result).where(revisions.c.response_id == response_id)
    return [Result.model_validate(stored) for stored in conn.scalars(query.order_by(revisions.c.revision))]


def features(conn: Connection, tenant: str, response_id: str) -> Features:
    get(conn, tenant, response_id)
    data = conn.scalar(select(response_features.c.data).where(response_features.c.response_id == response_id))
    if data is None:
        raise NotFound(f"The answer {response_id!r} has not been measured yet.")
    return unpack(Features, data)


def flag_codes(conn: Connection, tenant: str) -> list[str]:
    query = select(responses.c.flags).where(responses.c.tenant == tenant, responses.c.flags.is_not(None))
    return sorted({code for codes in conn.scalars(query.distinct()) for code in codes.split()})


def unfinished(conn: Connection, response_ids: list[str]) -> set[str]:
    return set(conn.scalars(_UNFINISHED_AMONG, {"ids": response_ids}))


def _position(cursor: str) -> ColumnElement[Any]:
    try:
        microseconds, response_id = cursor.split(".")
        return tuple_(literal(_EPOCH + int(microseconds) * _MICROSECOND, UtcTime), literal(response_id))
    except (ValueError, OverflowError):
        raise Refusal(f"{cursor!r} is not a cursor from an earlier page.") from None


def page(
    conn: Connection,
    tenant: str,
    filters: Filter,
    limit: int = 100,
    cursor: str | None = None,
    *,
    with_phones: bool = True,
) -> Page:
    """List a page of results: newest first or, with `updated_since`, in the order of their last change.

    A page of long answers ends before `limit`, which bounds its memory.
    """
    query = _WITH_RESULTS.where(responses.c.tenant == tenant, *filters.conditions())
    timestamp = responses.c.updated_at if filters.updated_since else responses.c.created_at
    sort_key = tuple_(timestamp, responses.c.id)
    if cursor:
        query = query.where(
            sort_key > _position(cursor) if filters.updated_since else sort_key < _position(cursor)
        )
    order = (
        (timestamp, responses.c.id) if filters.updated_since else (timestamp.desc(), responses.c.id.desc())
    )
    items, phones = list[Result](), 0
    with conn.execute(query.order_by(*order).limit(limit + 1)) as rows:
        for row in rows:
            if len(items) == limit or phones >= MAX_PAGE_PHONES:
                return Page(items=items, next_cursor=cursor)
            if not with_phones:
                drop_phones(row.result or {})
            items.append(_result(conn, row))
            phones += phone_count(row.result or {})
            cursor = f"{(row._mapping[timestamp] - _EPOCH) // _MICROSECOND}.{row.id}"
    return Page(items=items, next_cursor=None)


def model_columns(bundle: StoredBundle | None) -> dict[str, int | str | None]:
    return {
        "bundle_id": bundle.id if bundle else None,
        "model_name": bundle.manifest.name if bundle else None,
        "model_version": bundle.manifest.version if bundle else None,
    }


# Keys of an answer's context.
ITEM_VERSION, SITTING = "item_version", "sitting"
COLLECTED = "collected"  # it joined its test afterwards, so the item's time limit did not apply
LATE_START = "late_start"  # how long after its question a test's answer began, if that was too long
INTERRUPTED = "interrupted"  # why its streamed recording may not be the whole answer
