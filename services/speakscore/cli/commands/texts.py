"""Listed texts."""

from pathlib import Path
from typing import Annotated

import typer

from speakscore.cli.options import TenantOption
from speakscore.cli.views.tables import print_table
from speakscore.runtime.store import opened_store

app = typer.Typer()
texts_app = typer.Typer(help="List the scripts that open answers are compared with.", no_args_is_help=True)
app.add_typer(texts_app, name="texts")


@texts_app.command("add")
def add_texts(
    files: Annotated[list[Path], typer.Argument(help="Plain text. A name without its ending is the id.")],
    language: str = "en",
    tenant: TenantOption = "default",
) -> None:
    """Add texts, or replace those with the same ids. A fault in any file adds nothing."""
    from speakscore.integrity import texts

    given = texts.read_files(files, language)
    with opened_store(tenant) as store:
        texts.put(store, tenant, given)
    print(f"Texts listed: {len(given)}.")


@texts_app.command("list")
def list_texts(tenant: TenantOption = "default") -> None:
    """Print the ids of the listed texts."""
    from speakscore.integrity import texts

    with opened_store(tenant) as store, store.read() as conn:
        entries = texts.listing(conn, tenant)
    print_table(["id", "language", "characters"], ([e.id, e.language, e.characters] for e in entries))


@texts_app.command("remove")
def remove_text(text_id: str, tenant: TenantOption = "default") -> None:
    """Take a text off the list. The flags that name it stay."""
    from speakscore.integrity import texts

    with opened_store(tenant) as store, store.write() as conn:
        texts.remove(conn, tenant, text_id)
