"""The monitor's passes and the console's requests at two sizes: python -m benchmarks.monitor_scale"""

import argparse
import time
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sqlalchemy import insert

from speakscore.db.columns import now
from speakscore.models.measures import MEASURES
from speakscore.monitor.service import periodic_tasks
from speakscore.monitoring.counters import minute_of
from speakscore.monitoring.reference import build_reference
from speakscore.monitoring.tables import monitor_minutes
from speakscore.responses.store import Store
from speakscore.settings.monitor import MonitorSettings
from tests.support.service import client_for, open_store
from tests.support.traffic import add_model, marks_near, population, store_answers, store_ratings

BATCH, ITEMS, WORDS = 100, 20, 10
ALL_MEASURES = dict.fromkeys(MEASURES, (1.0, 0.2, 0.5))
PAGES = {
    "Overview, 7 days": ["/v1/activity?hours=168", "/v1/drift", "/v1/agreement", "/v1/review?limit=1"],
    "Answers": ["/v1/responses?limit=50"],
    "Review queue": ["/v1/review"],
    "`/metrics` with a key": ["/metrics"],
}


def fill(store: Store, folder: Path, count: int) -> None:
    """Store constructed answers over the last six days. One in fifty is flagged, audited, or rated twice."""
    answers = population(1, BATCH // 5, 5, measures=ALL_MEASURES)
    bundle = add_model(store, folder, reference=build_reference(population(0, measures=ALL_MEASURES)))
    for batch in range(count // BATCH):
        at = now() - timedelta(days=6) * (1 - batch * BATCH / count)
        keep = partial(store_answers, store, bundle, at=at, words=WORDS, item_id=f"item-{batch % ITEMS}")
        keep(answers[:2], needs_review=True)
        keep(answers[2:4], lottery=0.01)
        ids = keep(answers[4:])
        rated = slice(batch % 90, batch % 90 + 2)
        for rater in (1, 2):
            store_ratings(store, ids[rated], marks_near(answers[4:][rated], batch + rater), f"r{rater}")
    last, names = minute_of(now()), ("scored", "unscorable", "backlog", "latency:1.0", "latency:2.0")
    minutes = range(last - 7 * 24 * 60, last)
    with store.write() as conn:
        rows = [
            {"tenant": "default", "minute": m, "name": name, "value": 1} for m in minutes for name in names
        ]
        conn.execute(insert(monitor_minutes), rows)


def cpu_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return 1000 * median(times)


def measure(count: int) -> dict[str, float]:
    with TemporaryDirectory() as folder, closing(open_store(Path(folder) / "data")) as store:
        fill(store, Path(folder), count)
        passes = [
            chore
            for chore in periodic_tasks(store, MonitorSettings())
            if chore.name in ("drift", "agreement")
        ]
        times = {f"{chore.name.capitalize()} pass": cpu_ms(chore.work) for chore in passes}
        api = client_for(store)
        for page, paths in PAGES.items():
            times[page] = cpu_ms(lambda paths=paths: [api.get(path).raise_for_status() for path in paths])
        return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=10_000, help="the smaller size")
    count = parser.parse_args().answers
    usual, tenfold = measure(count), measure(10 * count)
    print(f"| CPU time | {count:,} stored answers | {10 * count:,} |\n|---|---|---|")
    for name in usual:
        print(f"| {name} | {usual[name]:.0f} ms | {tenfold[name]:.0f} ms |")


if __name__ == "__main__":
    main()
