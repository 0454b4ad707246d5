"""`experiment`: the two papers' experiments on a rated table."""

from pathlib import Path
from typing import Annotated

import typer

from speakscore.cli.commands.train import Cache, GroupBy, Json, LanguageOption, Seed, Traits
from speakscore.errors import SpeakscoreError
from speakscore.runtime.parallel import worker_count

app = typer.Typer()
experiment = typer.Typer(help="Repeat the papers' experiments on a rated table.", no_args_is_help=True)
app.add_typer(experiment, name="experiment")

TableArgument = Annotated[Path, typer.Argument(help="CSV, TSV or xlsx, with an `audio` column and ratings.")]


@experiment.command()
def chen(
    table: TableArgument,
    trait: Annotated[str, typer.Option(metavar="NAME:MIN:MAX")],
    band: Annotated[
        list[float] | None,
        typer.Option(
            help="The lowest rating of a band above the first. Repeat it. By default, whole points."
        ),
    ] = None,
    group_by: GroupBy = None,
    repeats: Annotated[int, typer.Option(min=2, max=1000)] = 20,
    plot: Annotated[Path, typer.Option(help="The box plots, as PNG, SVG or PDF.")] = Path("chen.png"),
    language: LanguageOption = "en",
    seed: Seed = 0,
    cache: Cache = None,
    as_json: Json = False,
) -> None:
    """One tree against feature bagging: on new speakers, with noise, and on another group."""
    if plot.suffix.lower() not in (".png", ".svg", ".pdf") or not plot.parent.is_dir():
        raise SpeakscoreError(f"--plot must be a .png, .svg or .pdf in a folder that exists, unlike {plot}.")
    workers = worker_count()
    from speakscore.cli.views.experiments import print_chen
    from speakscore.modelling.experiments.runs import Experiments

    results = Experiments(language, seed, cache, workers).chen(table, trait, band, group_by or (), repeats)
    print_chen(results, repeats, plot, as_json)


@experiment.command()
def ono(
    table: TableArgument,
    traits: Traits,
    test: Annotated[
        Path | None, typer.Option(help="The test set. By default, a fifth of the speakers.")
    ] = None,
    language: LanguageOption = "en",
    seed: Seed = 0,
    cache: Cache = None,
    as_json: Json = False,
) -> None:
    """Multiple regression against linear SVR. Tables I and II are about the first trait."""
    workers = worker_count()
    from speakscore.cli.views.experiments import print_ono
    from speakscore.modelling.experiments.runs import Experiments

    print_ono(Experiments(language, seed, cache, workers).ono(table, traits, test), as_json)
