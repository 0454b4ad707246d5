"""Fits the miscue classifier: python -m recipes.miscues

It prints the share of each kind of example that is marked, in folds split by speaker.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from safetensors.numpy import save_file
from sklearn.neural_network import MLPClassifier

from recipes import sounds
from recipes.blanks import Trial, training_trials
from recipes.folds import FOLDS
from recipes.miscue_examples import (
    SPOKEN_KINDS,
    Example,
    Recording,
    examples,
    rated,
    spoken_examples,
    unrated,
)
from speakscore.languages.en import LANGUAGE
from speakscore.records import Recognition, TextAlignment
from speakscore.scoring.miscue_models.features import is_doubtful, word_features
from speakscore.scoring.miscue_models.network import MISCUE_ABOVE, WEIGHTS, log_odds
from speakscore.scoring.word_matching import Comparison

_BESIDE = "beside a miscue"
# What an example of each kind weighs. A line has many words, and the spoken examples are few.
_WEIGHTS = {
    "substituted": 1.5,
    "two sounds changed": 1.0,
    "one sound changed": 0.3,
    "a syllable changed": 1.0,
    "skipped": 6.0,
    "skipped, but transcribed": 0.15,
    "line skipped": 0.6,
    "ending dropped": 5.0,
    "ending dropped, but transcribed": 1.7,
    "word left out": 8.0,
    "ending left out": 22.0,
    "first syllable misread": 7.0,
    _BESIDE: 0.3,
}
# A false miscue is the worse mistake, and the more fluent the reader, the rarer a real one.
_CORRECT_WEIGHTS = {"LibriSpeech": 80.0, "Common Voice": 7.0, "speechocean762": 4.5, "Lone words": 3.0}
_SPOKEN_COUNTS = dict(zip(SPOKEN_KINDS, (36, 80, 130), strict=True))
_NETWORKS, _WIDTH = 5, 32


@dataclass(frozen=True)
class Row:
    corpus: str
    kind: str
    fold: int
    features: list[float] | None  # none for a word that the classifier is not asked about

    @property
    def is_miscue(self) -> bool:
        return self.kind not in ("correct", _BESIDE)

    @property
    def weight(self) -> float:
        return _CORRECT_WEIGHTS[self.corpus] if self.kind == "correct" else _WEIGHTS[self.kind]


def rows_of(corpus: str, its_examples: Iterable[tuple[Recording, Example]]) -> Iterator[Row]:
    for recording, (kind, recognition, written) in its_examples:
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
            yield Row(corpus, word_kind, recording.fold, features)


def fit(rows: Sequence[Row]) -> dict[str, np.ndarray]:
    """Several small networks, joined into one that gives the mean of their log odds."""
    rows = [row for row in rows if row.features]
    features = np.array([row.features for row in rows], float)
    mean, scale = features.mean(axis=0), features.std(axis=0) + 0.05
    networks = [
        MLPClassifier(
            (_WIDTH,),
            alpha=0.25,
            batch_size=512,
            learning_rate_init=6e-3,
            tol=1e-3,
            n_iter_no_change=4,
            random_state=seed,
        ).fit((features - mean) / scale, [row.is_miscue for row in rows], [row.weight for row in rows])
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
    folds = np.array([row.fold for row in rows])
    odds = np.full(len(rows), -np.inf)
    for fold in range(FOLDS):
        weights = fit([rows[index] for index in np.flatnonzero(folds != fold)])
        asked = [index for index in np.flatnonzero(folds == fold) if rows[index].features]
        odds[asked] = log_odds(np.array([rows[index].features for index in asked], float), weights)
    return odds


def lone_words(trials: Iterable[Trial]) -> Iterator[tuple[Recording, Example]]:
    """Texts of one word, from the blanks whose answer is said alone."""
    for trial in trials:
        words = trial.recognition.filling_alignment.words
        if trial.said.startswith("Word") and len(words) == 1:
            recognition = Recognition(words=trial.recognition.words, text_alignment=TextAlignment(words))
            kind = (
                "correct"
                if trial.is_right
                else "substituted"
                if trial.key == "another word"
                else "one sound changed"
            )
            yield trial.recording, (kind, recognition, [0])


def training_examples() -> dict[str, Iterator[tuple[Recording, Example]]]:
    return {
        "LibriSpeech": examples(unrated("librispeech/train")[::2]),
        "Common Voice": examples(unrated("commonvoice-en/clips")),
        "speechocean762": examples(rated("train")[::2]),
        "Piper": spoken_examples("train", _SPOKEN_COUNTS, sounds.VOICES[:2]),
        "Lone words": lone_words(training_trials()),
    }


def main() -> None:
    rows = [
        row for corpus, its_examples in training_examples().items() for row in rows_of(corpus, its_examples)
    ]
    marked = defaultdict(list)
    for row, odds in zip(rows, out_of_fold(rows), strict=True):
        marked[row.corpus, row.kind].append(odds > MISCUE_ABOVE)
    for (corpus, kind), marks in sorted(marked.items()):
        print(f"{corpus}, {kind}: {np.mean(marks):.1%} of {len(marks)}")
    save_file(fit(rows), WEIGHTS)


if __name__ == "__main__":
    main()
