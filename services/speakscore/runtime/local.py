"""Scores or transcribes files in this process."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from speakscore.asr import stage as asr
from speakscore.audio.decoding import MAX_BYTES
from speakscore.errors import SpeakscoreError
from speakscore.features.families import FAMILIES
from speakscore.features.stage import measure
from speakscore.languages import get_language
from speakscore.models.bundle import find_bundle
from speakscore.models.libraries import measurable_families
from speakscore.models.recipe import recipe_for
from speakscore.records import Task
from speakscore.result import Result
from speakscore.runtime.parallel import in_order
from speakscore.runtime.pipeline import extract
from speakscore.scoring.stage import assess
from speakscore.tabular.manifest import read_audio_table


@dataclass(frozen=True)
class LocalAnswer:
    id: str
    path: Path
    task: Task
    speaker: str | None = None
    item_id: str | None = None
    group: str | None = None


def answers_in_table(path: Path, language: str, ignore_text: bool) -> tuple[list[LocalAnswer], list[str]]:
    table = read_audio_table(path, language, ignore_text)
    if table.notice:
        print(table.notice, file=sys.stderr)
    answers = [LocalAnswer(r.id, r.audio, r.task, r.speaker, r.item_id, r.group) for r in table.rows]
    return answers, [str(problem) for problem in table.problems]


def read_recording(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SpeakscoreError(f"{path} cannot be read: {error.strerror}.") from error


def score_answers(
    answers: Sequence[LocalAnswer],
    problems: list[str],
    model: str | None,
    workers: int,
    with_features: bool = False,
) -> Iterator[tuple[Result, dict[str, float]]]:
    """Yield each result, with all features if asked. A file that cannot be read is added to `problems`."""
    codes = {get_language(answer.task.language).code for answer in answers}
    bundles = {code: find_bundle(model, code) for code in codes}
    recipes = {code: recipe_for(bundle, code) for code, bundle in bundles.items()}
    for recipe in recipes.values():
        asr.load(recipe)
    listed = [name for name in FAMILIES if with_features and name != "encoder"]
    families = {code: measurable_families(listed, code) for code in codes}

    def work(answer: LocalAnswer) -> tuple[Result, dict[str, float]] | None:
        task, recipe = answer.task, recipes[answer.task.language]
        try:
            data = read_recording(answer.path)
        except SpeakscoreError as error:
            problems.append(str(error))
            return None
        recognition, features = extract(data, task, recipe)
        vector: dict[str, float] = {}
        if with_features:
            from speakscore.audio.decoding import decode

            all_families = replace(recipe, families=tuple(families[task.language]), unit="answer")
            for table in measure(recognition, task, all_families, lambda: decode(data)).families.values():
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

    return filter(None, in_order(work, answers, workers))
