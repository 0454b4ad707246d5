"""Chen's three comparisons of one tree with feature bagging."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from scipy.stats import ttest_rel

from speakscore.modelling.evaluation.display import Grid, figure
from speakscore.modelling.experiments.splits import speaker_split
from speakscore.modelling.training.estimators import TrainingSet, bagging, single_tree, weighted_bagging
from speakscore.modelling.training.plan import ProgressReporter
from speakscore.ratings.agreement import measure_agreement

METHODS = {"tree": single_tree, "bagging": bagging, "weighted": weighted_bagging}
METRICS = {"exact": "Exact agreement", "r": "Pearson r"}


def run(
    rows: np.ndarray,
    names: Sequence[str],
    bands: np.ndarray,
    speakers: np.ndarray,
    populations: Mapping[str, np.ndarray],
    repeats: int,
    seed: int,
    progress: ProgressReporter = lambda steps, _: steps,
) -> dict[str, Any]:
    """Run the comparisons on standardised rows. Disjoint pairs of `populations` are tested both ways."""
    random = np.random.default_rng(seed)
    values: dict[str, Any] = defaultdict(lambda: {metric: defaultdict(list) for metric in METRICS})

    def compare(train: np.ndarray, tests: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> None:
        target = bands[train]
        data = TrainingSet(
            rows[train],
            target[:, None],
            np.ones(len(target)),
            np.zeros(len(names)),
            int(random.integers(2**31)),
        )
        for method, fit in METHODS.items():
            predictor = fit(data, target)
            for test, (test_rows, truth) in tests.items():
                statistics = measure_agreement(predictor.predict(test_rows)[:, 0], truth).statistics
                for metric in METRICS:  # a tree that gives every answer one band has no r, and deserves 0
                    values[test][metric][method].append(statistics[metric].value or 0.0)

    for _ in progress(range(repeats), repeats):
        train = speaker_split(speakers, bands, 3, random)
        tests = {"1: new speakers": (rows[~train], bands[~train])}
        if "l6" in names:
            noisy, column = rows[~train], names.index("l6")
            noisy[:, column] += random.uniform(-1, 1, len(noisy)) * rows[:, column].std()
            tests["2: noise on l6"] = noisy, bands[~train]
        compare(train, tests)
        for (source, source_mask), (target, target_mask) in permutations(populations.items(), 2):
            if not (source_mask & target_mask).any():
                chosen = random.permutation(np.flatnonzero(source_mask))[
                    : max(round(0.4 * source_mask.sum()), 1)
                ]
                compare(chosen, {f"3: {source} → {target}": (rows[target_mask], bands[target_mask])})
    return {
        "answers": len(bands),
        "bands": {
            f"{band:g}": int(count) for band, count in zip(*np.unique(bands, return_counts=True), strict=True)
        },
        "experiments": {
            test: {metric: _summary(by_method) for metric, by_method in metrics.items()}
            for test, metrics in values.items()
        },
    }


def _summary(values: Mapping[str, list[float]]) -> dict[str, Any]:
    """Summarise each method's repeats, with the p of a paired t-test against the single tree."""
    summary = {}
    for method, repeats in values.items():
        varies = np.ptp(np.subtract(repeats, values["tree"])) > 1e-12
        p = float(ttest_rel(repeats, values["tree"]).pvalue) if varies else None
        summary[method] = {"mean": float(np.mean(repeats)), "p": p, "repeats": repeats}
    return summary


def grid(results: Mapping[str, Any]) -> Grid:
    def cells(summary: Mapping[str, Any]) -> list[str]:
        return [
            figure(summary["mean"]),
            "<0.001" if summary["p"] is not None and summary["p"] < 0.001 else figure(summary["p"]),
        ]

    rows = [
        [
            test,
            label,
            figure(summary["tree"]["mean"]),
            *cells(summary["bagging"]),
            *cells(summary["weighted"]),
        ]
        for metric, label in METRICS.items()
        for test, metrics in results["experiments"].items()
        if (summary := metrics[metric])
    ]
    return ["Experiment", "Measure", "One tree", "Bagging", "p", "Weighted vote", "p"], rows


def save_box_plots(results: Mapping[str, Any], path: Path) -> None:
    tests = results["experiments"]
    with rc_context({"text.parse_math": False, "font.size": 9}):  # the names of groups are the user's text
        plots = Figure((2.6 * len(tests) + 0.4, 5), layout="constrained")
        panels = plots.subplots(len(METRICS), len(tests), squeeze=False, sharey="row")
        for row, (metric, label) in zip(panels, METRICS.items(), strict=True):
            row[0].set_ylabel(label)
            for axes, (test, metrics) in zip(row, tests.items(), strict=True):
                axes.boxplot(
                    [summary["repeats"] for summary in metrics[metric].values()],
                    tick_labels=list(METHODS),
                    widths=0.6,
                )
                axes.set_title(test)
        plots.savefig(path, dpi=100)
