"""Throughput, latency and backlog metrics. They are sums over all tenants, and name none."""

from collections.abc import Iterator
from datetime import datetime
from itertools import product

from prometheus_client import Metric
from sqlalchemy import Connection, func, select

from speakscore.db.columns import now
from speakscore.ingest.metrics.families import counter, gauge, histogram
from speakscore.monitoring import queries as monitoring
from speakscore.monitoring import status
from speakscore.monitoring.counters import CALLBACK_RESULTS, SECONDS_BUCKETS, Labels, Totals
from speakscore.responses import streams
from speakscore.responses.jobs import EARLY, PRIORITIES, STAGES
from speakscore.responses.tables import jobs
from speakscore.webhooks.tables import callback_events

_STAGE = {"stage": STAGES}
# For each metric: its help text, and each label with the values that exist from the start.
_COUNTERS: dict[str, tuple[str, dict[str, tuple[str, ...]]]] = {
    "answers": (
        "Answers that ended. Only an unscorable one has a reason.",
        {"status": ("scored", "failed"), "reason": ("",)},
    ),
    "flagged_answers": ("Answers that were flagged for review.", {}),
    "streamed_answers": ("Streamed answers whose recording ended.", {"ending": ("complete", "interrupted")}),
    "audio_seconds": ("Audio that went through the pipeline.", {}),
    "stage_runs": ("Attempts at a stage.", {**_STAGE, "outcome": ("done", "error", "lost", "failed")}),
    "callback_attempts": ("Attempts to deliver a callback.", {"result": tuple(CALLBACK_RESULTS.values())}),
}
_HISTOGRAMS: dict[str, tuple[str, dict[str, tuple[str, ...]]]] = {
    "stage_wait_seconds": ("Time in a stage's queue.", {**_STAGE}),
    "stage_work_seconds": ("Time that a stage worked on one answer.", {**_STAGE}),
    "end_to_end_latency_seconds": ("Time from upload to result.", {"priority": ("live", "bulk")}),
}


def counted(totals: Totals) -> Iterator[Metric]:
    def amounts(name: str) -> list[tuple[Labels, float]]:
        return [(labels, value) for _, labels, value in totals.get(name, [])]

    for name, (help_text, labels) in _COUNTERS.items():
        yield counter(name, help_text, tuple(labels), amounts(name), product(*labels.values()))
    for name, (help_text, labels) in _HISTOGRAMS.items():
        yield histogram(
            name, help_text, tuple(labels), amounts(name), product(*labels.values()), SECONDS_BUCKETS
        )


def _age_s(moment: datetime | None) -> float:
    return max(0.0, (now() - moment).total_seconds()) if moment else 0.0


def waiting(conn: Connection) -> Iterator[Metric]:
    sizes: dict[Labels, float] = dict.fromkeys(product(STAGES, PRIORITIES), 0)
    ages: dict[Labels, float] = dict.fromkeys(product(PRIORITIES), 0.0)
    queues = select(jobs.c.stage, jobs.c.priority, func.count(), func.min(jobs.c.created_at))
    queues = queues.where(jobs.c.priority != EARLY)
    for stage, priority, size, oldest in conn.execute(queues.group_by(jobs.c.stage, jobs.c.priority)):
        sizes[stage, priority] = size
        ages[priority,] = max(ages[priority,], _age_s(oldest))
    yield gauge("backlog_answers", "Unfinished answers, waiting or in work.", ("stage", "priority"), sizes)
    yield gauge("oldest_unfinished_age_seconds", "Age of the oldest unfinished answer.", ("priority",), ages)
    yield gauge("open_streams", "Answers that are being recorded.", (), {(): streams.count(conn)})

    stages = {(stage.stage,): stage for stage in status.stages(conn)}
    yield gauge(
        "stage_workers",
        "Worker processes that reported lately.",
        ("stage",),
        {key: stage.workers for key, stage in stages.items()},
    )
    yield gauge(
        "stage_up",
        "Whether a stage has workers that take its work.",
        ("stage",),
        {key: stage.state == "ok" for key, stage in stages.items()},
    )

    outbox = select(func.count(), func.min(callback_events.c.created_at))
    size, oldest = conn.execute(outbox.where(callback_events.c.due_at.is_not(None))).one()
    yield gauge("pending_callbacks", "Callbacks not yet delivered or given up.", (), {(): size})
    yield gauge("oldest_pending_callback_age_seconds", "Age of the oldest of them.", (), {(): _age_s(oldest)})

    successes = monitoring.last_successes(conn)
    yield gauge(
        "monitor_last_success_timestamp_seconds",
        "When each of the monitor's tasks last succeeded; 0 if never.",
        ("task",),
        {(task,): successes[task].timestamp() if task in successes else 0 for task in monitoring.TASKS},
    )
