"""The one result shape of the API, the callbacks and `--json`."""

from datetime import datetime
from typing import Any

from speakscore.assessment import Assessment


class Result(Assessment):
    id: str
    revision: int = 1
    item_id: str | None = None
    speaker: str | None = None
    created_at: datetime
    updated_at: datetime
    metadata: dict[str, Any] = {}
