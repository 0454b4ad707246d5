"""Fits the delivery model level by level. Each level learns from the out-of-fold output of the one below."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor
from sklearn.linear_model import LinearRegression, Ridge

from recipes.en_answers import Answer
from recipes.phones import fold_of
from speakscore.scoring.scorers import predictors
from speakscore.scoring.scorers.delivery.model import (
    Head,
    alignment_inputs,
    encoder_context,
    encoder_rows,
    word_inputs,
)
from speakscore.scoring.scorers.predictors import Linear, Predictor

Fit = Callable[[np.ndarray, np.ndarray], Predictor]
Parts = Sequence[np.ndarray]  # one for each answer

# For the means of the six layers, then their SDs. The first layers say more of the room than of the speaker.
_LAYER_WEIGHTS = (0.5, 0.7, 1.0, 1.0, 1.2, 1.5, 0.4, 0.5, 0.8, 0.7, 0.8, 0.8)


def _ridge(alpha: float, layer_weights: Sequence[float] = (1.0,)) -> Fit:
    def fit(rows: np.ndarray, targets: np.ndarray) -> Predictor:
        rows = rows.astype(np.float32)
        centre, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-6
        emphasis = np.repeat(np.float32(layer_weights), rows.shape[1] // len(layer_weights))
        model = Ridge(alpha, copy_X=False).fit((rows - centre) / spread * emphasis, np.float32(targets))
        return Linear(
            centre, spread, (np.atleast_2d(model.coef_) * emphasis).T, np.atleast_1d(model.intercept_)
        )

    return fit


def _monotonic(rows: np.ndarray, targets: np.ndarray) -> Predictor:
    """A ridge in which each input may count only in the direction of its own correlation with ratings."""
    centre, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-6
    standard, mean = (rows - centre) / spread, targets.mean(axis=0)
    signs = np.sign(standard.T @ (targets - mean).mean(axis=1))
    penalty = 10 * np.eye(len(signs))
    model = LinearRegression(positive=True, fit_intercept=False).fit(
        np.vstack([standard * signs, penalty]), np.pad(targets - mean, ((0, len(signs)), (0, 0)))
    )
    return Linear(centre, spread, (model.coef_ * signs).T, mean)


def _boosted(rows: np.ndarray, targets: np.ndarray) -> Predictor:
    model = GradientBoostingRegressor(
        n_estimators=200,
        learning_rate=0.05,
        max_depth=5,
        min_samples_leaf=40,
        max_features=0.2,
        subsample=0.4,
    )
    return predictors.export(model.set_params(random_state=0).fit(rows, targets[:, 0]))


def _forest(rows: np.ndarray, targets: np.ndarray) -> Predictor:
    model = ExtraTreesRegressor(80, min_samples_leaf=8, max_features=0.3, random_state=0)
    return predictors.forest(model.fit(rows, targets).estimators_)


@dataclass(frozen=True)
class _Folds:
    folds: np.ndarray  # each answer's

    @classmethod
    def of(cls, answers: Iterable[Answer]) -> "_Folds":
        return cls(np.array([fold_of(answer.utterance.speaker) for answer in answers]))

    def fit(self, fit: Fit, inputs: Parts, targets: Parts) -> tuple[Predictor, list[np.ndarray]]:
        """Fit on all rows, and also return each answer's out-of-fold predictions.

        Rows with NaN are left out.
        """
        rows, ratings, sizes = np.vstack(inputs), np.vstack(targets), list(map(len, inputs))
        folds, output = np.repeat(self.folds, sizes), np.full(ratings.shape, np.nan)
        complete = np.isfinite(rows).all(axis=1)
        usable = complete & np.isfinite(ratings).all(axis=1)
        for fold in np.unique(folds):
            others, held_out = usable & (folds != fold), complete & (folds == fold)
            output[held_out] = fit(rows[others], ratings[others]).predict(rows[held_out])
        return fit(rows[usable], ratings[usable]), np.split(output, np.cumsum(sizes)[:-1])


@dataclass(frozen=True)
class Fitted:
    arrays: dict[str, np.ndarray]
    spans: dict[str, list[np.ndarray]]  # for each head, each answer's spans, out of fold


def _fit_encoder_ridges(answers: Sequence[Answer]) -> tuple[dict[str, np.ndarray], list[np.ndarray]]:
    arrays, encoder_scores = {}, {}
    for name in ("alone", "within"):
        chosen = {
            n: answer for n, answer in enumerate(answers) if encoder_context(answer.recognition) == name
        }
        ridge, output = _Folds.of(chosen.values()).fit(
            _ridge(12_000, _LAYER_WEIGHTS),
            [encoder_rows(answer.recognition) for answer in chosen.values()],
            [answer.targets for answer in chosen.values()],
        )
        arrays |= predictors.store(ridge, name)
        encoder_scores |= dict(zip(chosen, output, strict=True))
    return arrays, [encoder_scores[number] for number in range(len(answers))]


def fit_model(answers: Sequence[Answer]) -> Fitted:
    folds, targets = _Folds.of(answers), [answer.targets for answer in answers]
    arrays, encoder_scores = _fit_encoder_ridges(answers)
    spans, inputs = {}, encoder_scores
    for name in ("open", "text"):
        evidence, words = (
            [a.words[name].evidence for a in answers],
            [a.words[name].ratings[:, None] for a in answers],
        )
        # The span's pronunciation is a second, steadier target for a word's states.
        both = [np.hstack([w, t[e.span_of, 1:2]]) for w, t, e in zip(words, targets, evidence, strict=True)]
        word_sound, word_sounds = folds.fit(_ridge(15_000), [e.embeddings for e in evidence], both)
        word, word_scores = folds.fit(
            _boosted, list(map(word_inputs, evidence, word_sounds, encoder_scores)), words
        )
        span_sound, span_sounds = folds.fit(_ridge(12_000), [e.span_embeddings for e in evidence], targets)
        added = map(
            alignment_inputs, evidence, (np.clip(scores[:, 0], 0, 10) for scores in word_scores), span_sounds
        )
        inputs = list(map(np.hstack, zip(inputs, added, strict=True)))
        linear, by_linear = folds.fit(_monotonic, inputs, targets)
        forest, by_forest = folds.fit(_forest, inputs, targets)
        arrays |= Head(word_sound, span_sound, word, linear, forest).arrays(name)
        spans[name] = [(one + other) / 2 for one, other in zip(by_linear, by_forest, strict=True)]
    spans["text"] = [np.where(np.isnan(t), o, t) for t, o in zip(spans["text"], spans["open"], strict=True)]
    return Fitted(arrays, spans)
