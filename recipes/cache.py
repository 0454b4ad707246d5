"""Keeps the results of slow steps between runs. Empty the folder after changing a step."""

from collections.abc import Callable
from typing import TypeVar

from speakscore.records import pack, unpack
from speakscore.settings.speech import SpeechSettings

Record = TypeVar("Record")
FOLDER = SpeechSettings().model_dir / "training"


def cached(key: str, kind: type[Record], make: Callable[[], Record]) -> Record:
    path = FOLDER / key
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(path.name + ".draft")
        draft.write_bytes(pack(make()))
        draft.rename(path)
    return unpack(kind, path.read_bytes())
