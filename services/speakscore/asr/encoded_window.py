"""One window of speech with the states of Whisper's encoder and the decoder's n-best list."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Hypothesis:
    """One way to write a window."""

    ids: tuple[int, ...] = ()
    log_probabilities: tuple[float, ...] = ()
    total: float = 0.0  # with that of ending here, once it has

    @property
    def mean(self) -> float:
        return self.total / (len(self.ids) + 1)


@dataclass(frozen=True)
class EncodedWindow:
    """One window, encoded and decoded."""

    frames: np.ndarray  # their numbers in the recording
    inner: np.ndarray  # layer by frame by width: all but the last layer, each frame standardised
    last: np.ndarray  # frame by width, with a short silent tail after the frames
    guesses: tuple[Hypothesis, ...]  # the likeliest first
    languages: dict[str, float]  # each one's probability

    def layers(self, numbers: Sequence[int], frames: slice = slice(None)) -> np.ndarray:
        """Frames by the widths of these layers side by side. The first layer is 0."""
        every = [*self.inner, self.last[: len(self.frames)]]
        return np.concatenate([every[number][frames] for number in numbers], axis=1, dtype=np.float32)
