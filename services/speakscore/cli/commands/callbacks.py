"""The delivery log of callbacks, replay, and the signing secret."""

from datetime import UTC, datetime
from typing import Annotated, Literal

import typer

from speakscore.cli.options import TenantOption
from speakscore.cli.views.tables import print_table
from speakscore.runtime.store import opened_store

app = typer.Typer()
callbacks_app = typer.Typer(help="See and replay callbacks, and rotate their secret.", no_args_is_help=True)
app.add_typer(callbacks_app, name="callbacks")

State = Literal["pending", "delivered", "gone", "failed"]


@callbacks_app.command()
def log(
    subject: Annotated[str | None, typer.Argument(help="The id of an answer or a test.")] = None,
    state: State | None = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000)] = 20,
    tenant: TenantOption = "default",
) -> None:
    """List the newest events, each with the outcome of its last attempt."""
    from speakscore.webhooks import queries as callback_log

    with opened_store(tenant) as store, store.read() as conn:
        events = callback_log.page(conn, tenant, state, subject, limit).items
    rows = []
    for event in events:
        last = event.attempts and (event.attempts[-1].status or event.attempts[-1].error)
        due = event.due_at and f"{event.due_at:%m-%d %H:%M:%S}"
        rows.append(
            [event.id, event.subject, event.revision, event.state, len(event.attempts), last or "", due]
        )
    print_table(["event", "about", "revision", "state", "tries", "last reply", "next (UTC)"], rows)


@callbacks_app.command()
def replay(
    events: Annotated[list[str] | None, typer.Argument(help="Without any, every event in --state.")] = None,
    state: State = "failed",
    since: Annotated[datetime | None, typer.Option(help="Only events made since then, in UTC.")] = None,
    tenant: TenantOption = "default",
) -> None:
    """Send events again now, with the same ids."""
    from speakscore.webhooks import queries as callback_log

    with opened_store(tenant) as store, store.write() as conn:
        if events:
            count = len([callback_log.replay(conn, tenant, event) for event in events])
        else:
            count = callback_log.replay_all(conn, tenant, state, since and since.replace(tzinfo=UTC))
    print(f"Events replayed: {count}")


@callbacks_app.command()
def secret(tenant: TenantOption = "default") -> None:
    """Print the secret that signs the tenant's callbacks."""
    from speakscore.tenants import signing

    with opened_store(tenant) as store, store.read() as conn:
        print(signing.secrets_in_force(conn, tenant)[0])


@callbacks_app.command()
def rotate_secret(
    overlap_hours: Annotated[
        float, typer.Option(min=0, max=8760, help="How long the old secret signs as well.")
    ] = 24,
    tenant: TenantOption = "default",
) -> None:
    """Print a new secret."""
    from speakscore.tenants import signing

    with opened_store(tenant) as store, store.write() as conn:
        made = signing.rotate_secret(conn, tenant, overlap_hours * 3600)
    print(made)
