"""Training's cache of transcripts and features. In the database, it is erased with its answer."""

from sqlalchemy import Connection, select

from speakscore.db.engine import upsert
from speakscore.responses import queries as responses
from speakscore.responses.tables import extractions


def get(conn: Connection, tenant: str, response_id: str, key: str) -> bytes | None:
    query = select(extractions.c.data).filter_by(tenant=tenant, response_id=response_id, key=key)
    return conn.scalar(query)


def put(conn: Connection, tenant: str, response_id: str, key: str, data: bytes) -> None:
    """Cache an extraction. Raises `NotFound` if the answer has been erased meanwhile."""
    responses.get(conn, tenant, response_id, lock=True)
    row = upsert(conn, extractions).values(tenant=tenant, response_id=response_id, key=key, data=data)
    conn.execute(row.on_conflict_do_update(index_elements=["response_id", "key"], set_={"data": data}))
