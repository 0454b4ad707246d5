"""Builds the audio fingerprint's projection: `python -m recipes.integrity.fingerprint`.

Stored fingerprints match only those of the same weights, so released weights are not rebuilt.
"""

from collections.abc import Callable

import numpy as np
from safetensors.numpy import save_file
from scipy import linalg

from recipes import degrade
from recipes.integrity.speakers import fitted_speakers, on_random_microphone, read_speech
from speakscore.asr.integrity import weights_file
from speakscore.asr.integrity.fingerprint import CODE_BITS, compressed_bands, find_landmarks, patches
from speakscore.asr.spectrogram import HOP_SAMPLES, mel_spectrogram

_FILES_PER_SPEAKER = 3
_SHRINKAGE = 0.5
_CHANGES: list[Callable[[np.ndarray, np.random.Generator], np.ndarray]] = [
    lambda x, rng: degrade.through_codec(x, "ogg", "libopus", int(rng.choice([12_000, 16_000, 24_000]))),
    lambda x, _: degrade.through_codec(x, "mp3", "libmp3lame", 24_000),
    lambda x, rng: degrade.with_noise(x, rng.uniform(18, 30), rng, 1),
    lambda x, _: degrade.telephone(x),
    lambda x, rng: np.clip(1.3 * on_random_microphone(x, 2, rng) / np.abs(x).max(), -1, 1),
]


def _patch_pairs() -> np.ndarray:
    """Return the patches of some recordings, and the same patches in a changed copy of each."""
    rng, pairs = np.random.default_rng(0), []
    for file in (file for speaker in fitted_speakers() for file in speaker.files[:_FILES_PER_SPEAKER]):
        speech = read_speech(file)
        shifted = np.roll(speech.samples, rng.integers(-HOP_SAMPLES // 2, HOP_SAMPLES // 2))
        copy = _CHANGES[len(pairs) % len(_CHANGES)](shifted, rng)
        both = [compressed_bands(mel_spectrogram(x), speech.mask) for x in (speech.samples, copy)]
        rows = find_landmarks(both[0], speech.mask)
        pairs.append([patches(bands, rows) for bands in both])
    return np.concatenate(pairs, axis=1)


def projection() -> dict[str, np.ndarray]:
    originals, copies = _patch_pairs()
    noise = np.cov((originals - copies).T)
    noise += _SHRINKAGE * np.trace(noise) / len(noise) * np.eye(len(noise))
    variances, directions = linalg.eigh(np.cov(originals.T), noise)
    weight = (directions[:, -CODE_BITS:] / np.sqrt(variances[-CODE_BITS:]))[:, ::-1]
    return {"weight": weight, "bias": -np.median(originals @ weight, axis=0)}


if __name__ == "__main__":
    weights = {name: np.ascontiguousarray(array, np.float16) for name, array in projection().items()}
    save_file(weights, weights_file("fingerprint"))
