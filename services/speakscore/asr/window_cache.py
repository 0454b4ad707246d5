"""Keeps the work on an answer's windows, from while it is spoken until its whole recording is recognised."""

import hashlib
from typing import Protocol

import numpy as np

from speakscore.records import pack


class WindowCache(Protocol):
    """A store for one answer. Each key is a hash of all that its value depends on, and may be lost."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, data: bytes) -> None: ...


def cache_key(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(pack(part.shape))
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(pack(part))
    return digest.hexdigest()[:32]
