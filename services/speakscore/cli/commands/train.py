"""`train`, `evaluate` and `import-ratings`: models from a platform's own ratings."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from speakscore.cli.options import TenantOption
from speakscore.errors import SpeakscoreError
from speakscore.runtime.parallel import worker_count
from speakscore.runtime.store import opened_store

if TYPE_CHECKING:
    from speakscore.modelling.datasets.source import Source

app = typer.Typer()

TableArgument = Annotated[
    Path | None, typer.Argument(help="CSV, TSV or xlsx, with an `audio` column and ratings.")
]
Traits = Annotated[
    list[str], typer.Option("--trait", metavar="NAME:MIN:MAX", help="Repeat it for each trait.")
]
Stored = Annotated[
    bool, typer.Option("--stored", help="Use the service's rated answers in place of a table.")
]
LanguageOption = Annotated[str, typer.Option(help="Of the answers, where the table does not say.")]
IgnoreText = Annotated[bool, typer.Option("--ignore-text", help="Leave out the texts that were read.")]
GroupBy = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN[:CUT]", help="Groups beside those of `group`, such as gender or age:18."),
]
Cache = Annotated[Path | None, typer.Option(help="Where to keep a table's transcripts and features.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1)]
Json = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]


def _source(
    table: Path | None,
    stored: bool,
    tenant: str,
    ignore_text: bool,
    group_by: Sequence[str],
    cache: Path | None,
) -> "Source":
    if bool(table) == stored:
        raise SpeakscoreError("Give either a table or --stored.")
    if stored and (group_by or cache):
        raise SpeakscoreError("--group-by and --cache are for tables. Stored answers go by their `group`.")
    from speakscore.modelling.datasets.source import Source

    return Source(table, tenant, ignore_text, group_by, cache)


@app.command()
def train(
    traits: Traits,
    out: Annotated[Path, typer.Option(help="The bundle's folder.")],
    table: TableArgument = None,
    stored: Stored = False,
    name: Annotated[str | None, typer.Option(help="The model's name. By default, the folder's.")] = None,
    construct: Annotated[str | None, typer.Option(help="What results say that it rates.")] = None,
    estimator: Annotated[
        str,
        typer.Option(
            help="auto, regression, monotonic, ridge, svr, tree, bagging, weighted-bagging or boosting."
        ),
    ] = "auto",
    families: Annotated[str | None, typer.Option(help="Such as chen,ono. By default, all.")] = None,
    unit: Annotated[
        Literal["answer", "span"], typer.Option(help="Use span if later answers will differ in length.")
    ] = "answer",
    language: LanguageOption = "en",
    recogniser: Annotated[str | None, typer.Option(help="By default, the first that is configured.")] = None,
    second_recogniser: Annotated[str | None, typer.Option(help="For the keyword features.")] = None,
    any_recogniser: Annotated[
        bool, typer.Option("--any-recogniser", help="Let the model serve with other recognisers too.")
    ] = False,
    ignore_text: IgnoreText = False,
    group_by: GroupBy = None,
    seed: Seed = 0,
    report: Annotated[Path | None, typer.Option(help="Write an HTML report of the cross-validation.")] = None,
    cache: Cache = None,
    tenant: TenantOption = "default",
    as_json: Json = False,
) -> None:
    """Build a model bundle from rated answers."""
    workers = worker_count()
    source = _source(table, stored, tenant, ignore_text, group_by or (), cache)
    from speakscore.cli.views.training import write_and_print
    from speakscore.modelling.training.run import TrainingRequest, train_model

    request = TrainingRequest(
        traits=traits,
        out=out,
        name=name,
        construct=construct,
        estimator=estimator,
        families=families,
        unit=unit,
        language=language,
        recogniser=recogniser,
        second_recogniser=second_recogniser,
        any_recogniser=any_recogniser,
        seed=seed,
    )
    write_and_print(train_model(source, request, workers), out, report, as_json)


@app.command()
def evaluate(
    table: TableArgument = None,
    model: Annotated[str | None, typer.Option(help="A model's name, or a bundle's folder.")] = None,
    stored: Stored = False,
    language: Annotated[str | None, typer.Option(help="Chooses the model, if none is given.")] = None,
    ignore_text: IgnoreText = False,
    group_by: GroupBy = None,
    report: Annotated[Path, typer.Option(help="The HTML report.")] = Path("evaluation.html"),
    cache: Cache = None,
    tenant: TenantOption = "default",
    as_json: Json = False,
) -> None:
    """Measure how well a model agrees with raters."""
    workers = worker_count()
    source = _source(table, stored, tenant, ignore_text, group_by or (), cache)
    from speakscore.cli.views.evaluation import print_evaluation, write_report
    from speakscore.modelling.evaluation.run import evaluate_model

    evaluation, scored = evaluate_model(source, model, language or "en", workers)
    title = "Evaluation of {name}@{version} on ".format(**evaluation["model"])
    title += table.name if table else "stored answers"
    if not as_json:
        print(f"{title}\n")
    print_evaluation(evaluation, as_json, in_full=True)
    write_report(report, title, evaluation, scored)


@app.command()
def import_ratings(
    table: Annotated[Path, typer.Argument(help="With an `id` column of answers, and optionally `rater`.")],
    traits: Traits,
    rater: Annotated[str | None, typer.Option(help="Who rated, where the table does not say.")] = None,
    tenant: TenantOption = "default",
) -> None:
    """Add a table's ratings to the service's stored answers."""
    from speakscore.modelling.datasets import ratings_import
    from speakscore.modelling.datasets.ratings import parse_traits
    from speakscore.tabular.reader import read_table

    scales = parse_traits(traits)
    with opened_store(tenant) as store:
        done = ratings_import.import_ratings(store, tenant, read_table(table, ["id"]), scales, rater)
    print(f"Ratings stored: {done.stored}. Left out as TD or no attempt: {done.unratable}.")
    if done.unsettled:
        print(
            f"{done.unsettled} marks in a trait's own column differ from the raters' mean, "
            "and were not stored. To settle an answer, send a final rating.",
            file=sys.stderr,
        )
    if done.problems:
        raise SpeakscoreError("\n".join(["These rows were not stored.", *map(str, done.problems)]))
