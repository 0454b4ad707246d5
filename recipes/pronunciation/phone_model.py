"""Trains the phone model: `python -m recipes.pronunciation.phone_model`.

Version 1's phone model aligns what was said in each training recording, and this one learns from its frames.
"""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache

import numpy as np
from safetensors.numpy import save_file

from recipes import FEATURE_VERSION
from recipes.cache import cached
from recipes.folds import FOLDS
from recipes.pronunciation.readings import MISSING, Reading, Variant, training_readings
from speakscore.asr.acoustic.files import phone_model_file
from speakscore.asr.acoustic.phone_model import CLASSES, LAYERS, PhoneModel, shipped_phone_model
from speakscore.asr.acoustic.segments import SILENCE
from speakscore.asr.alignment.window import Posteriorgram
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.languages.en import Pronunciation
from speakscore.records import FRAME_S, Word

_UNLABELLED = -1
_WIDTH, _BATCH, _EPOCHS = 256, 1024, 2.5
# Neighbouring frames are much alike, so a share of them is enough.
_KEPT_SHARES = {"learner": 0.6, "fluent": 0.4, "synthetic": 0.6}
_KEPT_SILENCE_SHARE = 0.4


def aligned(
    window: EncodedWindow, log_probabilities: np.ndarray, words: Sequence[Sequence[Pronunciation]]
) -> list[Word]:
    """Align words that are given as their pronunciations."""
    posteriorgram = Posteriorgram(window, log_probabilities, lambda number: list(words[int(number)]))
    return posteriorgram.align(list(map(str, range(len(words)))))[0]


def as_spoken(
    reading: Reading, window: EncodedWindow, log_probabilities: np.ndarray
) -> list[tuple[Word, Variant]]:
    """Align what was said, and return each word with the variant that fits it best."""
    by_sound = [{v.spoken: v for v in reversed(variants) if v.spoken} for variants in reading.words()]
    by_sound = [variants or {("AH",): Variant(("AH",), ("unknown",))} for variants in by_sound]
    words = aligned(window, log_probabilities, [list(variants)[::-1] for variants in by_sound])
    return [
        (word, variants.get(tuple(phone.symbol for phone in word.phones)) or [*variants.values()][-1])
        for word, variants in zip(words, by_sound, strict=True)
    ]


def _frame_labels(reading: Reading, window: EncodedWindow) -> np.ndarray:
    log_probabilities = shipped_phone_model(1).log_probabilities(window)
    words, times_s = as_spoken(reading, window, log_probabilities), (window.frames + 0.5) * FRAME_S
    all_silent = reading.pauses_are_silent and all(word.phones for word, _ in words)
    labels = np.where(all_silent | (log_probabilities[:, SILENCE] > -0.5), SILENCE, _UNLABELLED)
    for word, variant in words:
        for phone, said in zip(word.phones, (s for s in variant.said if s != MISSING), strict=False):
            frames = slice(*np.searchsorted(times_s, [phone.start_s, phone.end_s]))
            labels[frames] = CLASSES.index(said) if said in CLASSES else _UNLABELLED
    return labels


@cache
def _examples() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The states of the training frames, the phone of each, and its fold."""
    rng, rows, phones, folds = np.random.default_rng(0), [], [], []
    for reading in training_readings():
        window = reading.encoded()
        labels = _frame_labels(reading, window)
        shares = _KEPT_SHARES[reading.source] * np.where(labels == SILENCE, _KEPT_SILENCE_SHARE, 1)
        kept = (labels != _UNLABELLED) & (rng.random(len(labels)) < shares)
        rows.append(window.layers(LAYERS)[kept].astype(np.float16))
        phones.append(labels[kept])
        folds.append(np.full(kept.sum(), reading.fold))
    return np.concatenate(rows), np.concatenate(phones), np.concatenate(folds)


def _train(fold: int) -> PhoneModel:
    import torch
    from torch import nn

    from recipes.pronunciation.training import StateProjection, batches, fit

    torch.manual_seed(0)
    rows, phones, folds = map(torch.from_numpy, _examples())
    chosen = torch.nonzero(folds != fold)[:, 0]
    hidden, output = StateProjection(rows[::50], _WIDTH, 0.1), nn.Linear(_WIDTH, len(CLASSES))
    network = nn.Sequential(hidden, nn.ReLU(), output)

    def loss(batch: np.ndarray) -> torch.Tensor:
        return nn.functional.cross_entropy(network(rows[chosen[batch]]), phones[chosen[batch]])

    fit(network, loss, batches(len(chosen), _BATCH, _EPOCHS), rate=6e-3, weight_decay=0.3)
    weight, bias = hidden.merged()
    arrays = weight.T, bias, output.weight.T, output.bias
    return PhoneModel(*(array.detach().half().float().contiguous().numpy() for array in arrays))


@cache
def phone_model_without(fold: int) -> PhoneModel:
    """A phone model not trained on the fold, so that later models learn from what new speakers get."""
    return cached(f"phone-models/{fold}", PhoneModel, lambda: _train(fold))


if __name__ == "__main__":
    weights = asdict(phone_model_without(FOLDS))
    save_file(
        {name: array.astype(np.float16) for name, array in weights.items()}, phone_model_file(FEATURE_VERSION)
    )
