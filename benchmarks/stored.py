"""Listing, polling, the sweeper and export in stores of 1,000 and of 100,000 constructed answers.

python -m benchmarks.stored [--postgres] [--largest 100000]

The two stores take turns, so that a busy moment of the machine slows both.
"""

import statistics
import tempfile
import timeit
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer
from fastapi.testclient import TestClient
from sqlalchemy import insert

from speakscore.callbacks import claims
from speakscore.db.columns import now
from speakscore.models.queries import StoredBundle
from speakscore.responses import sweeper
from speakscore.responses.store import Store
from speakscore.webhooks.tables import callback_events
from tests.support.servers import PostgresServer
from tests.support.service import client_for, open_store
from tests.support.stored import submit
from tests.support.traffic import add_model, population, store_answers

STEP = 1000
REPEATS = 31


def _grow(store: Store, bundle: StoredBundle, step: int) -> list[str]:
    """Add answers to a store, each with a callback that waits for one dead receiver: the worst case."""
    ids = store_answers(store, bundle, population(step, STEP // 5, 5), words=10)
    event = {"tenant": "default", "revision": 1, "url": "https://dead.example/", "receiver": "default dead"}
    event |= {"state": "pending", "attempts": 0, "due_at": now()}
    with store.write() as conn:
        conn.execute(
            insert(callback_events), [event | {"id": i, "response_id": i, "subject": i} for i in ids]
        )
    return ids


def _cases(store: Store, api: TestClient, ids: list[str]) -> dict[str, Callable[[], object]]:
    def get(path: str, **query: object) -> Callable[[], object]:
        return lambda: api.get(f"/v1/{path}", params=query).raise_for_status()

    def poll_outbox() -> object:
        with store.read() as conn:
            return claims.due_receivers(conn)

    middle = api.get(f"/v1/responses/{ids[len(ids) // 2]}").json()
    speaker, since = middle["speaker"], middle["updated_at"]
    cursor = api.get("/v1/responses", params={"speaker": speaker, "limit": 1}).json()["next_cursor"]
    return {
        "List, the first 100": get("responses"),
        "List, 100 from the middle": get("responses", cursor=cursor),
        "List by `speaker`": get("responses", speaker=speaker),
        "List by `speaker` and `status`": get("responses", speaker=speaker, status="scored"),
        "List by a rare `status`": get("responses", status="queued"),
        "List by `needs_review`": get("responses", needs_review=True),
        "List by `updated_since`": get("responses", updated_since=since),
        "List by `updated_since` and a rare `status`": get("responses", updated_since=since, status="failed"),
        "Poll one answer": get(f"responses/{middle['id']}"),
        "Sweeper pass": lambda: sweeper.sweep(store),
        "Callback outbox poll": poll_outbox,
        "Callback log of one answer": get("callbacks", subject=middle["id"]),
    }


def _export(api: TestClient, count: int) -> str:
    took_s = timeit.timeit(lambda: api.get("/v1/export").raise_for_status(), number=1)
    return f"Export of {count:,} answers: {took_s:.1f} s"


def main(largest: int = 100_000, postgres: Annotated[bool, typer.Option("--postgres")] = False) -> None:
    cases, exports = [], []
    with ExitStack() as stack:
        server = stack.enter_context(PostgresServer()) if postgres else None
        for count in (STEP, largest):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            url = server and server.new_database()
            store = stack.enter_context(closing(open_store(folder / "data", database_url=url)))
            api, bundle, ids = stack.enter_context(client_for(store)), add_model(store, folder), []
            for _ in range(5):
                submit(store)
            for step in range(count // STEP):
                ids += _grow(store, bundle, step)
                if postgres and len(ids) in (STEP, largest // 10, largest):  # as its autovacuum would
                    with store.write() as conn:
                        conn.exec_driver_sql("ANALYZE")
                if count == largest and len(ids) in (largest // 10, largest):
                    exports.append(_export(api, len(ids)))
            cases.append(_cases(store, api, ids))
        print(f"| Median of {REPEATS} | {STEP:,} answers | {largest:,} answers |\n|---|---|---|")
        for name in cases[0]:
            runs_s = [
                [timeit.timeit(operations[name], number=1) for operations in cases] for _ in range(REPEATS)
            ]
            few_ms, many_ms = (1000 * statistics.median(column) for column in zip(*runs_s, strict=True))
            print(f"| {name} | {few_ms:.1f} ms | {many_ms:.1f} ms |")
    print("", *exports, sep="\n")


if __name__ == "__main__":
    typer.run(main)
