"""An inverted index from 63-bit keys to numbered rows, whose look-ups take no longer as it grows."""

import json
from collections import Counter
from typing import Any

import numpy as np
from sqlalchemy import BigInteger, Connection, String, Table, bindparam, cast, func, insert, select
from sqlalchemy.dialects.postgresql import ARRAY

_ANY_NUMBER = 2**63 - 1
_LOCK_CLASS = 0x1D7E  # of PostgreSQL's advisory locks
_LOCK = select(func.pg_advisory_xact_lock(_LOCK_CLASS, func.hashtext(bindparam("tenant", type_=String))))
_KEYS = bindparam("keys", type_=String)
# The keys as a table, from one parameter. Hundreds of parameters would take longer to bind than to look up.
_GIVEN = {
    "sqlite": func.json_each(_KEYS).table_valued("value"),
    "postgresql": func.unnest(cast(_KEYS, ARRAY(BigInteger))).table_valued("value").render_derived(),
}


def lock(conn: Connection, tenant: str) -> None:
    """Make a tenant's other writers wait until this transaction ends, as SQLite's always do."""
    if conn.dialect.name == "postgresql":
        conn.execute(_LOCK, {"tenant": tenant})


def _parameters(conn: Connection, tenant: str, keys: np.ndarray, number: int) -> dict[str, Any]:
    listed = json.dumps(np.unique(keys).tolist())
    array = listed if conn.dialect.name == "sqlite" else "{" + listed[1:-1] + "}"
    return {"owner": tenant, "keys": array, "row": number}


class InvertedIndex:
    def __init__(self, table: Table) -> None:
        tenant, number = bindparam("owner", type_=String), bindparam("row", type_=BigInteger)
        self._add, self._find = {}, {}
        for dialect, given in _GIVEN.items():
            self._add[dialect] = insert(table).from_select(
                list(table.c), select(tenant, given.c.value, number)
            )
            rows = select(table.c.number).where(
                table.c.tenant == tenant, table.c.key == given.c.value, table.c.number < number
            )
            first, last = (
                rows.order_by(order).limit(1).correlate(given).scalar_subquery()
                for order in (table.c.number, table.c.number.desc())
            )
            self._find[dialect] = select(first, last).select_from(given).where(first.is_not(None))

    def add(self, conn: Connection, tenant: str, number: int, keys: np.ndarray) -> None:
        conn.execute(self._add[conn.dialect.name], _parameters(conn, tenant, keys, number))

    def find(
        self, conn: Connection, tenant: str, keys: np.ndarray, before: int = _ANY_NUMBER
    ) -> Counter[int]:
        """Count the keys that lead to each row. A key that thousands share leads to its first and last."""
        found = conn.execute(self._find[conn.dialect.name], _parameters(conn, tenant, keys, before))
        return Counter(number for pair in found for number in dict.fromkeys(pair))
