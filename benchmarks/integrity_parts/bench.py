"""A temporary store whose answers have no audio, and the form of the figures."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from sqlalchemy import insert, select

from speakscore.db.columns import new_id
from speakscore.integrity.comparison import compare
from speakscore.records import Recognition
from speakscore.responses import queries as responses
from speakscore.responses.queries import Response
from speakscore.responses.store import Store
from speakscore.responses.tables import responses as responses_table
from speakscore.result import Flag
from tests.support.servers import PostgresServer
from tests.support.service import open_store
from tests.support.stored import scored, submit


class Bench:
    def __init__(self, store: Store) -> None:
        self.store, template = store, submit(store)
        with store.read() as conn:
            self._row = dict(conn.execute(select(responses_table)).one()._mapping)
            self._response = responses.get(conn, "default", template)

    def new_answers(self, count: int) -> list[Response]:
        """Each is by a candidate of its own."""
        labels = [dict.fromkeys(("id", "speaker"), new_id()) for _ in range(count)]
        with self.store.write() as conn:
            conn.execute(insert(responses_table), [self._row | label for label in labels])
        return [replace(self._response, **label) for label in labels]

    def flags(self, recognition: Recognition, answer: Response | None = None) -> list[Flag]:
        return compare(self.store, answer or self.new_answers(1)[0], recognition, scored()).flags


@contextmanager
def new_bench(postgres: bool = False) -> Iterator[Bench]:
    with ExitStack() as stack:
        url = stack.enter_context(PostgresServer()).new_database() if postgres else None
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        yield Bench(stack.enter_context(closing(open_store(folder, database_url=url))))


def share(outcomes: Sequence[object]) -> str:
    count = sum(map(bool, outcomes))
    return f"{count / len(outcomes):.1%} ({count} of {len(outcomes):,})"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |", flush=True)
