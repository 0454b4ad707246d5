"""Keeps bundles of the present format, with their scores: python -m tests.scoring.kept_bundles.make

Run it once when `FORMAT_VERSION` rises, and never again for an older format.
"""

import json
from pathlib import Path

from speakscore.models.bundle import FORMAT_VERSION, Bundle
from speakscore.scoring.scorers.base import ScorerInput
from speakscore.scoring.scorers.registry import run_scorers
from tests.support import rated

FOLDER = Path(__file__).parent
# One for each kind of predictor.
UNITS = {"regression": "span", "bagging": "answer", "boosting": "answer"}


def scores(bundle: Bundle) -> list[float]:
    """The score and its bounds for a weak, an average and a strong answer."""
    answers = (ScorerInput(rated.recognition(), rated.features(level)) for level in (-1, 0, 1))
    scores = [run_scorers(answer, bundle).scores["overall"] for answer in answers]
    return [value for overall in scores for value in (overall.low, overall.value, overall.high)]


if __name__ == "__main__":
    for estimator, unit in UNITS.items():
        bundle = rated.trained(rated.examples(60), estimator, unit).write(
            FOLDER / f"{FORMAT_VERSION}-{estimator}"
        )
        (bundle.folder / "scores.json").write_text(json.dumps(scores(bundle)) + "\n")
