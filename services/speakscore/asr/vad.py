"""Finds the speech in a recording, and cuts it at pauses into windows for a recogniser."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from speakscore.asr import silero
from speakscore.records import FRAME_S, Interval

FRAME_SAMPLES = 320
MAX_WINDOW_FRAMES = 1100

_STARTS_AT, _LASTS_ABOVE = 0.4, 0.15
_MARGIN_FRAMES = 12  # kept around speech, since the detector is late at onsets and misses soft endings
_SPEECH_RMS = 0.07
_MAX_GAIN = 1000.0


@dataclass(frozen=True)
class Speech:
    samples: np.ndarray  # the whole recording, with its speech brought to a fixed level
    voiced: np.ndarray  # a truth value for each frame
    windows: tuple[np.ndarray, ...]  # each the numbers of its frames; long silences are in none

    @property
    def intervals(self) -> tuple[Interval, ...]:
        return tuple(Interval(start * FRAME_S, end * FRAME_S) for start, end in runs(self.voiced).tolist())

    def window_samples(self, window: np.ndarray) -> np.ndarray:
        return framed(self.samples)[window].ravel()

    def halves(self, window: np.ndarray) -> list[np.ndarray]:
        """Cut where its middle third is quietest."""
        third = len(window) // 3
        nearby = np.convolve(frame_power(self.window_samples(window)), np.ones(15), "same")
        return np.split(window, [third + int(np.argmin(nearby[third:-third]))])


def framed(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)


def frame_power(samples: np.ndarray) -> np.ndarray:
    return framed(samples).var(axis=1)


def runs(mask: np.ndarray) -> np.ndarray:
    """Start and end of each run of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _at_level(samples: np.ndarray, power: float) -> np.ndarray:
    return samples * np.float32(_SPEECH_RMS / max(power**0.5, _SPEECH_RMS / _MAX_GAIN))


def _voiced(samples: np.ndarray, frame_count: int) -> np.ndarray:
    centres = ((np.arange(frame_count) + 0.5) * FRAME_SAMPLES / silero.CHUNK_SAMPLES).astype(int)
    probability = silero.speech_probabilities(samples)[centres]
    voiced = np.zeros(frame_count, bool)
    for start, end in runs(probability > _LASTS_ABOVE):
        voiced[start:end] = end - start >= 4 and probability[start:end].max() > _STARTS_AT
    return voiced


def _cut(frames: np.ndarray, quietness: np.ndarray) -> list[np.ndarray]:
    """Windows of like length, since a batch is as slow as its longest, each ending at the best pause near."""
    windows = []
    while len(frames) > MAX_WINDOW_FRAMES:
        count = ceil(len(frames) / (0.92 * MAX_WINDOW_FRAMES))
        ideal = len(frames) / count
        ends = np.arange(int(0.6 * ideal), MAX_WINDOW_FRAMES)
        end = ends[np.argmax(quietness[ends] - 0.1 * np.abs(ends - ideal))]
        windows.append(frames[:end])
        frames, quietness = frames[end:], quietness[end:]
    return [*windows, frames]


def find_speech(samples: np.ndarray) -> Speech:
    power = frame_power(samples)
    if not power.any():
        return Speech(samples, np.zeros(len(power), bool), ())
    samples = samples - samples.mean()
    # The loudest half second stands for the speech until the detector has said where that is.
    voiced = _voiced(_at_level(samples, float(np.median(np.sort(power)[-25:])) / 4), len(power))
    return windowed(samples, voiced, power) if voiced.any() else Speech(samples, voiced, ())


def windowed(samples: np.ndarray, voiced: np.ndarray, power: np.ndarray) -> Speech:
    """Bring the speech to the fixed level, and cut it into windows. `power` is that of each frame."""
    kept = np.zeros_like(voiced)
    for start, end in runs(voiced):
        kept[max(0, start - _MARGIN_FRAMES) : end + _MARGIN_FRAMES] = True
    frames = np.flatnonzero(kept)
    speech_power = float(power[voiced].mean())
    nearby = np.convolve(power[frames] / (speech_power + 1e-12), np.ones(7) / 7)[3 : 3 + len(frames)]
    quietness = np.minimum(-10 * np.log10(nearby + 1e-9), 30) + 10 * ~voiced[frames]
    quietness += 40 * np.minimum((np.diff(frames, prepend=frames[0]) - 1) * FRAME_S, 1.0) ** 2
    return Speech(_at_level(samples, speech_power), voiced, tuple(_cut(frames, quietness)))
