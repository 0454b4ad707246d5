"""The `speakscore` command."""

import pkgutil
import sys
from importlib import import_module

import typer

from speakscore.cli import commands
from speakscore.errors import SpeakscoreError

app = typer.Typer(help="Score spoken test answers.", no_args_is_help=True, pretty_exceptions_enable=False)
for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)


def main() -> None:
    try:
        app()
    except SpeakscoreError as error:
        sys.exit(f"Error: {error}")
