"""The sentence encoder of each language, and what `recipes.content` has learnt on top of it."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from speakscore.features.text_encoder import MULTILINGUAL_MODEL, sentence_encoder

# Other languages share the multilingual encoder. Twelve layers match English answers to their questions with
# about 30% fewer errors than the six of `text_encoder`.
ENCODERS = {"en": "sentence-transformers/all-MiniLM-L12-v2"}
FOLDER = Path(__file__).with_name("nict_jle")

Weights = dict[str, np.ndarray]


def encoder_name(language_code: str) -> str:
    return ENCODERS.get(language_code, MULTILINGUAL_MODEL)


def encode(text: str, language_code: str) -> np.ndarray:
    return sentence_encoder(encoder_name(language_code)).encode(text)


def weights_path(language_code: str) -> Path:
    return FOLDER / f"{language_code if language_code in ENCODERS else 'multilingual'}.safetensors"


@cache
def weights(language_code: str) -> Weights:
    return {name: array.astype(np.float32) for name, array in load_file(weights_path(language_code)).items()}


def linear(inputs: np.ndarray, layer: np.ndarray) -> np.ndarray:
    """Apply a layer whose last row is its bias."""
    return inputs @ layer[:-1] + layer[-1]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def sigmoid(log_odds: np.ndarray) -> float:
    return float(0.5 + 0.5 * np.tanh(log_odds / 2))
