"""Fits the miscue classifier: python -m recipes.miscues

It prints the share of each kind of example that is marked, in folds split by speaker.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from safetensors.numpy import save_file
from sklearn.neural_network import MLPClassifier

from recipes.miscue_examples import KINDS, Recording, examples, rated, unrated
from speakscore.languages.en import LANGUAGE
from speakscore.scoring.miscue_models.features import is_doubtful, word_features
from speakscore.scoring.miscue_models.network import WEIGHTS, log_odds
from speakscore.scoring.word_matching import Comparison

_BESIDE = "beside a miscue"
# What an example of each kind weighs. A false miscue is the worse mistake, and a line has many words.
_WEIGHTS = dict.fromkeys(KINDS, 1.0) | {
    "correct": 3.0,
    _BESIDE: 0.3,
    "one sound changed": 0.5,
    "line skipped": 0.2,
    "skipped, but transcribed": 0.3,
    "ending dropped, but transcribed": 0.7,
}
_NETWORKS, _WIDTH, _FOLDS = 5, 24, 4


@dataclass(frozen=True)
class Row:
    kind: str
    speaker: str
    features: list[float] | None  # none for a word that the classifier is not asked about

    @property
    def is_miscue(self) -> bool:
        return self.kind not in ("correct", _BESIDE)


def rows_of(recordings: Sequence[Recording]) -> Iterator[Row]:
    for recording, (kind, recognition, written) in examples(recordings):
        aligned = recognition.text_alignment
        comparison, slices = Comparison.of(aligned.words, recognition.words, LANGUAGE), aligned.written_slices
        kinds = dict.fromkeys(written, kind)
        if kind != "correct" and min(recording.ratings) == 10:
            kinds |= {
                index: _BESIDE for index in (written[0] - 1, written[-1] + 1) if 0 <= index < len(slices)
            }
        for index, word_kind in kinds.items():
            number = slices[index].start
            features = word_features(comparison, number) if is_doubtful(comparison, number) else None
            yield Row(word_kind, recording.speaker, features)


def fit(rows: Sequence[Row]) -> dict[str, np.ndarray]:
    """Several small networks, joined into one that gives the mean of their log odds."""
    rows = [row for row in rows if row.features]
    features = np.array([row.features for row in rows], float)
    mean, scale = features.mean(axis=0), features.std(axis=0) + 0.05
    networks = [
        MLPClassifier(
            (_WIDTH,), alpha=0.3, learning_rate_init=4e-3, tol=1e-3, n_iter_no_change=4, random_state=seed
        ).fit(
            (features - mean) / scale, [row.is_miscue for row in rows], [_WEIGHTS[row.kind] for row in rows]
        )
        for seed in range(_NETWORKS)
    ]
    hidden = np.hstack([network.coefs_[0] for network in networks]) / scale[:, None]
    return {
        "hidden": np.ascontiguousarray(hidden),
        "hidden_bias": np.concatenate([network.intercepts_[0] for network in networks]) - mean @ hidden,
        "output": np.concatenate([network.coefs_[1][:, 0] for network in networks]) / _NETWORKS,
        "output_bias": np.mean([network.intercepts_[1] for network in networks], axis=0),
    }


def out_of_fold(rows: Sequence[Row]) -> np.ndarray:
    """Each row's log odds from networks that did not learn from its speaker."""
    folds = np.array([zlib.crc32(row.speaker.encode()) % _FOLDS for row in rows])
    odds = np.full(len(rows), -np.inf)
    for fold in range(_FOLDS):
        weights = fit([rows[index] for index in np.flatnonzero(folds != fold)])
        asked = [index for index in np.flatnonzero(folds == fold) if rows[index].features]
        odds[asked] = log_odds(np.array([rows[index].features for index in asked], float), weights)
    return odds


def training_corpora() -> dict[str, list[Recording]]:
    return {
        "LibriSpeech": unrated("librispeech/train.csv")[::2],
        "Common Voice": unrated("commonvoice-en/clips.csv"),
        "speechocean762": rated("train")[::4],
    }


def main() -> None:
    by_corpus = {name: list(rows_of(recordings)) for name, recordings in training_corpora().items()}
    rows = [row for corpus in by_corpus.values() for row in corpus]
    marked, kinds = out_of_fold(rows) > 0, np.array([row.kind for row in rows])
    corpora = np.repeat(list(by_corpus), list(map(len, by_corpus.values())))
    for kind in _WEIGHTS:
        shares = (f"{name} {marked[(kinds == kind) & (corpora == name)].mean():.1%}" for name in by_corpus)
        print(f"{kind}:", ", ".join(shares))
    save_file(fit(rows), WEIGHTS)


if __name__ == "__main__":
    main()
