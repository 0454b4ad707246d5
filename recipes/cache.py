"""Keeps the results of slow steps between runs, in a folder for each state of the ASR and feature code.

`make models` writes new weights as it goes, so they are not in the key. Empty the folder before a rerun.
"""

from collections.abc import Callable
from typing import TypeVar

from speakscore.modelling.fingerprints import FEATURE_PACKAGES, digest_of_packages
from speakscore.records import pack, unpack
from speakscore.settings.speech import SpeechSettings

Record = TypeVar("Record")
FOLDER = SpeechSettings().model_dir / "training" / digest_of_packages(FEATURE_PACKAGES, "*.py")


def cached(key: str, kind: type[Record], make: Callable[[], Record]) -> Record:
    path = FOLDER / key
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(path.name + ".draft")
        draft.write_bytes(pack(make()))
        draft.rename(path)
    return unpack(kind, path.read_bytes())
