"""Fits raters' fluency to the timing of speechocean762's training sentences: python -m recipes.timing"""

import json

import numpy as np
from sklearn.linear_model import LinearRegression

from recipes.alignments import aligned
from recipes.corpus import TRAITS
from recipes.utterances import sentence_utterances
from speakscore.records import Task
from speakscore.scoring.scorers.timing import measure_timing

_SIGNS = np.array([1, -1, -1])  # speed can only help, and pauses can only harm
_MIN_WORDS = 3


def fit_timing() -> dict[str, object]:
    """The parameters of the `timing` scorer."""
    rated = [
        (aligned(u).recognition, u.ratings[TRAITS.index("fluency")]) for u in sentence_utterances("train")
    ]
    rated = [(recognition, rating) for recognition, rating in rated if len(recognition.words) >= _MIN_WORDS]
    timings, ratings = [measure_timing(r, Task()) for r, _ in rated], np.array([y for _, y in rated])
    rows = np.array([timing.regressors for timing in timings])
    model = LinearRegression(positive=True).fit(rows * _SIGNS, ratings)
    return {
        "means": rows.mean(axis=0).round(4).tolist(),
        "weights": (model.coef_ * _SIGNS).round(3).tolist(),
        "usual": np.percentile([timing.values for timing in timings], [10, 90], axis=0).T.round(2).tolist(),
        "mean_rating": round(float(ratings.mean()), 3),
        "residual_sd": round(float(np.std(ratings - model.predict(rows * _SIGNS))), 3),
    }


if __name__ == "__main__":
    print(json.dumps(fit_timing()))
