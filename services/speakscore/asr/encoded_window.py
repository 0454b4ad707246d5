"""One window of speech with the states of Whisper's encoder and the decoder's n-best list."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Hypothesis:
    """One candidate transcript of a window, as token ids."""

    ids: tuple[int, ...] = ()
    log_probabilities: tuple[float, ...] = ()
    total: float = 0.0  # log probability, including the end token's once the hypothesis has ended

    @property
    def mean(self) -> float:
        """The log probability per token, counting the end token."""
        return self.total / (len(self.ids) + 1)


def _widened(halves: np.ndarray) -> np.ndarray:
    """Finite float16 values as float32. Moving the bits is exact, and several times faster than `astype`."""
    bits = np.left_shift(halves.view(np.int16), 13, dtype=np.int32)
    bits &= np.int32(-0x70000001)  # the sign has spread into the exponent's three new bits
    floats = bits.view(np.float32)
    floats *= np.float32(2.0 ** (127 - 15))  # the difference of the exponents' biases
    return floats


@dataclass(frozen=True)
class EncodedWindow:
    """One window of speech with its encoder states and its n-best list."""

    frames: np.ndarray  # the index of each frame in the recording
    inner: np.ndarray  # layer by frame by width: all but the last layer, each frame standardised
    last: np.ndarray  # frame by width, with a short silent tail after the frames
    hypotheses: tuple[Hypothesis, ...]  # the n-best list, best first
    languages: dict[str, float]  # the probability of each language

    def layers(self, numbers: Sequence[int], frames: slice = slice(None)) -> np.ndarray:
        """The states of these layers, concatenated, with a row for each frame. The first layer is 0."""
        all_layers = [*self.inner, self.last[: len(self.frames)]]
        return _widened(np.concatenate([all_layers[number][frames] for number in numbers], axis=1))
