"""Prints the results of the papers' experiments."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from speakscore.cli.views.tables import print_table
from speakscore.modelling.experiments import chen, ono


def print_chen(results: Mapping[str, Any], repeats: int, plot: Path, as_json: bool) -> None:
    """Print Chen's comparisons, and save their box plots to `plot`."""
    chen.save_box_plots(results, plot)
    if as_json:
        print(json.dumps(results))
        return
    print_table(*chen.grid(results))
    print(f"\nMeans of {repeats} repeats; p is of a paired t-test against one tree. Box plots: {plot}")
    print("scikit-learn's CART stands in for C4.5.")


def print_ono(results: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(results))
        return
    for name, rows in results["tables"].items():
        print(f"Table {name}\n")
        print_table(*ono.grid(rows))
        print()
    print(f"Trained on {results['training_answers']} answers and tested on {results['test_answers']}.")
    print("Features that the table cannot give, such as KWD without keywords, are n/a and in no combination.")
