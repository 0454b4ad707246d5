"""The sixteen frame-level contours behind Ono's acoustic features, and their deltas."""

import librosa
import numpy as np
from scipy.ndimage import correlate1d, uniform_filter1d

from speakscore.audio.pitch import FRAME_S, Pitch
from speakscore.records import SAMPLE_RATE_HZ

_FRAME_SAMPLES = 400
_HOP_SAMPLES = round(FRAME_S * SAMPLE_RATE_HZ)
_LIFTER = 1 + 11 * np.sin(np.pi * np.arange(1, 13) / 22)  # HTK's; librosa's own counts from the 0th


def _framed(values: np.ndarray) -> np.ndarray:
    padded = np.pad(values, _FRAME_SAMPLES // 2)
    return librosa.util.frame(padded, frame_length=_FRAME_SAMPLES, hop_length=_HOP_SAMPLES)


def contours(samples: np.ndarray, pitch: Pitch) -> np.ndarray:
    """Compute the contours, indexed by contour, plain or delta, and frame.

    The contours are energy, zero-crossing rate, voicing, F0 and MFCC 1-12. Frames are 25 ms long and 10 ms
    apart. Energy is the RMS after pre-emphasis and a Hamming window, and the MFCCs come from 26 HTK mel bands
    of the same frame. Each contour is smoothed over 3 frames, and a delta is the regression slope over 2
    frames either side.
    """
    emphasised = samples - 0.97 * np.pad(samples[:-1], (1, 0))  # librosa's own imports scikit-learn
    framed = _framed(emphasised)
    window = np.hamming(_FRAME_SAMPLES).astype(np.float32)
    energy = np.sqrt(np.einsum("ij,ij,i->j", framed, framed, window**2) / _FRAME_SAMPLES)
    crossing_rate = _framed(np.diff(samples < 0, prepend=samples[:1] < 0)).mean(axis=0)
    bands = librosa.feature.melspectrogram(
        y=emphasised,
        sr=SAMPLE_RATE_HZ,
        n_fft=512,
        win_length=_FRAME_SAMPLES,
        hop_length=_HOP_SAMPLES,
        window=window,
        n_mels=26,
        htk=True,
        norm=None,
    )
    cepstra = librosa.feature.mfcc(S=np.log(bands + 1e-10), n_mfcc=13)[1:] * _LIFTER[:, None]
    smooth = uniform_filter1d(
        np.vstack([energy, crossing_rate, pitch.voicing, pitch.hz, cepstra]), 3, mode="nearest"
    )
    return np.stack([smooth, correlate1d(smooth, np.arange(-2, 3) / 10, mode="nearest")], axis=1)
