"""A small network that predicts English phones from the states of Whisper's encoder."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from safetensors.numpy import load_file

from speakscore.asr.acoustic.files import phone_model_file
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.languages.en import PHONES

LAYERS = (4, 5)
CLASSES = (*PHONES, "silence")


@dataclass(frozen=True)
class PhoneModel:
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def log_probabilities(self, window: EncodedWindow) -> np.ndarray:
        """The log posterior of each of `CLASSES`, with a row for each frame."""
        logits = np.maximum(window.layers(LAYERS) @ self.hidden + self.hidden_bias, 0) @ self.output
        logits += self.output_bias
        logits -= logits.max(axis=1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))


@cache
def shipped_phone_model(feature_version: int) -> PhoneModel:
    arrays = load_file(phone_model_file(feature_version))
    return PhoneModel(**{name: array.astype(np.float32) for name, array in arrays.items()})
