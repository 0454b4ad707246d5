"""Tables I to III of Ono et al.: multiple regression against linear SVR, for each set of features."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from speakscore.features.families import ACOUSTIC, DECODED
from speakscore.modelling.evaluation.display import Grid, figure
from speakscore.modelling.training.estimators import TrainingSet, linear_svr, regression
from speakscore.modelling.training.plan import ProgressReporter
from speakscore.ratings.agreement import measure_agreement
from speakscore.scoring.scorers.feature_based.inputs import Layout

SETS = {
    **{family.upper(): (family,) for family in DECODED},
    "DCDs": DECODED,
    **{family.upper(): (family,) for family in ACOUSTIC},
    "ACTs": ACOUSTIC,
    "VOA+ACTs": ("voa", *ACOUSTIC),
    "DCDs+ACTs": (*DECODED, *ACOUSTIC),
}
TABLES = {
    "I": ("VOA", "ROS", "KWD", "DCDs"),
    "II": ("ENG", "ZCR", "VPR", "F0", "MFC", "ACTs"),
    "III": ("DCDs", "ACTs", "VOA+ACTs", "DCDs+ACTs"),
}
METHODS = {"regression": regression, "svr": linear_svr}


def run(
    rows: np.ndarray,
    layout: Layout,
    rated: Mapping[str, np.ndarray],
    train: np.ndarray,
    seed: int,
    progress: ProgressReporter = lambda steps, _: steps,
) -> dict[str, Any]:
    """Compute the tables from rows standardised on the `train` mask. I and II use the first trait."""
    families = np.repeat(list(layout), [len(names) for names in layout.values()])
    first = next(iter(rated))
    cases = [
        (table, name, trait)
        for table in TABLES
        for trait in rated
        for name in TABLES[table]
        if table == "III" or trait == first
    ]

    def result(name: str, trait: str) -> dict[str, Any]:
        columns, present = np.isin(families, SETS[name]), ~np.isnan(rated[trait])
        row: dict[str, Any] = {"trait": trait, "features": name, "dimensions": int(columns.sum())}
        if not columns.any():
            return row | dict.fromkeys(METHODS)
        selected, target = rows[:, columns], rated[trait][train & present]
        data = TrainingSet(
            selected[train & present], target[:, None], np.ones(len(target)), np.zeros(columns.sum()), seed
        )
        for method, fit in METHODS.items():
            predicted = fit(data, target).predict(selected[~train & present])[:, 0]
            statistics = measure_agreement(predicted, rated[trait][~train & present]).statistics
            row[method] = {metric: statistics[metric].value for metric in ("r", "rmse")}
        return row

    tables: dict[str, list] = {table: [] for table in TABLES}
    for table, name, trait in progress(cases, len(cases)):
        tables[table].append(result(name, trait))
    return {"training_answers": int(train.sum()), "test_answers": int((~train).sum()), "tables": tables}


def grid(rows: list[dict[str, Any]]) -> Grid:
    def cells(row: Mapping[str, Any]) -> list[str]:
        return [figure((row[method] or {}).get(metric)) for method in METHODS for metric in ("r", "rmse")]

    header = ["Trait", "Features", "Dimensions", "Regression r", "Regression RMS", "SVR r", "SVR RMS"]
    return header, [[row["trait"], row["features"], str(row["dimensions"]), *cells(row)] for row in rows]
