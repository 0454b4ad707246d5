"""Keeps models that were converted to ONNX, so that each is converted once."""

import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from speakscore.settings.speech import SpeechSettings


def converted_once(model: str, identity: object, convert: Callable[[Path], None]) -> Path:
    """The folder that `convert` has filled. `identity` holds all that decides its contents."""
    digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:10]
    folder = SpeechSettings().model_dir / f"{Path(model).name}-{digest}"
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"), TemporaryDirectory(dir=folder.parent) as scratch:
        if not folder.is_dir():
            print(f"Converting {model} (once)...", file=sys.stderr)
            draft = Path(scratch) / "model"
            draft.mkdir()
            convert(draft)
            draft.rename(folder)
    return folder
