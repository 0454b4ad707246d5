"""Periods of live traffic that stand in for a bundle's drift reference."""

from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import Connection, delete, select

from speakscore.db.columns import now
from speakscore.db.engine import upsert
from speakscore.errors import NotFound, Refusal, UnknownModel
from speakscore.models import queries as bundles
from speakscore.models.queries import StoredBundle
from speakscore.monitoring import observations
from speakscore.monitoring import queries as monitoring
from speakscore.monitoring.findings import Period
from speakscore.monitoring.reference import Reference, scored, shortage
from speakscore.monitoring.tables import monitor_baselines
from speakscore.responses.store import Store

MAX_ANSWERS = 5000
MAX_ITEMS = 50


class Baseline(BaseModel):
    period: Period
    reference: Reference
    items: dict[str, Reference]


class Pinned(Period):
    model: str
    answers: int
    items: list[str]


def _bundle(conn: Connection, tenant: str, model: str | None) -> StoredBundle:
    bundle = bundles.find(conn, tenant, model) if model else bundles.resolve(conn, tenant, "en")
    if bundle is None:
        raise UnknownModel("No English model is live. Name the model.")
    return bundle


def pin(store: Store, tenant: str, model: str | None, start: datetime, end: datetime | None) -> Pinned:
    """Pin a period as the drift baseline. Only summaries are kept, so it outlasts its answers' erasure."""
    period = Period(start=start, end=min(end or now(), now()))
    if period.start >= period.end:
        raise Refusal(f"The period must start before it ends, and in the past, unlike {start.isoformat()}.")
    with store.read() as conn:
        bundle = _bundle(conn, tenant, model)
        scope = observations.assessed_by(tenant, bundle.id, period.start, period.end)
        answers = observations.latest(conn, scope, MAX_ANSWERS)
        by_item = observations.by_item(conn, scope, MAX_ITEMS, MAX_ANSWERS)
    if reason := shortage(answers):
        raise Refusal(f"That period has too few answers scored by {bundle.reference}. {reason}")
    items = {
        item: Reference.of(item_answers)
        for item, item_answers in by_item.items()
        if not shortage(item_answers)
    }
    baseline = Baseline(period=period, reference=Reference.of(answers), items=items)
    document = {"document": baseline.model_dump(mode="json")}
    with store.write() as conn:
        insert = upsert(conn, monitor_baselines).values(tenant=tenant, bundle_id=bundle.id, **document)
        conn.execute(insert.on_conflict_do_update(index_elements=["tenant", "bundle_id"], set_=document))
        monitoring.forget(conn, tenant, "drift")
    return Pinned(**dict(period), model=bundle.reference, answers=len(scored(answers)), items=sorted(items))


def unpin(store: Store, tenant: str, model: str | None) -> None:
    with store.write() as conn:
        bundle = _bundle(conn, tenant, model)
        if not conn.execute(delete(monitor_baselines).filter_by(tenant=tenant, bundle_id=bundle.id)).rowcount:
            raise NotFound(f"{bundle.reference} has no pinned baseline.")
        monitoring.forget(conn, tenant, "drift")


def get(conn: Connection, tenant: str, bundle_id: int) -> Baseline | None:
    document = conn.scalar(select(monitor_baselines.c.document).filter_by(tenant=tenant, bundle_id=bundle_id))
    return Baseline.model_validate(document) if document else None
