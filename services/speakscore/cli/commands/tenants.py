"""Tenants and their API keys."""

from datetime import timedelta
from typing import Annotated, Literal

import typer

from speakscore.cli.options import TenantOption
from speakscore.cli.views.tables import print_table
from speakscore.runtime.store import opened_store

app = typer.Typer()
tenants_app = typer.Typer(help="Add and list tenants.", no_args_is_help=True)
keys_app = typer.Typer(help="Make, rotate and revoke API keys.", no_args_is_help=True)
app.add_typer(tenants_app, name="tenants")
app.add_typer(keys_app, name="keys")

KeyId = Annotated[str, typer.Argument(help="From `keys list`. It is also the part of a key after `ss_`.")]


@tenants_app.command("add")
def add_tenant(name: str) -> None:
    """Add a tenant, and print its first key and the secret that signs its callbacks."""
    from speakscore.tenants import keys
    from speakscore.tenants import queries as tenants

    with opened_store() as store, store.write() as conn:
        secret = tenants.add(conn, name)
        key = keys.add(conn, name)
    print(f"API key: {key.key}\nWebhook secret: {secret}")


@tenants_app.command("list")
def list_tenants() -> None:
    """Print the tenants' names."""
    from speakscore.tenants import queries as tenants

    with opened_store() as store, store.read() as conn:
        print(*tenants.names(conn), sep="\n")


@keys_app.command("add")
def add_key(
    tenant: TenantOption = "default",
    operator: Annotated[bool, typer.Option("--operator", help="Let it manage every tenant and key.")] = False,
    role: Annotated[
        Literal["full", "rater", "submit", "read"],
        typer.Option(
            help="rater: only the review queue. submit: send answers and give tests. read: only read."
        ),
    ] = "full",
    name: Annotated[
        str | None, typer.Option("--name", "--rater", help="The rater's, with --role rater.")
    ] = None,
) -> None:
    """Print a new key. Only its digest is kept, so it cannot be shown again."""
    from speakscore.tenants import keys

    with opened_store() as store, store.write() as conn:
        key = keys.add(conn, tenant, operator=operator, role=role, rater=name)
    print(key.key)


@keys_app.command("list")
def list_keys(tenant: Annotated[str | None, typer.Option(help="Only its keys.")] = None) -> None:
    """List the valid keys, apart from SPEAKSCORE_API_KEY."""
    from speakscore.tenants import keys

    with opened_store(tenant) as store, store.read() as conn:
        valid = keys.listing(conn, tenant)
    when = "%Y-%m-%d %H:%M"
    rows = (
        [
            k.id,
            k.tenant,
            "yes" if k.operator else "",
            k.role,
            k.rater,
            f"{k.created_at:{when}}",
            k.expires_at and f"{k.expires_at:{when}}",
        ]
        for k in valid
    )
    print_table(["id", "tenant", "operator", "role", "rater", "made (UTC)", "ends (UTC)"], rows)


@keys_app.command("rotate")
def rotate_key(
    key_id: KeyId,
    overlap_hours: Annotated[
        float, typer.Option(min=0, max=8760, help="How long the old key still works.")
    ] = 24,
) -> None:
    """Print a replacement for a key."""
    from speakscore.tenants import keys

    with opened_store() as store, store.write() as conn:
        key = keys.rotate(conn, key_id, timedelta(hours=overlap_hours))
    print(key.key)


@keys_app.command("revoke")
def revoke_key(key_id: KeyId) -> None:
    """Revoke a key at once."""
    from speakscore.tenants import keys

    with opened_store() as store, store.write() as conn:
        key = keys.revoke(conn, key_id)
    print(f"The key {key.id} of {key.tenant} is revoked.")
