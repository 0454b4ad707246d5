"""`score` and `transcribe`: the whole pipeline in this process."""

import atexit
import gc
from pathlib import Path
from typing import Annotated

import typer

from speakscore.errors import SpeakscoreError
from speakscore.runtime.parallel import worker_count
from speakscore.tabular.lists import listed

app = typer.Typer()

LanguageOption = Annotated[str, typer.Option(help="The language that is spoken.")]
Json = Annotated[bool, typer.Option("--json", help="One JSON object a line, in input order.")]


def _collect_less() -> None:
    """Keep the garbage collector off the libraries' objects, which cost a quarter of a one-sentence run."""
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)


@app.command()
def score(
    files: Annotated[list[Path] | None, typer.Argument(help="Recordings.")] = None,
    text: Annotated[str | None, typer.Option(help="What was to be read.")] = None,
    prompt: Annotated[str | None, typer.Option(help="The question of an open answer.")] = None,
    keyword: Annotated[list[str] | None, typer.Option(help="A word or phrase expected. Repeat it.")] = None,
    topic: Annotated[str | None, typer.Option(help="What the answer should be about.")] = None,
    sample: Annotated[list[str] | None, typer.Option(help="A good answer. Repeat it.")] = None,
    answer_s: Annotated[
        float | None, typer.Option(min=1, help="The seconds allowed. By default, the recording's length.")
    ] = None,
    language: LanguageOption = "en",
    model: Annotated[str | None, typer.Option(help="A shipped model's name, or a bundle's folder.")] = None,
    manifest: Annotated[Path | None, typer.Option(help="A table with an `audio` column.")] = None,
    ignore_text: Annotated[bool, typer.Option("--ignore-text", help="Leave out the table's texts.")] = False,
    features: Annotated[bool, typer.Option("--features", help="With --json, add every feature.")] = False,
    as_json: Json = False,
) -> None:
    """Score recordings here, without the service."""
    if bool(files) == bool(manifest):
        raise SpeakscoreError("Give either recordings or --manifest.")
    if manifest and (text or prompt or keyword or topic or sample or answer_s):
        raise SpeakscoreError(
            "With --manifest, the text, the prompt and the rest come from the table's columns."
        )
    if features and not as_json:
        raise SpeakscoreError("--features needs --json.")
    _collect_less()
    workers = worker_count()
    from speakscore.cli.views.local import print_scores
    from speakscore.records import Task
    from speakscore.runtime.local import LocalAnswer, answers_in_table

    task = Task(
        language, text, prompt, listed(keyword or ()), tuple(sample or ()), topic=topic, answer_s=answer_s
    )
    answers, problems = [LocalAnswer(str(path), path, task) for path in files or ()], list[str]()
    if manifest:
        answers, problems = answers_in_table(manifest, language, ignore_text)
    print_scores(answers, problems, model, workers, as_json, features)


@app.command()
def transcribe(
    files: Annotated[list[Path], typer.Argument(help="Recordings.")],
    language: LanguageOption = "en",
    as_json: Json = False,
) -> None:
    """Transcribe recordings, with a timestamp for each word."""
    _collect_less()
    workers = worker_count()
    from speakscore.cli.views.local import print_transcripts

    print_transcripts(files, language, workers, as_json)
