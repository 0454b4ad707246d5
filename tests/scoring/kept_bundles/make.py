"""Keeps bundles of the present format, with their scores: python -m tests.scoring.kept_bundles.make

Run it once when `FORMAT_VERSION` rises, and never again for an older format.
"""

import json
from pathlib import Path

from speakscore.models.bundle import FORMAT_VERSION, Bundle
from speakscore.scoring.scorers.feature_based.scorer import score
from tests.support import rated

FOLDER = Path(__file__).parent
# One for each kind of predictor.
UNITS = {"regression": "span", "bagging": "answer", "boosting": "answer"}


def scores(bundle: Bundle) -> list[float]:
    """Of a weak, an average and a strong answer: each score and its bounds."""
    found = [score(rated.features(level), bundle, rated.recognition())[0]["overall"] for level in (-1, 0, 1)]
    return [value for each in found for value in (each.low, each.value, each.high)]


if __name__ == "__main__":
    for estimator, unit in UNITS.items():
        bundle = rated.trained(rated.examples(60), estimator, unit).write(
            FOLDER / f"{FORMAT_VERSION}-{estimator}"
        )
        (bundle.folder / "scores.json").write_text(json.dumps(scores(bundle)) + "\n")
