"""The `speakscore` command."""

import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from speakscore.cli import commands
from speakscore.errors import SpeakscoreError

app = typer.Typer(help="Score spoken test answers.", no_args_is_help=True, pretty_exceptions_enable=False)
for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("speakscore"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    try:
        app()
    except SpeakscoreError as error:
        sys.exit(f"Error: {error}")
