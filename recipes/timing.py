"""Fits raters' fluency to the timing of speechocean762's training sentences: python -m recipes.timing"""

import json

import numpy as np
from sklearn.linear_model import LinearRegression

from recipes.cache import cached
from recipes.corpus import TRAITS, Sentence, sentences
from speakscore.asr.stage import recognise_samples
from speakscore.records import Recipe, Recognition, Task
from speakscore.scoring.scorers.timing import measure_timing

_SIGNS = np.array([1, -1, -1])  # speed can only help, and pauses can only harm
_STEP = 3  # every third sentence is enough for three weights
_MIN_WORDS = 3


def _recognition(sentence: Sentence) -> Recognition:
    return cached(
        f"timing/{sentence.id}", Recognition, lambda: recognise_samples(sentence.samples(), Task(), Recipe())
    )


def fit_timing() -> dict[str, object]:
    """The parameters of the `timing` scorer."""
    rated = [(_recognition(s), s.ratings[TRAITS.index("fluency")]) for s in sentences("train")[::_STEP]]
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
