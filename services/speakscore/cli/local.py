"""Scores or transcribes files in this process, and prints the results."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from speakscore.asr import stage as asr
from speakscore.audio import MAX_BYTES
from speakscore.audio_table import read_audio_table
from speakscore.bundle import find_bundle
from speakscore.cli.lanes import in_order
from speakscore.cli.pipeline import extract
from speakscore.cli.result_view import show_results
from speakscore.errors import SpeakscoreError
from speakscore.features.families import FAMILIES
from speakscore.features.stage import measure
from speakscore.languages import get_language
from speakscore.recipes import recipe_for
from speakscore.records import Features, Task
from speakscore.result import Result
from speakscore.scoring.stage import assess


@dataclass(frozen=True)
class Answer:
    id: str
    path: Path
    task: Task
    speaker: str | None = None
    item_id: str | None = None
    group: str | None = None


def answers_in_table(path: Path, language: str, ignore_text: bool) -> tuple[list[Answer], list[str]]:
    table = read_audio_table(path, language, ignore_text)
    if table.notice:
        print(table.notice, file=sys.stderr)
    answers = [Answer(r.id, r.audio, r.task, r.speaker, r.item_id, r.group) for r in table.rows]
    return answers, [str(problem) for problem in table.problems]


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SpeakscoreError(f"{path} cannot be read: {error.strerror}.") from error


def _finish(problems: Sequence[str]) -> None:
    if problems:
        raise SpeakscoreError(f"{len(problems)} got no result.\n" + "\n".join(problems))


def score_answers(
    answers: Sequence[Answer], problems: list[str], model: str | None, lanes: int, with_features: bool = False
) -> Iterator[tuple[Result, dict[str, float]]]:
    """Each result, with every feature if asked. A file that cannot be read is added to `problems`."""
    codes = {get_language(answer.task.language).code for answer in answers}
    bundles = {code: find_bundle(model, code) for code in codes}
    recipes = {code: recipe_for(bundle, code) for code, bundle in bundles.items()}
    for recipe in recipes.values():
        asr.warm(recipe.recogniser)

    def work(answer: Answer) -> tuple[Result, dict[str, float]] | None:
        task, recipe = answer.task, recipes[answer.task.language]
        try:
            data = _read(answer.path)
        except SpeakscoreError as error:
            problems.append(str(error))
            return None
        recognition, features = extract(data, task, recipe)
        vector: dict[str, float] = {}
        if with_features:
            from speakscore.audio import decode

            every = replace(
                recipe, families=tuple(name for name in FAMILIES if name != "encoder"), unit="answer"
            )
            for table in measure(recognition, task, every, lambda: decode(data)).families.values():
                vector |= dict(zip(table.names, table.values[0].tolist(), strict=True))
        now = datetime.now(UTC)
        labels = {
            "id": answer.id,
            "speaker": answer.speaker,
            "item_id": answer.item_id,
            "group": answer.group,
        }
        assessment = assess(recognition, features, task, bundles[task.language])
        return Result.model_validate(
            dict(assessment) | labels | {"created_at": now, "updated_at": now}
        ), vector

    return filter(None, in_order(work, answers, lanes))


def print_scores(
    answers: Sequence[Answer],
    problems: list[str],
    model: str | None,
    lanes: int,
    as_json: bool,
    with_features: bool,
) -> None:
    done = score_answers(answers, problems, model, lanes, with_features)
    if as_json:
        for result, vector in done:
            extra = {"features": vector} if with_features else {}
            print(json.dumps(result.model_dump(mode="json") | extra, ensure_ascii=False), flush=True)
    else:
        show_results((result for result, _ in done), len(answers))
    _finish(problems)


def print_transcripts(files: Sequence[Path], language: str, lanes: int, as_json: bool) -> None:
    task, recipe = Task(get_language(language).code), recipe_for(None, language)
    asr.warm(recipe.recogniser)

    def work(path: Path) -> tuple[Path, dict[str, object] | str]:
        try:
            recognition = asr.recognise(_read(path), task, recipe)
        except SpeakscoreError as error:
            return path, str(error)
        assessment = assess(recognition, Features(), replace(task, brief=True), None)
        shown = assessment.model_dump(mode="json", include={"transcript", "reason"})
        if assessment.reason and assessment.reason.kind == "no_model":
            shown["reason"] = None
        return path, {"id": str(path)} | shown

    problems = []
    for path, shown in in_order(work, files, lanes):
        if isinstance(shown, str):
            problems.append(shown)
        elif as_json:
            print(json.dumps(shown, ensure_ascii=False), flush=True)
        else:
            heard, reason = shown["transcript"], shown["reason"]
            if isinstance(reason, dict):
                print(f"{path}: {reason['detail']}", file=sys.stderr)
            text = heard["text"] if isinstance(heard, dict) else ""
            print(f"{path}\t{text}" if len(files) > 1 else text, flush=True)
    _finish(problems)
