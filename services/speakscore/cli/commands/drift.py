"""`drift`: the monitor's check, on a table."""

from pathlib import Path
from typing import Annotated

import typer

from speakscore.runtime.parallel import worker_count

app = typer.Typer()


@app.command()
def drift(
    table: Annotated[Path, typer.Argument(help="Recordings in an `audio` column, or exported results.")],
    model: Annotated[str | None, typer.Option(help="A shipped model's name, or a bundle's folder.")] = None,
    baseline: Annotated[
        Path | None, typer.Option(help="Another such table, in place of the model's reference.")
    ] = None,
    language: Annotated[str, typer.Option(help="The language that is spoken.")] = "en",
    ignore_text: Annotated[bool, typer.Option("--ignore-text", help="Leave out the table's texts.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="As GET /v1/drift gives it.")] = False,
) -> None:
    """Check whether a table's answers differ from those that a model was built on."""
    workers = worker_count()
    from speakscore.cli.views.drift import print_report
    from speakscore.modelling.drift import Tables

    report = Tables(model, language, ignore_text, workers).drift(table, baseline)
    if as_json:
        print(report.model_dump_json())
    else:
        print_report(report)
