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

    def fingerprint(self) -> str:
        """Hash the content, to recognise a retry.

        Empty fields are omitted, so later releases can add some.
        """
        content = {part.name: getattr(self, part.name) for part in fields(self)} | asdict(self.task)
        content |= {"audio": hashlib.sha256(self.audio).hexdigest(), "task": None}
        non_empty = {name: value for name, value in content.items() if value}
        return hashlib.sha256(json.dumps(non_empty, sort_keys=True).encode()).hexdigest()
