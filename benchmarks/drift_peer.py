"""Evidently's defaults on windows of a table. `drift_calibration` runs this in Evidently's own Python."""

import json
import os
import sys
import warnings

os.environ["DO_NOT_TRACK"] = "1"

import pandas as pd
from evidently import DataDefinition, Dataset, Report
from evidently.metrics import DriftedColumnsCount


def drifted_share(reference: pd.DataFrame, window: pd.DataFrame) -> float:
    """The figure by which `DataDriftPreset` declares drift, without the preset's plots of each column."""
    columns = DataDefinition(numerical_columns=list(reference.columns))
    current, usual = (Dataset.from_pandas(frame, data_definition=columns) for frame in (window, reference))
    return Report([DriftedColumnsCount()]).run(current, usual).dict()["metrics"][0]["value"]["share"]


def drifted_shares(job: dict) -> list[float]:
    reference, answers = pd.DataFrame(job["reference"]), pd.DataFrame(job["answers"])
    return [drifted_share(reference, answers.iloc[rows].reset_index(drop=True)) for rows in job["windows"]]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps([drifted_shares(job) for job in json.load(sys.stdin)]))
