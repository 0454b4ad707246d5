"""Commands that talk to a running service over HTTP."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from speakscore.cli.options import LOCAL_URL
from speakscore.errors import SpeakscoreError

app = typer.Typer()

Url = Annotated[
    str, typer.Option(envvar="SPEAKSCORE_URL", help="The service. Its key comes from SPEAKSCORE_API_KEY.")
]
Out = Annotated[Path | None, typer.Option(dir_okay=False, help="The CSV file; standard output without one.")]


@app.command()
def submit(
    source: Annotated[Path, typer.Argument(exists=True, help="A recording, or a folder or table of them.")],
    out: Out = None,
    url: Url = LOCAL_URL,
    language: Annotated[str | None, typer.Option(help="For recordings that name none.")] = None,
    ignore_text: Annotated[bool, typer.Option("--ignore-text", help="Leave out the table's texts.")] = False,
    model: Annotated[str | None, typer.Option(help="NAME or NAME@VERSION; the live one by default.")] = None,
    priority: Literal["live", "bulk"] = "bulk",
    callback_url: str | None = None,
    batch: Annotated[str, typer.Option(help="A new name scores the same recordings afresh.")] = "",
    wait: Annotated[bool, typer.Option(help="Wait for final results before writing the table.")] = True,
) -> None:
    """Send a folder or a table to the service and write the results as CSV. Run it again to resume."""
    from speakscore.cli.views import submitting
    from speakscore.client import Fields
    from speakscore.runtime.batch import list_source

    if out and out.resolve() == source.resolve():
        raise SpeakscoreError("--out names the table that is being read. Choose another file.")
    listing = list_source(source, language, ignore_text)
    shared = Fields(model=model, priority=priority, callback_url=callback_url)
    if not submitting.submit(source, listing, url, shared, batch, out, wait):
        raise typer.Exit(1)


@app.command()
def export(
    out: Out = None,
    url: Url = LOCAL_URL,
    status: Literal["queued", "processing", "scored", "unscorable", "failed"] | None = None,
    speaker: str | None = None,
    item_id: str | None = None,
    needs_review: Annotated[bool | None, typer.Option("--needs-review/--no-review")] = None,
    updated_since: Annotated[datetime | None, typer.Option(help="In UTC.")] = None,
    flag: Annotated[str | None, typer.Option(help="A flag's code.")] = None,
    created_since: Annotated[datetime | None, typer.Option(help="In UTC.")] = None,
    created_before: Annotated[datetime | None, typer.Option(help="In UTC.")] = None,
    group: str | None = None,
    speaker_contains: str | None = None,
) -> None:
    """Write the service's results as CSV, safe to open in a spreadsheet."""
    from speakscore.cli.remote import connect, output

    with connect(url) as client, output(out) as file:
        client.export(
            file,
            status=status,
            speaker=speaker,
            item_id=item_id,
            needs_review=needs_review,
            updated_since=updated_since,
            flag=flag,
            created_since=created_since,
            created_before=created_before,
            group=group,
            speaker_contains=speaker_contains,
        )
