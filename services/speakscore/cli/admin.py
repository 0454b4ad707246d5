"""What the commands that work on a service's store share."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from speakscore.errors import SpeakscoreError

if TYPE_CHECKING:
    from speakscore.store.handle import Store

NEEDS_SETTINGS = "This command opens the service's database, so run it with the service's settings."


def has_database() -> bool:
    from speakscore.settings import load_settings

    settings = load_settings()
    return bool(settings.database_url) or settings.embedded_database.exists()


@contextmanager
def opened_store(tenant: str | None = None, *, wait: bool = False) -> Iterator["Store"]:
    """The store that the settings name, with the tenant checked. A service gives `wait`."""
    from speakscore.cli import variables
    from speakscore.settings import load_settings
    from speakscore.store import tenants
    from speakscore.store.handle import Store

    variables.refuse_misspelt()
    if not wait and not has_database():
        path = load_settings().embedded_database
        if os.environ.get("SPEAKSCORE_URL"):
            raise SpeakscoreError(
                f"There is no database at {path}, and SPEAKSCORE_URL is of no use here. {NEEDS_SETTINGS}"
            )
        print(f"Making a new database at {path}. {NEEDS_SETTINGS}", file=sys.stderr)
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
