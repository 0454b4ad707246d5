"""Writes a trained bundle, and prints its cross-validation."""

import sys
from pathlib import Path

from speakscore.cli.views.evaluation import print_evaluation, write_report
from speakscore.cli.views.tables import print_table
from speakscore.modelling.training import card
from speakscore.modelling.training.bundling import Trained


def write_and_print(trained: Trained, out: Path, report: Path | None, as_json: bool) -> None:
    replaced = " in place of the model that was there" if any(out.iterdir()) else ""
    model, evaluation = trained.write(out).model_name, trained.documents["evaluation"]
    if not as_json:
        print_table(*card.estimators_grid(trained.manifest, trained.fitted))
        print("\nCross-validation, split by speaker:\n")
    print_evaluation({"model": model.model_dump(), **evaluation}, as_json, in_full=False)
    print(f"Wrote {model.name}@{model.version} to {out}{replaced}", file=sys.stderr)
    if report:
        title = f"Cross-validation of {model.name}@{model.version}"
        write_report(report, title, evaluation, trained.out_of_fold)
