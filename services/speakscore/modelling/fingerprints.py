"""Digests of the code and weights that produce a stage's output, for the keys of a cache."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path

ASR_PACKAGES = ("asr", "audio", "inference", "languages")
FEATURE_PACKAGES = (*ASR_PACKAGES, "features")


def digest_of_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def digest_of_packages(names: tuple[str, ...], pattern: str = "*.*") -> str:
    """A digest of the files of these packages of speakscore, which changes with their code or weights."""
    folders = (Path(import_module(f"speakscore.{name}").__path__[0]) for name in names)
    paths = (path for folder in folders for path in folder.rglob(pattern))
    return digest_of_files(path for path in paths if path.is_file() and "__pycache__" not in path.parts)
