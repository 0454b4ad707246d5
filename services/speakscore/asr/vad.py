"""Voice activity detection (VAD): finds the speech, and cuts it at pauses into windows for a recogniser.

`find_speech` looks at the whole recording, as feature version 1 does. `causal_vad` has that of version 2.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from speakscore.asr import silero
from speakscore.records import FRAME_S, Interval

FRAME_SAMPLES = 320
MAX_WINDOW_FRAMES = 1100

ONSET_THRESHOLD = 0.4  # a run of speech must reach this probability
OFFSET_THRESHOLD = 0.15  # and lasts while the probability stays above this
MIN_RUN_FRAMES = 4
SPEECH_PAD_FRAMES = 12  # kept around speech, since the VAD is late at onsets and misses soft endings
_SPEECH_RMS = 0.07
_MAX_GAIN = 1000.0


@dataclass(frozen=True)
class Speech:
    """A recording with the VAD's decisions, and the windows that a recogniser is given."""

    samples: np.ndarray  # the whole recording; `find_speech` gives it levelled
    mask: np.ndarray  # true for each frame in which the VAD found speech
    windows: tuple[np.ndarray, ...]  # the frame indices of each window; long silences are left out

    @property
    def intervals(self) -> tuple[Interval, ...]:
        return tuple(Interval(start * FRAME_S, end * FRAME_S) for start, end in runs(self.mask).tolist())

    def levelled(self) -> np.ndarray:
        """The whole recording, with its speech brought to a fixed level."""
        return self.samples

    def window_samples(self, window: np.ndarray) -> np.ndarray:
        return framed(self.samples)[window].ravel()

    def with_mask(self, mask: np.ndarray) -> "Speech":
        """The same recording, levelled and cut as if the VAD had found this speech."""
        return _windowed(self.samples, mask, frame_power(self.samples))

    def halves(self, window: np.ndarray) -> list[np.ndarray]:
        """Cut a window in two at the quietest point of its middle third."""
        third = len(window) // 3
        smoothed_power = np.convolve(frame_power(self.window_samples(window)), np.ones(15), "same")
        return np.split(window, [third + int(np.argmin(smoothed_power[third:-third]))])


def framed(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)


def frame_power(samples: np.ndarray) -> np.ndarray:
    return framed(samples).var(axis=1)


def runs(mask: np.ndarray) -> np.ndarray:
    """The start and end index of each run of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def at_speech_level(samples: np.ndarray, power: float) -> np.ndarray:
    return samples * np.float32(_SPEECH_RMS / max(power**0.5, _SPEECH_RMS / _MAX_GAIN))


def by_frame(chunk_values: np.ndarray, frame_count: int) -> np.ndarray:
    """For each frame, the value of the Silero chunk that holds its centre."""
    return chunk_values[((np.arange(frame_count) + 0.5) * FRAME_SAMPLES / silero.CHUNK_SAMPLES).astype(int)]


def padded_frames(mask: np.ndarray) -> np.ndarray:
    """The indices of the frames that a recogniser is given: the speech, and a margin around it."""
    padded_mask = np.zeros_like(mask)
    for start, end in runs(mask):
        padded_mask[max(0, start - SPEECH_PAD_FRAMES) : end + SPEECH_PAD_FRAMES] = True
    return np.flatnonzero(padded_mask)


def _speech_mask(samples: np.ndarray, frame_count: int) -> np.ndarray:
    probability = by_frame(silero.speech_probabilities(samples), frame_count)
    mask = np.zeros(frame_count, bool)
    for start, end in runs(probability > OFFSET_THRESHOLD):
        mask[start:end] = end - start >= MIN_RUN_FRAMES and probability[start:end].max() > ONSET_THRESHOLD
    return mask


def _cut_into_windows(frames: np.ndarray, quietness: np.ndarray) -> list[np.ndarray]:
    """Cut the frames at pauses into windows of similar length, since a batch is as slow as its longest."""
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
    # The loudest half second stands for the speech until the VAD has said where that is.
    mask = _speech_mask(at_speech_level(samples, float(np.median(np.sort(power)[-25:])) / 4), len(power))
    return _windowed(samples, mask, power) if mask.any() else Speech(samples, mask, ())


def _windowed(samples: np.ndarray, mask: np.ndarray, power: np.ndarray) -> Speech:
    """Bring the speech to the fixed level, and cut it into windows. `power` is that of each frame."""
    frames = padded_frames(mask)
    speech_power = float(power[mask].mean())
    nearby = np.convolve(power[frames] / (speech_power + 1e-12), np.ones(7) / 7)[3 : 3 + len(frames)]
    quietness = np.minimum(-10 * np.log10(nearby + 1e-9), 30) + 10 * ~mask[frames]
    quietness += 40 * np.minimum((np.diff(frames, prepend=frames[0]) - 1) * FRAME_S, 1.0) ** 2
    return Speech(at_speech_level(samples, speech_power), mask, tuple(_cut_into_windows(frames, quietness)))
