"""Who and what a model was trained on, as digests, so that an evaluation can notice an overlap."""

import hashlib
from collections.abc import Iterable


def _fingerprints(names: Iterable[str | None]) -> set[str]:
    return {hashlib.sha256(name.encode()).hexdigest()[:12] for name in names if name}


def trained_on(speakers: Iterable[str | None], recordings: Iterable[str]) -> dict[str, list[str]]:
    """Return digests of the speakers and recordings. `recordings` are the audio's SHA-256, in hex."""
    return {"speakers": sorted(_fingerprints(speakers)), "recordings": sorted(_fingerprints(recordings))}
