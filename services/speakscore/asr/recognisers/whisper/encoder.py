"""Samples to the states of every layer of Whisper's encoder."""

from pathlib import Path

import numpy as np

from speakscore.asr.vad import FRAME_SAMPLES
from speakscore.inference.onnx_session import Session
from speakscore.records import SAMPLE_RATE_HZ
from speakscore.settings.speech import SpeechSettings

_FFT, _HOP = 400, 160
_TAIL_FRAMES = 15
ALL_FRAMES = 1500


def mel_filters(band_count: int) -> np.ndarray:
    """Return Slaney's mel filterbank, as bands by FFT bins. librosa has it too, but is slow to import."""
    # The scale is linear up to 1 kHz, which is 15 mels, and then takes 27 mels for each factor of 6.4.
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE_HZ / 2 / 1000) / log_step, band_count + 2)
    edges_hz = np.where(mels < 15, mels * (200 / 3), 1000 * np.exp(log_step * (mels - 15)))[:, None]
    low, centre, high = edges_hz[:-2], edges_hz[1:-1], edges_hz[2:]
    bins_hz = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE_HZ)
    triangles = np.minimum((bins_hz - low) / (centre - low), (high - bins_hz) / (high - centre))
    return (np.where(triangles > 0, triangles, 0) * (2 / (high - low))).astype(np.float32)


class Encoder:
    def __init__(self, folder: Path, band_count: int, settings: SpeechSettings) -> None:
        self._session = Session(folder / "encoder.onnx", settings.threads, settings.device)
        self._filters = mel_filters(band_count)
        self._taper = np.hanning(_FFT + 1)[:-1].astype(np.float32)

    def __call__(self, samples: np.ndarray, tail_frames: int = _TAIL_FRAMES) -> list[np.ndarray]:
        """Each layer as frames by width. The frames of the silent tail are included."""
        padded = np.pad(samples, (_FFT // 2, _FFT // 2 - 1 + tail_frames * FRAME_SAMPLES))
        spectrum = np.fft.rfft(np.lib.stride_tricks.sliding_window_view(padded, _FFT)[::_HOP] * self._taper)
        mel = np.log10(np.maximum(self._filters @ (spectrum.real**2 + spectrum.imag**2).T, 1e-10))
        mel = (np.maximum(mel, mel.max() - 8) + 4) / 4
        return [layer[0] for layer in self._session.run({"mel": mel[None]})]
