"""Fits the delivery model level by level. Each level learns from the out-of-fold output of the one below."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LinearRegression, Ridge

from recipes.en_answers import Answer
from recipes.folds import fold_of
from speakscore.scoring.scorers import predictors
from speakscore.scoring.scorers.delivery.evidence import WORD_EVIDENCE
from speakscore.scoring.scorers.delivery.model import (
    ALIGNMENT_INPUTS,
    TRAITS,
    Head,
    alignment_inputs,
    encoder_context,
    encoder_rows,
    word_inputs,
)
from speakscore.scoring.scorers.predictors import Kernel, Linear, Predictor

Fit = Callable[[np.ndarray, np.ndarray], Predictor]
Parts = Sequence[np.ndarray]  # one for each answer

# For the means of the six layers, then their SDs. The first layers say more of the room than of the speaker.
_LAYER_WEIGHTS = (0.5, 0.7, 1.0, 1.0, 1.2, 1.5, 0.4, 0.5, 0.8, 0.7, 0.8, 0.8)
_LANDMARKS, _KERNEL_GAMMA, _KERNEL_ALPHA = 400, 0.3, 3.0
# Raters give children more than adults for the same evidence, and regression recovers only a part of that.
# So children's targets are raised, until the two groups have the same mean error out of fold.
_CHILD_POINTS = {"open": (0.7, 0.65, 0.35, 0.4), "text": (0.3, 0.2, 0.15, 0.25)}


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


def _kernel(rows: np.ndarray, targets: np.ndarray) -> Predictor:
    """Kernel ridge regression by Nyström's method. A constant column is ignored."""
    centre, deviation, mean = rows.mean(axis=0), rows.std(axis=0), targets.mean(axis=0)
    spread = np.where(deviation > 0, deviation * np.sqrt(np.count_nonzero(deviation) / _KERNEL_GAMMA), 1e9)
    chosen = rows[np.random.default_rng(0).choice(len(rows), _LANDMARKS, replace=False)]
    kernel = Kernel(centre, spread, np.float32((chosen - centre) / spread), np.empty(0), mean)
    design, penalty = (
        kernel.similarities(rows),
        _KERNEL_ALPHA * kernel.similarities(chosen) + 1e-5 * np.eye(_LANDMARKS),
    )
    return replace(kernel, weights=np.linalg.solve(design.T @ design + penalty, design.T @ (targets - mean)))


def _only(columns: np.ndarray, fit: Fit) -> Fit:
    return lambda rows, targets: fit(rows * columns, targets)


def _span_columns(head: str) -> np.ndarray:
    """The inputs that a head may use. With a text it ignores the transcript, which rounding can flip."""
    of_text = [False] * len(ALIGNMENT_INPUTS) + [name != "agrees" for name in ALIGNMENT_INPUTS]
    return np.array([True] * len(TRAITS) + (of_text if head == "text" else [True] * len(ALIGNMENT_INPUTS)))


def _word_columns(count: int) -> np.ndarray:
    """A word's score from its states and from the phone scorer, which has seen the rest already."""
    return np.isin(np.arange(count) - len(WORD_EVIDENCE), range(3))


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


def _targets(answer: Answer, head: str) -> np.ndarray:
    return answer.targets + (answer.is_child - 0.5) * np.array(_CHILD_POINTS[head])


def _fit_encoder_ridges(answers: Sequence[Answer]) -> tuple[dict[str, np.ndarray], list[np.ndarray]]:
    arrays, encoder_scores = {}, {}
    for name in ("alone", "within"):
        chosen = {
            n: answer for n, answer in enumerate(answers) if encoder_context(answer.recognition) == name
        }
        ridge, output = _Folds.of(chosen.values()).fit(
            _ridge(12_000, _LAYER_WEIGHTS),
            [encoder_rows(answer.recognition) for answer in chosen.values()],
            [_targets(answer, "open") for answer in chosen.values()],
        )
        arrays |= predictors.store(ridge, name)
        encoder_scores |= dict(zip(chosen, output, strict=True))
    return arrays, [encoder_scores[number] for number in range(len(answers))]


def fit_model(answers: Sequence[Answer]) -> Fitted:
    folds = _Folds.of(answers)
    arrays, encoder_scores = _fit_encoder_ridges(answers)
    spans, inputs = {}, encoder_scores
    for name in ("open", "text"):
        targets = [_targets(answer, name) for answer in answers]
        evidence, words = (
            [a.words[name].evidence for a in answers],
            [a.words[name].ratings[:, None] for a in answers],
        )
        # The span's pronunciation is a second, steadier target for a word's states.
        both = [np.hstack([w, t[e.span_of, 1:2]]) for w, t, e in zip(words, targets, evidence, strict=True)]
        word_sound, word_sounds = folds.fit(_ridge(15_000), [e.embeddings for e in evidence], both)
        by_word = list(map(word_inputs, evidence, word_sounds, encoder_scores))
        word, word_scores = folds.fit(_only(_word_columns(by_word[0].shape[1]), _monotonic), by_word, words)
        span_sound, span_sounds = folds.fit(_ridge(12_000), [e.span_embeddings for e in evidence], targets)
        added = map(
            alignment_inputs, evidence, (np.clip(scores[:, 0], 0, 10) for scores in word_scores), span_sounds
        )
        inputs = list(map(np.hstack, zip(inputs, added, strict=True)))
        linear, by_linear = folds.fit(_only(_span_columns(name), _monotonic), inputs, targets)
        kernel, by_kernel = folds.fit(_only(_span_columns(name), _kernel), inputs, targets)
        arrays |= Head(word_sound, span_sound, word, linear, kernel).arrays(name)
        spans[name] = [(one + other) / 2 for one, other in zip(by_linear, by_kernel, strict=True)]
    spans["text"] = [np.where(np.isnan(t), o, t) for t, o in zip(spans["text"], spans["open"], strict=True)]
    return Fitted(arrays, spans)
