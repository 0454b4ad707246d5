"""Pitch and voicing from the autocorrelation (Boersma 1993), on NumPy alone since every answer needs it."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from speakscore.records import SAMPLE_RATE_HZ

FRAME_S = 0.01
MIN_HZ, MAX_HZ = 62.5, 500.0

_BAND_HZ = 1100  # the low harmonics are enough
_DECIMATION = 4
_RATE_HZ = SAMPLE_RATE_HZ // _DECIMATION
_WINDOW = np.hanning(194)[1:-1]  # three of the longest periods
_PERIOD_SAMPLES = 260  # the window and the longest lag, so that the correlation does not wrap round
_LAG_RATE_HZ = 2 * _RATE_HZ
_LAGS = np.arange(int(_LAG_RATE_HZ / MAX_HZ) - 1, int(_LAG_RATE_HZ / MIN_HZ) + 2)
_OCTAVE_COST = 0.05  # every multiple of a period correlates as well as the period
_VOICING_THRESHOLD = 0.6
_SILENCE_THRESHOLD = 1e-3  # of the loud frames' power; it keeps mains hum in a pause from being a voice
_BLOCK_FRAMES = 512


@dataclass(frozen=True)
class Pitch:
    """The F0 and the voicing strength of each frame. Frame `n` is centred on `n * FRAME_S`."""

    hz: np.ndarray  # 0 where unvoiced
    voicing: np.ndarray  # 0 to 1


def _decimated(samples: np.ndarray) -> np.ndarray:
    taps = np.sinc(np.arange(-16, 17) * 2 * _BAND_HZ / SAMPLE_RATE_HZ) * np.hamming(33)
    windows = sliding_window_view(np.pad(samples, (16, 17)), 33)[::_DECIMATION]
    return np.einsum("ij,j->i", windows, (taps / taps.sum()).astype(np.float32))


@cache
def _transforms() -> tuple[np.ndarray, np.ndarray]:
    """The matrices from a frame to its spectrum, and from power to the window-corrected autocorrelation.

    So few frequencies and lags are wanted that two matrix products are several times faster than FFTs.
    """
    hz = np.arange(0, _BAND_HZ, _RATE_HZ / _PERIOD_SAMPLES)
    phases = 2 * np.pi * np.outer(np.arange(len(_WINDOW)) / _RATE_HZ, hz)
    spectrum = np.hstack([np.cos(phases), np.sin(phases)]) * _WINDOW[:, None]
    cosines = np.cos(2 * np.pi * np.outer(hz, _LAGS / _LAG_RATE_HZ))
    of_window = np.correlate(_WINDOW, _WINDOW, "full")[len(_WINDOW) - 1 :] / (_WINDOW @ _WINDOW)
    lags = cosines / np.interp(_LAGS * _RATE_HZ / _LAG_RATE_HZ, np.arange(len(_WINDOW)), of_window)
    without_offset = spectrum - spectrum.mean(axis=0)
    return without_offset.astype(np.float32), np.vstack([lags, lags]).astype(np.float32)


def _best_periods(block: np.ndarray) -> np.ndarray:
    """Three rows: each frame's likeliest pitch, the correlation there, and the frame's power."""
    to_spectrum, to_lags = _transforms()
    squares = np.square(np.ascontiguousarray(block) @ to_spectrum)
    power = squares.sum(axis=1)
    correlation = squares @ to_lags / (power[:, None] + 1e-12)
    before, here, after = correlation[:, :-2], correlation[:, 1:-1], correlation[:, 2:]
    peaks = here * ((here > before) & (here >= after))
    cost = _OCTAVE_COST * np.log2(_LAGS[1:-1], dtype=np.float32)
    best = np.arange(len(block)), np.argmax(np.minimum(peaks, 1) - cost, axis=1)
    curvature = np.minimum(before[best] - 2 * here[best] + after[best], -1e-9)
    lag = _LAGS[1:-1][best[1]] + np.clip((before[best] - after[best]) / (2 * curvature), -0.5, 0.5)
    return np.array([np.minimum(_LAG_RATE_HZ / lag, MAX_HZ), np.clip(peaks[best], 0, 1), power])


def track_pitch(samples: np.ndarray) -> Pitch:
    padded = np.pad(_decimated(samples), (len(_WINDOW) // 2, len(_WINDOW) // 2 - 1))
    framed = sliding_window_view(padded, len(_WINDOW))[:: round(FRAME_S * _RATE_HZ)]
    blocks = (framed[start : start + _BLOCK_FRAMES] for start in range(0, len(framed), _BLOCK_FRAMES))
    hz, voicing, power = np.concatenate([_best_periods(block) for block in blocks], axis=1)
    loud = np.median(np.sort(power)[-50:])
    hz[(voicing < _VOICING_THRESHOLD) | (power < _SILENCE_THRESHOLD * loud)] = 0
    # A median of five frames takes out lone octave jumps and blips of voicing.
    return Pitch(np.sort(sliding_window_view(np.pad(hz, 2), 5), axis=1)[:, 2].astype(np.float32), voicing)
