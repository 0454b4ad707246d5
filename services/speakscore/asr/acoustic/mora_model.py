"""A small CTC network that predicts the phones of Japanese morae from the states of Whisper's encoder."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from safetensors.numpy import load_file

from speakscore.asr.acoustic.files import mora_model_file

LAYERS = (9, 11)
MIN_FRAMES = 200  # the encoder mishears a lone word unless it is padded to about this length
KERNEL = 5  # frames
DILATIONS = (1, 2)  # of each residual convolution
_TEMPERATURE = 1.6  # the network is overconfident on new speakers


@dataclass(frozen=True)
class MoraModel:
    input: np.ndarray
    input_bias: np.ndarray
    convolutions: np.ndarray  # block by tap by input by output
    convolution_biases: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def log_probabilities(self, states: np.ndarray) -> np.ndarray:
        """The log posterior of each of `kana.PHONES` and then of the blank, with a row for each frame."""
        hidden = states @ self.input + self.input_bias
        for taps, bias, dilation in zip(self.convolutions, self.convolution_biases, DILATIONS, strict=True):
            padded = np.pad(np.maximum(hidden, 0), ((KERNEL // 2 * dilation,) * 2, (0, 0)))
            hidden += bias + sum(padded[n * dilation :][: len(hidden)] @ tap for n, tap in enumerate(taps))
        logits = (np.maximum(hidden, 0) @ self.output + self.output_bias) / _TEMPERATURE
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


@cache
def shipped_mora_model() -> MoraModel:
    return MoraModel(
        **{name: array.astype(np.float32) for name, array in load_file(mora_model_file()).items()}
    )
