"""The Prometheus metrics. Each scrape reads the database, so they hold across processes and restarts."""

import logging

from prometheus_client import Metric
from sqlalchemy import select

from speakscore.errors import Unavailable
from speakscore.ingest.metrics import pipeline, quality
from speakscore.ingest.metrics.families import gauge
from speakscore.monitoring import counters
from speakscore.responses.store import Store
from speakscore.tenants.keys import Caller
from speakscore.tenants.tables import tenants as tenants_table

log = logging.getLogger(__name__)


class Scrape:
    def __init__(self, store: Store, caller: Caller | None) -> None:
        self._store = store
        self._caller = caller

    def collect(self) -> list[Metric]:
        """Return all metrics, or only `database_up` if it is down: a backlog of 0 would be wrong."""
        try:
            metrics = self._read()
        except Unavailable as error:
            log.warning("no metrics: %s", error)
            metrics = []
        return [gauge("database_up", "Whether the database can be used.", (), {(): bool(metrics)}), *metrics]

    def _read(self) -> list[Metric]:
        self._store.check_database()
        counters.aggregate(self._store)
        with self._store.read() as conn:
            totals = counters.totals(conn)
            metrics = [*pipeline.counted(totals), *pipeline.waiting(conn)]
            tenants = list(conn.scalars(select(tenants_table.c.tenant)))
            if self._caller is None:
                return [*metrics, *quality.anonymous(conn, tenants)]
            visible = tenants if self._caller.operator else [self._caller.tenant]
            return [*metrics, *quality.by_tenant(conn, visible, totals)]
