"""`experiment`: the two papers' experiments on a rated table."""

import json
from pathlib import Path
from typing import Annotated

import typer

from speakscore.cli.commands.train import Cache, GroupBy, Json, Language, Seed, Traits
from speakscore.cli.views.tables import print_table
from speakscore.errors import SpeakscoreError

app = typer.Typer()
experiment = typer.Typer(help="Repeat the papers' experiments on a rated table.", no_args_is_help=True)
app.add_typer(experiment, name="experiment")

Table = Annotated[Path, typer.Argument(help="CSV, TSV or xlsx, with an `audio` column and ratings.")]


@experiment.command()
def chen(
    table: Table,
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
    language: Language = "en",
    seed: Seed = 0,
    cache: Cache = None,
    as_json: Json = False,
) -> None:
    """One tree against feature bagging: on new speakers, with noise, and on another group."""
    from speakscore.runtime.parallel import share_cores

    if plot.suffix.lower() not in (".png", ".svg", ".pdf") or not plot.parent.is_dir():
        raise SpeakscoreError(f"--plot must be a .png, .svg or .pdf in a folder that exists, unlike {plot}.")
    workers = share_cores(None)
    import numpy as np

    from speakscore.modelling.datasets.examples import targets
    from speakscore.modelling.datasets.ratings import parse_traits
    from speakscore.modelling.experiments import chen
    from speakscore.modelling.experiments.inputs import (
        measured,
        populations,
        speakers_to_split,
        standard_rows,
    )
    from speakscore.ratings.agreement import rounded
    from speakscore.runtime.progress import with_progress

    scales = parse_traits([trait])
    examples, layout = measured(table, scales, "chen", language, group_by or (), cache, workers)
    rows, layout = standard_rows(examples, layout, np.ones(len(examples), bool))
    rated = targets(examples, *scales)
    bands = np.searchsorted(sorted(band), rated, "right") + 1.0 if band else rounded(rated)
    speakers, groups = speakers_to_split(examples), populations(examples)
    results = chen.run(
        rows, layout["chen"], bands, speakers, groups, repeats, seed, with_progress("Repeating")
    )
    chen.save_box_plots(results, plot)
    if as_json:
        print(json.dumps(results))
    else:
        print_table(*chen.grid(results))
        print(f"\nMeans of {repeats} repeats; p is of a paired t-test against one tree. Box plots: {plot}")
        print("scikit-learn's CART stands in for C4.5.")


@experiment.command()
def ono(
    table: Table,
    traits: Traits,
    test: Annotated[
        Path | None, typer.Option(help="The test set. By default, a fifth of the speakers.")
    ] = None,
    language: Language = "en",
    seed: Seed = 0,
    cache: Cache = None,
    as_json: Json = False,
) -> None:
    """Multiple regression against linear SVR. Tables I and II are about the first trait."""
    from speakscore.runtime.parallel import share_cores

    workers = share_cores(None)
    import numpy as np

    from speakscore.modelling.datasets.examples import targets
    from speakscore.modelling.datasets.ratings import parse_traits
    from speakscore.modelling.experiments import ono
    from speakscore.modelling.experiments.inputs import measured, speakers_to_split, standard_rows
    from speakscore.modelling.experiments.splits import speaker_split
    from speakscore.runtime.progress import with_progress

    scales = parse_traits(traits)
    examples, layout = measured(table, scales, "ono", language, (), cache, workers)
    if test:
        held, _ = measured(test, scales, "ono", language, (), cache, workers)
        learning, examples = np.arange(len(examples) + len(held)) < len(examples), examples + held
    else:
        first = np.nan_to_num(targets(examples, next(iter(scales))))
        learning = speaker_split(speakers_to_split(examples), first, 4, np.random.default_rng(seed))
    rows, layout = standard_rows(examples, layout, learning)
    rated = {trait: targets(examples, trait) for trait in scales}
    results = ono.run(rows, layout, rated, learning, seed, with_progress("Fitting"))
    if as_json:
        print(json.dumps(results))
        return
    for name, found in results["tables"].items():
        print(f"Table {name}\n")
        print_table(*ono.grid(found))
        print()
    print(f"Trained on {results['training_answers']} answers and tested on {results['test_answers']}.")
    print("Features that the table cannot give, such as KWD without keywords, are n/a and in no combination.")
