"""Models by their name on the Hugging Face hub, or from a folder."""

from collections.abc import Sequence
from pathlib import Path

from speakscore.errors import SpeakscoreError


class ModelFetchError(SpeakscoreError):
    pass


def fetch(model: str, files: Sequence[str]) -> Path:
    """The folder that holds these files of the model. What is in the cache needs no network."""
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        for name in files:
            cached = try_to_load_from_cache(model, name)
            path = cached if isinstance(cached, str) else hf_hub_download(model, name)
    except Exception as error:  # the client's failures share no narrower base
        raise ModelFetchError(
            f"The model {model!r} is no folder and cannot be downloaded: {error}"
        ) from error
    return Path(path).parent
