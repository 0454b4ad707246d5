"""The time to draw a test's next item, with a usual bank and with ten times the items and stored tests.

    python -m benchmarks.next_item

It times the whole transaction on the embedded database, with its commit, and without HTTP.
"""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from sqlalchemy import insert, update

from speakscore.db.columns import now
from speakscore.ingest.steps import next_step
from speakscore.items import banks
from speakscore.items.bank_file import Bank
from speakscore.items.form import AdaptiveForm
from speakscore.items.item import Item
from speakscore.responses.store import Store
from speakscore.sittings.simulation import draw_items
from speakscore.sittings.tables import sitting_turns, sittings
from speakscore.workflow import sitting_intake
from tests.support.service import open_store

LENGTH, TIMED_TESTS = 10, 20


def fill(store: Store, item_count: int, test_count: int, random: np.random.Generator) -> None:
    items = {
        f"i{index}": Item(kind="reading", text="The boats leave at noon.", **vars(parameters))
        for index, parameters in enumerate(draw_items(item_count, random, categories=4))
    }
    forms = {"form": AdaptiveForm(mode="adaptive", max_items=LENGTH, standard_error=None)}
    banks.import_bank(store, "default", Bank("bank", items=items, forms=forms))
    test = {"tenant": "default", "form_id": "form", "form_version": 1, "metadata": {}, "revision": 1}
    test |= {"created_at": now(), "expires_at": now(), "stop_reason": "length"}
    turn = {"tenant": "default", "item_id": "i0", "item_version": 1, "shown_at": now(), "showings": 1}
    ids = list(map(str, range(test_count)))
    with store.write() as conn:
        conn.execute(
            insert(sittings), [test | {"id": sitting_id, "token_digest": sitting_id} for sitting_id in ids]
        )
        turns = [
            turn | {"sitting_id": sitting_id, "number": number}
            for sitting_id in ids
            for number in range(LENGTH)
        ]
        conn.execute(insert(sitting_turns), turns)


def time_draws(store: Store, random: np.random.Generator) -> list[float]:
    times = []
    for _ in range(TIMED_TESTS):
        sitting, _ = sitting_intake.start(store, "default", sitting_intake.Enrolment("form"))
        for number in range(1, LENGTH + 1):
            start = time.perf_counter()
            assert next_step(store, "default", sitting.id).question
            times.append(time.perf_counter() - start)
            answered = (sitting_turns.c.sitting_id == sitting.id) & (sitting_turns.c.number == number)
            verdict = {"state": "scored", "category": int(random.integers(4))}
            with store.write() as conn:
                conn.execute(update(sitting_turns).where(answered).values(verdict=verdict))
    return times


def main() -> None:
    for item_count, test_count in ((200, 2000), (2000, 20_000)):
        random = np.random.default_rng(0)
        with tempfile.TemporaryDirectory() as folder, closing(open_store(Path(folder))) as store:
            fill(store, item_count, test_count, random)
            median, slow = 1000 * np.percentile(time_draws(store, random), [50, 95])
        print(f"{item_count} items, {test_count} stored tests: median {median:.1f} ms, p95 {slow:.1f} ms")


if __name__ == "__main__":
    main()
