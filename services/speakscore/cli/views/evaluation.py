"""Prints an evaluation, and writes its report."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from speakscore.cli.views.tables import print_table
from speakscore.errors import SpeakscoreError
from speakscore.modelling.datasets.examples import ScoredAnswer
from speakscore.modelling.evaluation import display
from speakscore.ratings.thresholds import Evaluation


def print_evaluation(evaluation: Mapping[str, Any], as_json: bool, in_full: bool) -> None:
    for warning in evaluation["warnings"]:
        print(f"Warning: {warning}", file=sys.stderr)
    if as_json:
        print(json.dumps({key: value for key, value in evaluation.items() if key != "trained_on"}))
        return
    for name, trait in evaluation["traits"].items() if in_full else ():
        print(f"{name}\n")
        for header, rows in (display.statistics_grid(trait), display.groups_grid(trait)):
            if rows:
                print_table(header, rows)
                print()
    print_table(*display.summary_grid(evaluation))
    if failures := list(Evaluation.model_validate(evaluation).failures()):
        print("\nThresholds missed:", *failures, sep="\n  ")
    print(f"\n{display.counts(evaluation)}")


def write_report(
    path: Path, title: str, evaluation: Mapping[str, Any], scored: Sequence[ScoredAnswer]
) -> None:
    from speakscore.modelling.evaluation.report import render_report

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(render_report(title, evaluation, scored), "utf-8")
    except OSError as error:
        raise SpeakscoreError(f"The report {path} cannot be written: {error.strerror}.") from error
    print(f"Wrote the report {path}", file=sys.stderr)
