"""Prints the results of `score` and `transcribe`."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from speakscore.asr import stage as asr
from speakscore.cli.views.results import show_results
from speakscore.errors import SpeakscoreError
from speakscore.languages import get_language
from speakscore.models.recipe import recipe_for
from speakscore.records import Features, Task
from speakscore.runtime.local import LocalAnswer, read_recording, score_answers
from speakscore.runtime.parallel import in_order
from speakscore.scoring.stage import assess


def _finish(problems: Sequence[str]) -> None:
    if problems:
        raise SpeakscoreError(f"{len(problems)} got no result.\n" + "\n".join(problems))


def print_scores(
    answers: Sequence[LocalAnswer],
    problems: list[str],
    model: str | None,
    workers: int,
    as_json: bool,
    with_features: bool,
) -> None:
    done = score_answers(answers, problems, model, workers, with_features)
    if as_json:
        for result, vector in done:
            extra = {"features": vector} if with_features else {}
            print(json.dumps(result.model_dump(mode="json") | extra, ensure_ascii=False), flush=True)
    else:
        show_results((result for result, _ in done), len(answers))
    _finish(problems)


def print_transcripts(files: Sequence[Path], language: str, workers: int, as_json: bool) -> None:
    task, recipe = Task(get_language(language).code), recipe_for(None, language)
    asr.load(recipe)

    def work(path: Path) -> tuple[Path, dict[str, object] | str]:
        try:
            recognition = asr.recognise(read_recording(path), task, recipe)
        except SpeakscoreError as error:
            return path, str(error)
        assessment = assess(recognition, Features(), replace(task, brief=True), None)
        shown = assessment.model_dump(mode="json", include={"transcript", "reason"})
        if assessment.reason and assessment.reason.kind == "no_model":
            shown["reason"] = None
        return path, {"id": str(path)} | shown

    problems = []
    for path, shown in in_order(work, files, workers):
        if isinstance(shown, str):
            problems.append(shown)
        elif as_json:
            print(json.dumps(shown, ensure_ascii=False), flush=True)
        else:
            transcript, reason = shown["transcript"], shown["reason"]
            if isinstance(reason, dict):
                print(f"{path}: {reason['detail']}", file=sys.stderr)
            text = transcript["text"] if isinstance(transcript, dict) else ""
            print(f"{path}\t{text}" if len(files) > 1 else text, flush=True)
    _finish(problems)
