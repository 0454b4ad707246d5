"""An audio fingerprint that survives codecs, trimming and a change of volume.

Each peak of loudness in the speech is a landmark. The spectrogram around it is projected on directions in
which recordings differ most and copies least (oriented PCA), and the signs are its 64-bit code.
"""

from collections.abc import Mapping
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from speakscore.records import Fingerprint, Landmarks

CODE_BITS = 64
_KEY_BITS = 36  # the first of a code, which change least in a copy
# A key is looked up with each combination of its least certain bits. A long recording has keys to spare.
_FLIPPED_BITS, _FLIPPED_BITS_IF_LONG = 4, 2
_FEWEST_KEYS, _LANDMARKS_PER_KEY = 12, 4
_BANDS = slice(7, 45)  # those that a telephone keeps
_PRE_EMPHASIS = np.linspace(1, 4, _BANDS.stop - _BANDS.start, dtype=np.float32) ** 2
_SMOOTHING = np.hanning(9)[1:-1].astype(np.float32)
_FLOOR = 3e-3  # of the speech's mean power; codecs and noise change what is quieter
_PEAK_RADIUS = 6
_PATCH_OFFSETS = np.arange(-40, 41, 4)


def compressed_bands(mel: np.ndarray, speech_mask: np.ndarray) -> np.ndarray:
    """Return the fourth root of the smoothed band powers, with the silence of a patch's reach at each end."""
    margin = _PATCH_OFFSETS[-1] + len(_SMOOTHING) // 2
    power = mel[:, _BANDS] * _PRE_EMPHASIS
    level = power[: 2 * len(speech_mask)][np.repeat(speech_mask, 2)].mean() + 1e-20
    padded = np.zeros((len(power) + 2 * margin, power.shape[1]), np.float32)
    padded[margin:-margin] = power / level
    smoothed = np.einsum("fbt,t->fb", sliding_window_view(padded, len(_SMOOTHING), axis=0), _SMOOTHING)
    return np.sqrt(np.sqrt(smoothed / _SMOOTHING.sum() + _FLOOR))


def find_landmarks(bands: np.ndarray, speech_mask: np.ndarray) -> np.ndarray:
    """Return the spectrogram's rows at which the speech is loudest locally."""
    reach, in_speech = _PATCH_OFFSETS[-1], np.flatnonzero(np.repeat(speech_mask, 2))
    loudness = np.convolve(np.einsum("fb,fb->f", bands, bands), np.hanning(11), "same")
    nearby = sliding_window_view(loudness, 2 * _PEAK_RADIUS + 1)[in_speech + reach - _PEAK_RADIUS]
    here = nearby[:, _PEAK_RADIUS]
    return in_speech[(nearby.argmax(axis=1) == _PEAK_RADIUS) & (here > 0.35 * here.mean())]


def patches(bands: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the 0.8 s around each row as a unit vector, without the bands' means."""
    around = bands[rows[:, None] + _PATCH_OFFSETS - _PATCH_OFFSETS[0]]
    flat = (around - around.mean(axis=1, keepdims=True)).reshape(len(rows), -1)
    return flat / (np.linalg.norm(flat, axis=1, keepdims=True) + 1e-9)


def _packed(bits: np.ndarray) -> np.ndarray:
    return bits @ (np.uint64(1) << np.arange(bits.shape[-1], dtype=np.uint64))


def fingerprint(
    mel: np.ndarray, speech_mask: np.ndarray, weights: Mapping[str, np.ndarray]
) -> Fingerprint | None:
    bands = compressed_bands(mel, speech_mask)
    if not len(rows := find_landmarks(bands, speech_mask)):
        return None
    values = patches(bands, rows) @ weights["weight"] + weights["bias"]
    keys, margins = _packed(values[:, :_KEY_BITS] > 0), np.abs(values[:, :_KEY_BITS])
    flipped = _FLIPPED_BITS if len(rows) <= 2 * _FEWEST_KEYS else _FLIPPED_BITS_IF_LONG
    least_certain = np.uint64(1) << np.argsort(margins, axis=1)[:, :flipped].astype(np.uint64)
    probes = keys[:, None] ^ (least_certain @ np.array(list(product([False, True], repeat=flipped))).T)
    # Of each few landmarks in a row, the one whose key is likeliest to survive is indexed.
    certainty = np.minimum(margins, 0.3).sum(axis=1)
    count = min(len(rows), max(_FEWEST_KEYS, len(rows) // _LANDMARKS_PER_KEY))
    indexed = [group[certainty[group].argmax()] for group in np.array_split(np.arange(len(rows)), count)]
    return Fingerprint(Landmarks(rows.astype(np.uint16), _packed(values > 0)), keys[indexed], probes.ravel())
