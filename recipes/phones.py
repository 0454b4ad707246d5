"""Trains the phone model on train.csv: `python -m recipes.phones`.

pocketsphinx aligns some well-pronounced sentences, a first model learns from those and aligns the rest,
and the final one learns from every word that the raters found no fault with, clean and degraded.
"""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cache

import numpy as np
from safetensors.numpy import save_file
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from recipes import FEATURE_VERSION
from recipes.cache import cached
from recipes.corpus import Sentence, sentences
from recipes.labels import aligned_text, seed_sentences
from recipes.utterances import Utterance, joined_utterances, sentence_utterances
from speakscore.asr.acoustic.files import phone_model_file
from speakscore.asr.acoustic.phone_model import CLASSES, LAYERS, PhoneModel, shipped_phone_model
from speakscore.asr.alignment.window import Posteriorgram
from speakscore.records import FRAME_S, Word

FOLDS = 4
_UNKNOWN, _SILENCE = -1, CLASSES.index("silence")


@cache
def _speakers() -> list[str]:
    return sorted({sentence.speaker for sentence in sentences("train")})


def fold_of(speaker: str) -> int | None:
    """The speaker's cross-validation fold, or None for a speaker outside train.csv."""
    return _speakers().index(speaker) % FOLDS if speaker in _speakers() else None


def _frame_labels(sentence: Sentence, words: Sequence[Word], times_s: np.ndarray) -> np.ndarray:
    labels = np.full(len(times_s), _SILENCE if all(word.phones for word in words) else _UNKNOWN)
    for word, rating in zip(words, sentence.word_ratings, strict=True):
        for phone in word.phones:
            inside = (times_s >= phone.start_s) & (times_s < phone.end_s)
            labels[inside] = CLASSES.index(phone.symbol) if rating >= 9 else _UNKNOWN
    return labels


def _examples(
    utterances: Iterable[Utterance], alignments: dict[str, tuple[Word, ...]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The states of the training frames, the phone label of each, and its fold."""
    rng, rows, phones, folds = np.random.default_rng(0), [], [], []
    for utterance in utterances:
        encoding = utterance.encoding()
        for window in encoding.windows:
            times_s, labels = (window.frames + 0.25) * FRAME_S, np.full(len(window.frames), _UNKNOWN)
            for sentence, start_s, end_s in zip(
                utterance.sentences, encoding.starts_s, encoding.starts_s[1:], strict=False
            ):
                inside = (times_s >= start_s) & (times_s < end_s)
                sentence_labels = _frame_labels(sentence, alignments[sentence.id], times_s[inside] - start_s)
                if sentence.ratings[0] < 7:  # the gaps of a weak reading hold false starts, not silence
                    is_speech = encoding.speech_mask[window.frames[inside]]
                    sentence_labels[(sentence_labels == _SILENCE) & is_speech] = _UNKNOWN
                labels[inside] = sentence_labels
            kept = (labels != _UNKNOWN) & ((labels != _SILENCE) | (rng.random(len(labels)) < 0.3))
            rows.append(window.layers(LAYERS)[kept].astype(np.float16))
            phones.append(labels[kept])
            folds.append(np.full(kept.sum(), fold_of(utterance.speaker)))
    return np.concatenate(rows), np.concatenate(phones), np.concatenate(folds)


def _fit(rows: np.ndarray, phones: np.ndarray, chosen: np.ndarray, epochs: int) -> PhoneModel:
    rng = np.random.default_rng(0)
    sample = rows[chosen[:: max(1, len(chosen) // 30_000)]].astype(np.float32)
    mean, deviation = sample.mean(axis=0), sample.std(axis=0) + 1e-3
    network = MLPClassifier(
        (256,), alpha=0.3, batch_size=512, learning_rate_init=0.002, shuffle=False, random_state=0
    )
    chunks = [
        c for _ in range(epochs) for c in np.array_split(rng.permutation(chosen), len(chosen) // 10_000 + 1)
    ]
    late: list[list[np.ndarray]] = []
    for number, chunk in enumerate(chunks):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.partial_fit(
                (rows[chunk] - mean) / deviation, phones[chunk], classes=np.arange(len(CLASSES))
            )
        if number >= 0.6 * len(chunks):  # the mean of the late weights is better than the last of them
            late.append([array.copy() for array in (*network.coefs_, *network.intercepts_)])
    hidden, output, hidden_bias, output_bias = (np.mean(arrays, axis=0) for arrays in zip(*late, strict=True))
    hidden = hidden / deviation[:, None]
    arrays = (hidden, hidden_bias - mean @ hidden, output, output_bias)
    return PhoneModel(*(array.astype(np.float16).astype(np.float32) for array in arrays))


def _realigned(model: PhoneModel, utterance: Utterance) -> tuple[Word, ...]:
    windows = utterance.encoding().windows
    if len(windows) != 1:
        return tuple(Word(word, 0, 0) for word in utterance.sentences[0].text.split())
    return tuple(
        Posteriorgram(windows[0], model.log_probabilities(windows[0])).align(
            utterance.sentences[0].text.split()
        )[0]
    )


def _train() -> tuple[PhoneModel, ...]:
    seeds = seed_sentences(sentences("train"))
    rows, phones, _ = _examples([Utterance((s,)) for s in seeds], {s.id: aligned_text(s) for s in seeds})
    first = _fit(rows, phones, np.arange(len(rows)), epochs=4)
    alignments = {
        utterance.sentences[0].id: _realigned(first, utterance) for utterance in sentence_utterances("train")
    }
    rows, phones, folds = _examples(
        sentence_utterances("train") + joined_utterances("train", degraded=True), alignments
    )
    return tuple(_fit(rows, phones, np.flatnonzero(folds != fold), epochs=2) for fold in range(FOLDS + 1))


@cache
def _models() -> tuple[PhoneModel, ...]:
    return cached("phone-models", tuple[PhoneModel, ...], _train)


def phone_model_without(speaker: str) -> PhoneModel:
    """A phone model not trained on the speaker, so that scoring learns from what new speakers get."""
    fold = fold_of(speaker)
    return shipped_phone_model(FEATURE_VERSION) if fold is None else _models()[fold]


if __name__ == "__main__":
    save_file(
        {k: v.astype(np.float16) for k, v in asdict(_models()[FOLDS]).items()},
        phone_model_file(FEATURE_VERSION),
    )
