"""Fetches a model by its name on the Hugging Face hub, or finds it in a folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from speakscore.errors import SpeakscoreError

# A later upload under the same name must not move anyone's scores.
_REVISIONS = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


class ModelFetchError(SpeakscoreError):
    pass


def fetch(model: str, files: Sequence[str]) -> Path:
    """The folder that holds these files of the model. What is in the cache needs no network."""
    if Path(model).is_dir():
        return Path(model)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision = _REVISIONS.get(model)
    try:
        for name in files:
            cached = try_to_load_from_cache(model, name, revision=revision)
            path = cached if isinstance(cached, str) else hf_hub_download(model, name, revision=revision)
    except Exception as error:  # the client's failures share no narrower base
        raise ModelFetchError(
            f"The model {model!r} is no folder and cannot be downloaded: {error}\n"
            "Without a network, run `speakscore prepare` on a machine that has one, and copy its HF_HOME."
        ) from error
    return Path(path).parent
