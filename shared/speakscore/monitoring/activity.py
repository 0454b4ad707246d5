"""A tenant's throughput, latency and backlog over time."""

import math
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, Field
from sqlalchemy import Connection, case, delete, func, select

from speakscore.db.columns import now
from speakscore.db.engine import upsert
from speakscore.monitoring import queries as monitoring
from speakscore.monitoring.counters import LATENCY_PREFIX, SECONDS_BUCKETS, minute_of
from speakscore.monitoring.tables import monitor_minutes
from speakscore.responses.tables import jobs
from speakscore.tenants.queries import DEFAULT_TENANT
from speakscore.tenants.tables import tenants

KEPT_HOURS = 7 * 24
_POINTS = 60
_MINUTE = monitor_minutes.c
# Shadow scoring, rescoring and early jobs keep nobody waiting.
AWAITED = jobs.c.priority.in_(("live", "bulk"))


class Point(BaseModel):
    at: datetime
    scored: int
    unscorable: int
    failed: int
    latency_median_s: float | None = Field(description="Of live answers, interpolated within a bucket.")
    latency_p95_s: float | None
    backlog: int | None = Field(description="The most that was seen; null where the monitor did not run.")


class Activity(BaseModel):
    tenant: str
    step_s: int
    points: list[Point]
    total: Point
    backlog: int
    oldest_s: float | None
    monitor_running: bool


def sample_backlog(conn: Connection) -> None:
    """Record each tenant's backlog for this minute.

    The default tenant gets a row even with nothing waiting, which shows that the monitor was running.
    """
    waiting = select(jobs.c.tenant, func.count()).where(AWAITED).group_by(jobs.c.tenant)
    sizes = {DEFAULT_TENANT: 0} | dict(conn.execute(waiting).all())
    minute, insert = minute_of(now()), upsert(conn, monitor_minutes)
    most = insert.on_conflict_do_update(
        index_elements=["tenant", "minute", "name"],
        set_={"value": insert.excluded.value},
        where=_MINUTE.value < insert.excluded.value,
    )
    rows = [
        {"tenant": name, "minute": minute, "name": "backlog", "value": sizes[name]} for name in sorted(sizes)
    ]
    conn.execute(most, rows)


def forget_old(conn: Connection) -> None:
    too_old = _MINUTE.minute < minute_of(now() - timedelta(hours=KEPT_HOURS))
    conn.execute(delete(monitor_minutes).where(_MINUTE.tenant.in_(select(tenants.c.tenant)), too_old))


def _quantile(values: dict[str, float], share: float) -> float | None:
    """Estimate a latency quantile from bucket counts, as Prometheus's `histogram_quantile` does."""
    counts = [values.get(f"{LATENCY_PREFIX}{bound}", 0) for bound in SECONDS_BUCKETS]
    rank = share * sum(counts)
    for low, high, count in zip((0.0, *SECONDS_BUCKETS), SECONDS_BUCKETS, counts, strict=False):
        if count and count >= rank:
            return low if math.isinf(high) else round(low + (high - low) * rank / count, 3)
        rank -= count
    return None


def _point(minute: int, values: dict[str, float], monitored: bool) -> Point:
    return Point(
        at=datetime.fromtimestamp(minute * 60, UTC),
        **{status: int(values.get(status, 0)) for status in ("scored", "unscorable", "failed")},
        latency_median_s=_quantile(values, 0.5),
        latency_p95_s=_quantile(values, 0.95),
        backlog=int(values.get("backlog", 0)) if monitored else None,
    )


def recent(conn: Connection, tenant: str, hours: int) -> Activity:
    moment, step = now(), hours * 60 // _POINTS
    first = minute_of(moment) + 1 - step * _POINTS
    step_index = ((_MINUTE.minute - first) // step).label("place")
    value = case((_MINUTE.name == "backlog", func.max(_MINUTE.value)), else_=func.sum(_MINUTE.value))
    in_range = _MINUTE.minute.between(first, minute_of(moment))
    query = select(step_index, _MINUTE.name, value).where(_MINUTE.tenant == tenant, in_range)
    steps: dict[int, dict[str, float]] = defaultdict(dict)
    total: dict[str, float] = defaultdict(float)
    for index, name, amount in conn.execute(query.group_by("place", _MINUTE.name)):
        steps[index][name] = amount
        total[name] = max(total[name], amount) if name == "backlog" else total[name] + amount
    samples = (
        select(step_index)
        .distinct()
        .where(_MINUTE.tenant == DEFAULT_TENANT, _MINUTE.name == "backlog", in_range)
    )
    monitored = set(conn.scalars(samples))
    waiting = select(func.count(), func.min(jobs.c.created_at)).where(jobs.c.tenant == tenant, AWAITED)
    backlog, oldest = conn.execute(waiting).one()
    return Activity(
        tenant=tenant,
        step_s=step * 60,
        points=[_point(first + index * step, steps[index], index in monitored) for index in range(_POINTS)],
        total=_point(first, total, bool(monitored)),
        backlog=backlog,
        oldest_s=max(0.0, (moment - oldest).total_seconds()) if oldest else None,
        monitor_running="sweep" not in monitoring.stale_tasks(conn),
    )
