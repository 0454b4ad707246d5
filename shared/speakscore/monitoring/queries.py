"""Stores the monitor's findings and its tasks' last successes, for the API to read."""

from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import Connection, delete, select

from speakscore.db.columns import now
from speakscore.db.engine import upsert
from speakscore.monitoring.findings import AgreementFindings, DriftFindings
from speakscore.monitoring.tables import monitor_findings, monitor_tasks
from speakscore.tenants.queries import DEFAULT_TENANT

# For each, the seconds without a success after which it is stale. A costly check pauses for up to 5 minutes.
TASKS = {
    "sweep": 40,
    "clock": 60,
    "streams": 60,
    "erasure": 60,
    "retention": 300,
    "activity": 60,
    "drift": 420,
    "agreement": 420,
}
_UNCHECKED = DriftFindings(status="insufficient_data", detail="The monitor has yet to check these answers.")


def save(conn: Connection, tenant: str, kind: str, findings: BaseModel) -> None:
    document = {"document": findings.model_dump(mode="json")}
    insert = upsert(conn, monitor_findings).values(tenant=tenant, kind=kind, **document)
    conn.execute(insert.on_conflict_do_update(index_elements=["tenant", "kind"], set_=document))


def forget(conn: Connection, tenant: str, kind: str) -> None:
    conn.execute(delete(monitor_findings).filter_by(tenant=tenant, kind=kind))


def _document(conn: Connection, tenant: str, kind: str) -> object:
    return conn.scalar(select(monitor_findings.c.document).filter_by(tenant=tenant, kind=kind))


def drift(conn: Connection, tenant: str) -> DriftFindings:
    return DriftFindings.model_validate(_document(conn, tenant, "drift") or _UNCHECKED)


def agreement(conn: Connection, tenant: str) -> AgreementFindings:
    return AgreementFindings.model_validate(_document(conn, tenant, "agreement") or {})


def record_success(conn: Connection, task: str) -> None:
    moment = {"succeeded_at": now()}
    insert = upsert(conn, monitor_tasks).values(task=task, tenant=DEFAULT_TENANT, **moment)
    conn.execute(insert.on_conflict_do_update(index_elements=["task"], set_=moment))


def last_successes(conn: Connection) -> dict[str, datetime]:
    return {row.task: row.succeeded_at for row in conn.execute(select(monitor_tasks))}


def stale_tasks(conn: Connection) -> list[str]:
    """List the tasks that have not succeeded lately. A time in the future is from before a clock change."""
    ages_s = {task: abs((now() - moment).total_seconds()) for task, moment in last_successes(conn).items()}
    return [task for task, limit_s in TASKS.items() if ages_s.get(task, limit_s) >= limit_s]
