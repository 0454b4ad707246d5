"""Where the acoustic weights of each feature version are."""

from pathlib import Path

WEIGHTS = Path(__file__).parent / "weights"


def phone_model_file(feature_version: int) -> Path:
    return WEIGHTS / f"v{feature_version}" / "phone_model.safetensors"


def frame_scorer_file() -> Path:
    return WEIGHTS / "v1" / "frame_scorer.onnx"


def mora_model_file() -> Path:
    """The weights of the aligner `mora`. Other weights would be another aligner, since recipes name it."""
    return WEIGHTS / "mora_model.safetensors"


def phone_classifier_file(feature_version: int) -> Path:
    return WEIGHTS / f"v{feature_version}" / "phone_classifier.onnx"


def phone_scorer_file(feature_version: int) -> Path:
    return WEIGHTS / f"v{feature_version}" / "phone_scorer.onnx"
