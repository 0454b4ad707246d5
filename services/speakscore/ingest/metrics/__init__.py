"""Every metric, read from the database at each scrape: right across processes and restarts."""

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
        """Without the database there is only that fact: a backlog of 0 would be a lie."""
        try:
            found = self._read()
        except Unavailable as error:
            log.warning("no metrics: %s", error)
            found = []
        return [gauge("database_up", "Whether the database can be used.", (), {(): bool(found)}), *found]

    def _read(self) -> list[Metric]:
        counters.fold(self._store)
        with self._store.read() as conn:
            totals = counters.totals(conn)
            found = [*pipeline.counted(totals), *pipeline.waiting(conn)]
            tenants = list(conn.scalars(select(tenants_table.c.tenant)))
            if self._caller is None:
                return [*found, *quality.unnamed(conn, tenants)]
            visible = tenants if self._caller.operator else [self._caller.tenant]
            return [*found, *quality.named(conn, visible, totals)]
