"""Mel filterbanks, and the spectrogram that the integrity checks share."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from speakscore.records import SAMPLE_RATE_HZ

BAND_COUNT = 64
HOP_SAMPLES = 160
_FFT_SAMPLES = 512
_TAPER = np.hanning(_FFT_SAMPLES + 1)[:-1].astype(np.float32)
_BLOCK_FRAMES = 128  # small enough to stay in the processor's cache


@cache
def mel_filters(band_count: int, fft_samples: int) -> np.ndarray:
    """Return Slaney's mel filterbank, as bands by FFT bins. librosa has it too, but is slow to import."""
    # The scale is linear up to 1 kHz, which is 15 mels, and then takes 27 mels for each factor of 6.4.
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE_HZ / 2 / 1000) / log_step, band_count + 2)
    edges_hz = np.where(mels < 15, mels * (200 / 3), 1000 * np.exp(log_step * (mels - 15)))[:, None]
    low, centre, high = edges_hz[:-2], edges_hz[1:-1], edges_hz[2:]
    bins_hz = np.fft.rfftfreq(fft_samples, 1 / SAMPLE_RATE_HZ)
    triangles = np.minimum((bins_hz - low) / (centre - low), (high - bins_hz) / (high - centre))
    return (np.where(triangles > 0, triangles, 0) * (2 / (high - low))).astype(np.float32)


def mel_spectrogram(samples: np.ndarray) -> np.ndarray:
    """Return the power in each mel band, with a row for every 10 ms."""
    padded = np.pad(samples.astype(np.float32, copy=False), (_FFT_SAMPLES - HOP_SAMPLES) // 2)
    frames = sliding_window_view(padded, _FFT_SAMPLES)[::HOP_SAMPLES]
    filters, blocks = mel_filters(BAND_COUNT, _FFT_SAMPLES).T, []
    for start in range(0, len(frames), _BLOCK_FRAMES):
        # Without `norm`, NumPy works in double precision.
        spectrum = np.fft.rfft(frames[start : start + _BLOCK_FRAMES] * _TAPER, norm="ortho")
        blocks.append((spectrum.real**2 + spectrum.imag**2) @ filters)
    return np.concatenate(blocks)
