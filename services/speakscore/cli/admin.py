"""What the commands that work on a service's store share."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from speakscore.store.handle import Store


@contextmanager
def opened_store(tenant: str | None = None, *, wait: bool = False) -> Iterator["Store"]:
    """The store that the settings name, with the tenant checked."""
    from speakscore.store import tenants
    from speakscore.store.handle import Store

    with closing(Store.open(wait=wait)) as store:
        if tenant is not None:
            with store.read() as conn:
                tenants.require(conn, tenant)
        yield store


def print_table(columns: list[str], rows: Iterable[Iterable[object]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(name, overflow="fold") for name in columns), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*("" if cell is None else str(cell) for cell in row))
    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 1000
    console.print(table)
