"""Running the monitor, and pinning its baselines."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from speakscore.cli.options import TenantOption
from speakscore.runtime.store import opened_store

app = typer.Typer()
baseline = typer.Typer(help="Compare new answers with a period of live traffic.", no_args_is_help=True)
app.add_typer(baseline, name="baseline")

ModelOption = Annotated[
    str | None, typer.Option(help="NAME or NAME@VERSION; by default the live English model.")
]


def _moment(written: str) -> datetime:
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        raise typer.BadParameter(
            f"{written!r} is not a time like 2026-05-01 or 2026-05-01T09:30+02:00."
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@app.command()
def monitor() -> None:
    """Run the sweeper, retention, and the drift and agreement checks."""
    from speakscore.monitor import service
    from speakscore.settings import logs
    from speakscore.settings.monitor import monitor_settings

    logs.configure()
    with opened_store(wait=True) as store:
        service.run(store, monitor_settings())


@baseline.command()
def pin(
    start: Annotated[datetime, typer.Argument(parser=_moment, help="ISO 8601; UTC without a zone.")],
    end: Annotated[datetime | None, typer.Argument(parser=_moment, help="Now by default.")] = None,
    model: ModelOption = None,
    tenant: TenantOption = "default",
) -> None:
    """Use the answers of a period in place of the bundle's reference."""
    from speakscore.monitoring import baselines

    with opened_store(tenant) as store:
        pinned = baselines.pin(store, tenant, model, start, end)
    print(f"Pinned {pinned.answers} answers and {len(pinned.items)} items as the baseline of {pinned.model}.")


@baseline.command()
def unpin(model: ModelOption = None, tenant: TenantOption = "default") -> None:
    """Go back to the bundle's reference."""
    from speakscore.monitoring import baselines

    with opened_store(tenant) as store:
        baselines.unpin(store, tenant, model)
    print("Unpinned.")
