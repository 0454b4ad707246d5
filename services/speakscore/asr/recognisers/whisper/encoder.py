"""Runs Whisper's encoder on samples, and returns the states of every layer."""

from functools import partial
from pathlib import Path

import numpy as np

from speakscore.asr.spectrogram import mel_filters
from speakscore.asr.vad import FRAME_SAMPLES
from speakscore.inference.loading import loaded_once
from speakscore.inference.onnx_session import Session
from speakscore.settings.speech import SpeechSettings

_FFT, _HOP = 400, 160
TAIL_FRAMES = 15
ALL_FRAMES = 1500
# Two threads gain little on fewer, and on very few they round the convolutions otherwise than one does.
_MIN_THREADED_FRAMES = 300


class Encoder:
    _mel_type: type[np.floating] = np.float32

    def __init__(self, folder: Path, band_count: int, settings: SpeechSettings) -> None:
        # It loads on first use, since English of feature version 2 has an encoder of its own.
        self.load = loaded_once(partial(Session, folder / "encoder.onnx", settings.device, large=True))
        self._filters = mel_filters(band_count, _FFT).astype(self._mel_type)
        self._taper = np.hanning(_FFT + 1)[:-1].astype(np.float32)

    def __call__(
        self, samples: np.ndarray, tail_frames: int = TAIL_FRAMES, one_thread: bool = False
    ) -> list[np.ndarray]:
        """Encode the samples and a silent tail.

        Each layer's states are frames by width, the tail included.
        """
        padded = np.pad(samples, (_FFT // 2, _FFT // 2 - 1 + tail_frames * FRAME_SAMPLES))
        spectrum = np.fft.rfft(np.lib.stride_tricks.sliding_window_view(padded, _FFT)[::_HOP] * self._taper)
        mel = np.log10(np.maximum(self._filters @ (spectrum.real**2 + spectrum.imag**2).T, 1e-10))
        mel = (np.maximum(mel, mel.max() - 8) + 4) / 4
        one_thread |= len(padded) < _MIN_THREADED_FRAMES * FRAME_SAMPLES
        return [layer[0] for layer in self.load().run({"mel": mel[None].astype(np.float32)}, one_thread)]


class PortableEncoder(Encoder):
    """Its spectrogram is the same on every processor, whose logarithms of single floats can differ."""

    _mel_type = np.float64
