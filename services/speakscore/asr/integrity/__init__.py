"""What the integrity checks need from a recording: its fingerprint, and any change of speaker."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file


def weights_file(name: str) -> Path:
    return Path(__file__).parent / "weights" / f"{name}.safetensors"


@cache
def shipped_weights(name: str) -> dict[str, np.ndarray]:
    return {key: array.astype(np.float32) for key, array in load_file(weights_file(name)).items()}
