"""Aggregates the log of stage runs and outcomes into running totals, for Prometheus and the console."""

import json
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, Table, delete, select

from speakscore.db.engine import upsert
from speakscore.models.tables import bundles
from speakscore.monitoring.tables import monitor_counts, monitor_minutes
from speakscore.responses.store import Store
from speakscore.responses.tables import outcomes, stage_runs

SECONDS_BUCKETS = (
    *(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 5.0, 7.5, 10.0),
    *(15.0, 20.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0, 14400.0, math.inf),
)
SCORE_BUCKETS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, math.inf)
SUM = "sum"  # stands in a histogram's labels where a bucket's bound would
LATENCY_PREFIX = "latency:"
_BATCH = 2000
CALLBACK_RESULTS = {"done": "delivered", "error": "retrying", "failed": "abandoned"}

Labels = tuple[str, ...]
Totals = dict[str, list[tuple[str, Labels, float]]]  # for each name: tenant, labels and value


def minute_of(moment: datetime) -> int:
    return int(moment.timestamp() // 60)


def bucket_of(value: float, buckets: Sequence[float]) -> float:
    return buckets[bisect_left(buckets, value)]


@dataclass
class _Tally:
    counts: dict[tuple[str, str, str], float] = field(default_factory=lambda: defaultdict(float))
    minutes: dict[tuple[str, int, str], float] = field(default_factory=lambda: defaultdict(float))

    def count(self, row: Row[Any], name: str, labels: Labels = (), amount: float = 1) -> None:
        self.counts[row.tenant, name, json.dumps(labels)] += amount

    def observe(
        self, row: Row[Any], name: str, labels: Labels, value: float, buckets: Sequence[float]
    ) -> None:
        self.count(row, name, (*labels, str(bucket_of(value, buckets))))
        self.count(row, name, (*labels, SUM), value)

    def count_minute(self, row: Row[Any], name: str) -> None:
        self.minutes[row.tenant, minute_of(row.created_at), name] += 1

    def add_run(self, run: Row[Any]) -> None:
        if run.stage == "callbacks":
            self.count(run, "callback_attempts", (CALLBACK_RESULTS.get(run.outcome, run.outcome),))
        self.count(run, "stage_runs", (run.stage, run.outcome))
        if run.outcome != "lost":  # nobody saw how long a dead worker worked
            self.observe(run, "stage_wait_seconds", (run.stage,), run.wait_s, SECONDS_BUCKETS)
            self.observe(run, "stage_work_seconds", (run.stage,), run.work_s, SECONDS_BUCKETS)

    def add_outcome(self, outcome: Row[Any], scales: dict[str, tuple[float, float]]) -> None:
        self.count(outcome, "audio_seconds", amount=outcome.audio_s)
        if outcome.cause == "rescore":  # the answer was counted when it first ended
            return
        reason = outcome.reason_code if outcome.status == "unscorable" else None
        self.count(outcome, "answers", (outcome.status, reason or ""))
        self.count(outcome, "flagged_answers", amount=outcome.needs_review)
        self.observe(
            outcome, "end_to_end_latency_seconds", (outcome.priority,), outcome.latency_s, SECONDS_BUCKETS
        )
        self.count_minute(outcome, outcome.status)
        if outcome.priority == "live":
            self.count_minute(outcome, f"{LATENCY_PREFIX}{bucket_of(outcome.latency_s, SECONDS_BUCKETS)}")
        for trait, (low, high) in scales.items():
            if trait in outcome.scores:
                share = round((outcome.scores[trait] - low) / (high - low), 6)
                self.observe(outcome, "score_ratio", (outcome.model_name, trait), share, SCORE_BUCKETS)


def _pop_batch(conn: Connection, log: Table) -> Sequence[Row[Any]]:
    batch = select(log.c.id).order_by(log.c.id).limit(_BATCH).with_for_update(skip_locked=True)
    return conn.execute(delete(log).where(log.c.id.in_(batch)).returning(log)).all()


def _scales(conn: Connection, tenant: str, name: str, version: str) -> dict[str, tuple[float, float]]:
    usable = (bundles.c.tenant == tenant) | bundles.c.shipped
    query = select(bundles.c.manifest).where(usable, bundles.c.name == name, bundles.c.version == version)
    return (conn.scalar(query) or {}).get("traits", {})


def _increase(conn: Connection, table: Table, amounts: dict[Any, float]) -> None:
    keys, insert = table.primary_key.columns.keys(), upsert(conn, table)
    # A fixed order, so that two processes that aggregate at once cannot deadlock.
    rows = [dict(zip(keys, key, strict=True), value=amount) for key, amount in sorted(amounts.items())]
    if rows:
        total = {"value": table.c.value + insert.excluded.value}
        conn.execute(insert.on_conflict_do_update(index_elements=keys, set_=total), rows)


def add_one(conn: Connection, tenant: str, name: str, labels: Labels) -> None:
    """Count an event that leaves no row in the logs."""
    _increase(conn, monitor_counts, {(tenant, name, json.dumps(labels)): 1})


def aggregate(store: Store) -> bool:
    """Count a batch of the log exactly once, even with other processes. Returns whether more may be left."""
    with store.read() as conn:
        if all(conn.scalar(select(log.c.id).limit(1)) is None for log in (stage_runs, outcomes)):
            return False
    with store.write() as conn:
        tally, runs, ended = _Tally(), _pop_batch(conn, stage_runs), _pop_batch(conn, outcomes)
        models = {(row.tenant, row.model_name, row.model_version) for row in ended}
        scales = {model: _scales(conn, *model) for model in models}
        for run in runs:
            tally.add_run(run)
        for row in ended:
            tally.add_outcome(row, scales[row.tenant, row.model_name, row.model_version])
        _increase(conn, monitor_counts, tally.counts)
        _increase(conn, monitor_minutes, tally.minutes)
    return _BATCH in (len(runs), len(ended))


def totals(conn: Connection) -> Totals:
    by_name: Totals = defaultdict(list)
    for row in conn.execute(select(monitor_counts)):
        by_name[row.name].append((row.tenant, tuple(json.loads(row.labels)), row.value))
    return by_name
