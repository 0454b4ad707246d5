"""Builds the shipped `en` bundle from train.csv: `python -m recipes.en`."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from recipes import RECIPE
from recipes.corpus import sentences
from recipes.en_answers import Answer, training_answers
from recipes.en_calibration import calibrate
from recipes.en_fitting import Fitted, fit_model
from speakscore.modelling.datasets.provenance import trained_on
from speakscore.models.bundle import SHIPPED, Manifest, write_bundle
from speakscore.monitoring.reference import Observation, build_reference
from speakscore.scoring.scorers import predictors
from speakscore.scoring.scorers.calibration import SCALE
from speakscore.scoring.scorers.delivery.model import TRAITS, distances, encoder_context, encoder_rows
from speakscore.scoring.scorers.delivery.scorer import span_weights
from speakscore.scoring.stage import result_measures

_UNFAMILIAR_SHARE = 0.002  # of the training answers


def _reference(answers: Sequence[Answer], scores: dict[str, np.ndarray]) -> dict[str, object]:
    """The drift reference, with sentences scored as readings and joined answers as open answers."""
    return build_reference(
        [
            Observation(
                result_measures(answer.recognition, answer.features),
                dict(
                    zip(TRAITS, scores["open" if answer.is_joined else "text"][number].tolist(), strict=True)
                ),
                answer.utterance.speaker,
                answer.recognition.signal.duration_s,
            )
            for number, answer in enumerate(answers)
            if not answer.utterance.degraded
        ]
    )


def _correlations(answers: Sequence[Answer], scores: np.ndarray) -> dict[str, dict[str, float]]:
    kinds = np.array(
        ["degraded " * a.utterance.degraded + ("joined" if a.is_joined else "sentences") for a in answers]
    )
    ratings = np.array([answer.ratings for answer in answers])
    return {
        kind: {
            t: round(float(np.corrcoef(scores[rows, n], ratings[rows, n])[0, 1]), 3)
            for n, t in enumerate(TRAITS)
        }
        for kind in dict.fromkeys(kinds.tolist())
        if (rows := kinds == kind).any()
    }


def finish(answers: Sequence[Answer], fitted: Fitted, folder: Path) -> dict[str, object]:
    """Writes the bundle, and returns its out-of-fold correlations."""
    arrays, scores = dict(fitted.arrays), {}
    for head, spans in fitted.spans.items():
        calibration, scores[head] = calibrate(answers, spans, head)
        arrays |= calibration
    ridges = {name: predictors.load(arrays, name) for name in ("alone", "within")}
    usual = [
        span_weights(r) @ distances(ridges[encoder_context(r)], encoder_rows(r))
        for r in (a.recognition for a in answers)
    ]
    manifest = Manifest(
        name="en",
        language="en",
        construct="delivery",
        recipe=RECIPE,
        traits=dict.fromkeys(TRAITS, SCALE),
        scorers=("delivery",),
        parameters={
            "delivery": {"familiar_distance": round(float(np.quantile(usual, 1 - _UNFAMILIAR_SHARE)), 2)}
        },
    )
    train, folds = (
        sentences("train"),
        {head: _correlations(answers, head_scores) for head, head_scores in scores.items()},
    )
    digests = (hashlib.sha256(sentence.path.read_bytes()).hexdigest() for sentence in train)
    documents = {
        "reference": _reference(answers, scores),
        "evaluation": {"out_of_fold_r": folds, "trained_on": trained_on((s.speaker for s in train), digests)},
    }
    write_bundle(folder, manifest, arrays, documents, (SHIPPED / "en" / "card.md").read_text("utf-8"))
    return folds


if __name__ == "__main__":
    learnt_from = training_answers()
    print(finish(learnt_from, fit_model(learnt_from), SHIPPED / "en"))
