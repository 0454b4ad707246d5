"""Builds the shipped `en` bundle from train.csv: `python -m training.en`."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from speakscore.bundle import SHIPPED, Manifest, write_bundle
from speakscore.reference import Observation, build_reference
from speakscore.scoring import predictors
from speakscore.scoring.delivery.model import TRAITS, distances, encoder_rows
from speakscore.scoring.delivery.scorer import SCALE, Calibration, hesitation_s, span_weights
from speakscore.scoring.stage import result_measures
from speakscore.scoring.training.calibration import hesitation_cost, interval_margins
from speakscore.scoring.training.provenance import trained_on
from training.corpus import sentences
from training.en_answers import Answer, training_answers
from training.en_fitting import Fitted, fit_model
from training.recognitions import RECIPE

# Regression pulls scores to the middle. Stretching them all the way back would overshoot on long answers.
_SD_RATIO = 0.93
# Raters heard no breaks between sentences. A second of one costs this share of what they take off for
# a second of silence within a sentence, whose cost includes that of all else that goes with hesitating.
_BREAK_SHARES = {"overall": 0.15, "pronunciation": 0.0, "fluency": 0.3, "prosody": 0.15}
_UNFAMILIAR_SHARE = 0.002  # of the training answers


def _margins(values: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """Whole score by side by trait."""
    bands = [interval_margins(own, rated) for own, rated in zip(values.T, ratings.T, strict=True)]
    return np.array([[np.interp(np.arange(11), each[:, 0], side) for side in each.T[1:]] for each in bands]).T


def calibrate(
    answers: Sequence[Answer], spans: Sequence[np.ndarray], head: str
) -> tuple[Calibration, np.ndarray]:
    """The calibration, and the answers' calibrated scores."""
    pooled = np.array([span_weights(a.recognition) @ own for a, own in zip(answers, spans, strict=True)])
    ratings, joined = np.array([a.ratings for a in answers]), np.array([a.is_joined for a in answers])
    silence = np.array([a.features.measures["silpwd"] for a in answers])
    cost = [
        _BREAK_SHARES[trait] * hesitation_cost(silence[~joined], rated[~joined])
        for trait, rated in zip(TRAITS, ratings.T, strict=True)
    ]
    lost = [
        hesitation_s(a.recognition if head == "text" else replace(a.recognition, fit=None)) for a in answers
    ]
    gain = _SD_RATIO * ratings[~joined].std(axis=0) / pooled[~joined].std(axis=0)

    def values(calibration: Calibration) -> np.ndarray:
        return np.array(
            [
                calibration.values(own, lost_s, a.completeness if head == "text" else 1)
                for a, own, lost_s in zip(answers, pooled, lost, strict=True)
            ]
        )

    rough = Calibration(gain, (ratings - gain * pooled).mean(axis=0), np.array(cost), np.empty(0))
    errors = values(rough) - ratings
    centred = replace(
        rough, offset=rough.offset - (errors[joined].mean(axis=0) + errors[~joined].mean(axis=0)) / 2
    )
    scores = values(centred)
    margins = np.array([_margins(scores[own], ratings[own]) for own in (~joined, joined)])
    return replace(centred, margins=margins), scores


def _reference(answers: Sequence[Answer], scores: dict[str, np.ndarray]) -> dict[str, object]:
    """Sentences are taken as read with their text, and joined answers as open ones."""
    return build_reference(
        [
            Observation(
                result_measures(answer.recognition, answer.features),
                dict(
                    zip(TRAITS, scores["open" if answer.is_joined else "text"][number].tolist(), strict=True)
                ),
                answer.take.speaker,
                answer.recognition.signal.duration_s,
            )
            for number, answer in enumerate(answers)
            if not answer.take.degraded
        ]
    )


def _correlations(answers: Sequence[Answer], scores: np.ndarray) -> dict[str, dict[str, float]]:
    kinds = np.array(
        ["degraded" if a.take.degraded else "joined" if a.is_joined else "sentences" for a in answers]
    )
    ratings = np.array([answer.ratings for answer in answers])
    return {
        kind: {t: round(np.corrcoef(scores[own, n], ratings[own, n])[0, 1], 3) for n, t in enumerate(TRAITS)}
        for kind in ("sentences", "joined", "degraded")
        if (own := kinds == kind).any()
    }


def finish(answers: Sequence[Answer], fitted: Fitted, folder: Path) -> dict[str, object]:
    """Writes the bundle, and returns its out-of-fold correlations."""
    arrays, scores = dict(fitted.arrays), {}
    for head, spans in fitted.spans.items():
        calibration, scores[head] = calibrate(answers, spans, head)
        arrays |= {f"{head}.{name}": array for name, array in asdict(calibration).items()}
    ridge = predictors.load(arrays, "sound")
    usual = [span_weights(a.recognition) @ distances(ridge, encoder_rows(a.recognition)) for a in answers]
    manifest = Manifest(
        name="en",
        language="en",
        construct="delivery",
        recipe=RECIPE,
        traits=dict.fromkeys(TRAITS, SCALE),
        scorer="delivery",
        parameters={"familiar_distance": round(float(np.quantile(usual, 1 - _UNFAMILIAR_SHARE)), 2)},
    )
    train, folds = sentences("train"), {head: _correlations(answers, own) for head, own in scores.items()}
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
