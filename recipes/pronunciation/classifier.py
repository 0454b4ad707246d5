"""Trains the phone classifier: `python -m recipes.pronunciation.classifier`.

Real speakers seldom make an error whose sound is known. So besides the synthetic errors, the text of correct
speech is changed: a reader who said "sink" is aligned to "think".
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from recipes import FEATURE_VERSION
from recipes.cache import cached
from recipes.degrade import generator
from recipes.folds import FOLDS
from recipes.pronunciation.confusions import CHANCES
from recipes.pronunciation.mistakes import commonest_mistakes
from recipes.pronunciation.phone_model import aligned, as_spoken, phone_model_without
from recipes.pronunciation.readings import (
    MISSING,
    UNKNOWN,
    WRONG,
    Reading,
    Variant,
    synthetic_readings,
    training_readings,
)
from speakscore.asr.acoustic.files import phone_classifier_file
from speakscore.asr.acoustic.phone_classifier import PhoneClassifier
from speakscore.asr.acoustic.segments import LAYERS, Frames, Segments, segments_of
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.languages.en import PHONES, VOWELS
from speakscore.records import FRAME_S

LABELS = (*PHONES, MISSING, WRONG, UNKNOWN)
_CHANGED_SHARE, _MAX_CHANGED_SHARE = 0.1, 0.4  # of the phones expected, and of any phone said
_ADDED_SHARE = 0.06  # of the words
_ENDINGS = ("T", "T", "D", "D", "S", "Z", "Z", "K", "P", "L", "N", "M", "V", "F", "G", "TH", "NG", "CH", "B")


@dataclass(frozen=True)
class Example:
    """The phones of one alignment of a reading."""

    reading: Reading
    segments: Segments
    said: np.ndarray  # indices into `LABELS`
    stresses: list[tuple[np.ndarray, int]]  # the rows of a word's vowels, and which was stressed


@cache
def _text_changes() -> np.ndarray:
    """For each phone said, the chance of each in the changed text. Each is then about as often wrong."""
    readings = (reading for reading in training_readings()[::10] if reading.source == "fluent")
    counts = Counter(phone for reading in readings for word in reading.words() for phone in word[0].expected)
    frequencies = np.array([counts[phone] + 50.0 for phone in PHONES])
    errors = _CHANGED_SHARE * frequencies**0.8 * frequencies.sum() / (frequencies**0.8).sum()
    changes = (errors[:, None] * CHANCES).T / frequencies[:, None]
    changes /= np.maximum(changes.sum(axis=1, keepdims=True) / _MAX_CHANGED_SHARE, 1)
    return changes + np.diag(1 - changes.sum(axis=1))


def _with_text_changed(variant: Variant, rng: np.random.Generator) -> Variant:
    said = tuple(phone for phone in variant.said if phone != MISSING)
    cumulative = _text_changes().cumsum(axis=1)[:, :-1]
    expected = tuple(
        PHONES[np.searchsorted(cumulative[PHONES.index(phone)], rng.random())] if phone == label else phone
        for phone, label in zip(variant.spoken, said, strict=True)
    )
    ending = str(rng.choice(_ENDINGS))
    if said == expected and ending not in said[-1:] and rng.random() < _ADDED_SHARE:
        expected, said = (*expected, ending), (*said, MISSING)
    return replace(variant, expected=expected, said=said)


def example(
    reading: Reading, window: EncodedWindow, posteriors: np.ndarray, text: Sequence[Variant]
) -> Example:
    words = aligned(window, posteriors, [[variant.expected] for variant in text])
    frames = Frames((window.frames + 0.5) * FRAME_S, window.layers(LAYERS), np.exp(posteriors))
    segments = segments_of(words, frames)
    segments = Segments(*(column[segments.is_phone] for column in vars(segments).values()))
    said, stresses = list[str](), []
    for variant in (variant for word, variant in zip(words, text, strict=True) if word.phones):
        vowels = len(said) + np.flatnonzero([phone in VOWELS for phone in variant.expected])
        if variant.stress is not None and max(variant.stress, 1) < len(vowels):
            stresses.append((vowels, variant.stress))
        said += variant.said
    labels = np.array(list(map(LABELS.index, said)), np.int64)
    return Example(reading, replace(segments, states=segments.states.astype(np.float16)), labels, stresses)


def _examples_of(reading: Reading) -> Iterator[Example]:
    window, rng = reading.encoded(), generator(reading.key)
    posteriors = phone_model_without(reading.fold).log_probabilities(window)
    variants = [variant for _, variant in as_spoken(reading, window, posteriors)]
    yield example(reading, window, posteriors, [_with_text_changed(variant, rng) for variant in variants])
    if reading.source == "synthetic":
        yield example(reading, window, posteriors, variants)


@cache
def examples() -> list[Example]:
    """Synthetic speech counts twice, since only there an error cannot be told from the word around it."""
    readings = training_readings() + synthetic_readings(commonest_mistakes())
    once = [one for reading in readings for one in _examples_of(reading)]
    return once + [one for one in once if one.reading.source == "synthetic"]


def _model(fold: int) -> bytes:
    def train() -> bytes:
        from recipes.pronunciation import classifier_network

        return classifier_network.train([one for one in examples() if one.reading.fold != fold])

    return cached(f"phone-classifiers/{fold}", bytes, train)


@cache
def classifier_without(fold: int) -> PhoneClassifier:
    return PhoneClassifier(_model(fold))


if __name__ == "__main__":
    phone_classifier_file(FEATURE_VERSION).write_bytes(_model(FOLDS))
