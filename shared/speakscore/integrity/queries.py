"""Stores what is kept of an answer for comparison, and finds the earlier answers that may match it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, LargeBinary, bindparam, select

from speakscore.db.engine import upserts
from speakscore.integrity import index
from speakscore.integrity.tables import compared_answer_keys, compared_answers
from speakscore.records import Landmarks, pack, unpack
from speakscore.responses.queries import RESPONSES, Response, from_row
from speakscore.responses.tables import responses

KEYS = index.InvertedIndex(compared_answer_keys)

_ROW = compared_answers.c
_UNLESS_ERASED = (
    select(responses.c.id, responses.c.tenant, bindparam("packed", type_=LargeBinary))
    .where(responses.c.id == bindparam("answer"))
    .with_for_update(read=True, key_share=True)
)
_ADD = {
    dialect: statement.from_select(["response_id", "tenant", "data"], _UNLESS_ERASED)
    .on_conflict_do_nothing()
    .returning(_ROW.number)
    for dialect, statement in upserts(compared_answers).items()
}
_NUMBER = select(_ROW.number).where(_ROW.response_id == bindparam("answer"))
_LOAD = (
    RESPONSES.add_columns(_ROW.number, _ROW.data)
    .join(compared_answers, _ROW.response_id == responses.c.id)
    .where(_ROW.number.in_(bindparam("numbers")))
)


@dataclass(frozen=True)
class HashedWords:
    hashes: np.ndarray
    times_cs: np.ndarray  # a row for each word: its start and end in hundredths of a second


@dataclass(frozen=True)
class IndexedAnswer:
    """What is kept of an answer. It has words only if it is an open answer of a known candidate."""

    landmarks: Landmarks | None
    words: HashedWords | None


def add(conn: Connection, response: Response, summary: IndexedAnswer, keys: np.ndarray) -> int | None:
    """Index an answer unless it is indexed already. Return its number, or None if it has been erased.

    Every answer of the tenant with a lower number is committed by then, so of two that arrive together the
    second sees the first.
    """
    index.lock(conn, response.tenant)
    number = conn.scalar(_ADD[conn.dialect.name], {"answer": response.id, "packed": pack(summary)})
    if number is None:
        return conn.scalar(_NUMBER, {"answer": response.id})
    KEYS.add(conn, response.tenant, number, keys)
    return number


def load(conn: Connection, votes: Counter[int], limit: int) -> list[tuple[Response, IndexedAnswer]]:
    """Load the answers that the most keys led to, in that order."""
    if not (numbers := [number for number, _ in votes.most_common(limit)]):
        return []
    rows = sorted(conn.execute(_LOAD, {"numbers": numbers}), key=lambda row: numbers.index(row.number))
    return [(from_row(row), unpack(IndexedAnswer, row.data)) for row in rows]
