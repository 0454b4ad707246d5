"""Training's cache of transcripts and features. In the database, it is erased with its answer."""

from sqlalchemy import Column, Connection, LargeBinary, String, Table, select

from speakscore.store import responses
from speakscore.store.database import upsert
from speakscore.store.tables import metadata, response_column, tenant_column

extractions = Table(
    "extractions",
    metadata,
    response_column(primary_key=True),
    Column("key", String, primary_key=True),
    tenant_column(),
    Column("data", LargeBinary, nullable=False),
)


def get(conn: Connection, tenant: str, response_id: str, key: str) -> bytes | None:
    query = select(extractions.c.data).filter_by(tenant=tenant, response_id=response_id, key=key)
    return conn.scalar(query)


def put(conn: Connection, tenant: str, response_id: str, key: str, data: bytes) -> None:
    """Raises `NotFound` for an answer that has been erased meanwhile."""
    responses.get(conn, tenant, response_id, lock=True)
    row = upsert(conn, extractions).values(tenant=tenant, response_id=response_id, key=key, data=data)
    conn.execute(row.on_conflict_do_update(index_elements=["response_id", "key"], set_={"data": data}))
