"""An answer as it is submitted."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

from speakscore.records import Task


@dataclass(frozen=True)
class Submission:
    tenant: str
    audio: bytes = field(repr=False)
    task: Task = field(default_factory=Task)
    item_id: str | None = None
    speaker: str | None = None
    group: str | None = None
    model: str | None = None
    priority: Literal["live", "bulk"] = "live"
    callback_url: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    idempotency_key: str | None = None
    context: dict[str, Any] = field(default_factory=dict)  # the service's own notes; never shown

    def request(self) -> dict[str, Any]:
        """Return all but the audio. Empty fields are omitted, so later releases can add some."""
        content = {part.name: getattr(self, part.name) for part in fields(self)} | asdict(self.task)
        return {name: value for name, value in content.items() if value and name not in ("audio", "task")}

    def fingerprint(self) -> str:
        return fingerprint_of(self.request(), self.audio)


def fingerprint_of(request: dict[str, Any], audio: bytes) -> str:
    """Hash a submission's content, to recognise a retry."""
    content = request | {"audio": hashlib.sha256(audio).hexdigest()}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
