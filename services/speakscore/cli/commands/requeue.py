"""`requeue`: retrying failed answers."""

from typing import Annotated

import typer

from speakscore.cli.options import TenantOption
from speakscore.runtime.store import opened_store

app = typer.Typer()


@app.command()
def requeue(
    ids: Annotated[list[str] | None, typer.Argument(help="Without any, every failed answer.")] = None,
    tenant: TenantOption = "default",
) -> None:
    """Retry failed answers."""
    from speakscore.responses import rework

    with opened_store(tenant) as store:
        count = (
            len([rework.requeue(store, tenant, response_id) for response_id in ids])
            if ids
            else rework.requeue_failed(store, tenant)
        )
    print(f"Answers requeued: {count}")
