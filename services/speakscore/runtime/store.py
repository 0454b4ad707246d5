"""Opens the service's store for a command."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from speakscore.errors import SpeakscoreError

if TYPE_CHECKING:
    from speakscore.responses.store import Store

NEEDS_SETTINGS = "This command opens the service's database, so run it with the service's settings."


def has_database() -> bool:
    from speakscore.settings import load_settings

    settings = load_settings()
    return bool(settings.database_url) or settings.embedded_database.exists()


@contextmanager
def opened_store(tenant: str | None = None, *, wait: bool = False) -> Iterator["Store"]:
    """Open the store that the settings name, and check the tenant. A service passes `wait`."""
    from speakscore.responses.store import Store
    from speakscore.settings import load_settings, spelling
    from speakscore.tenants import queries as tenants

    spelling.refuse_misspelt()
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
