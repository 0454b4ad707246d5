"""The one result shape of the API, the callbacks and `--json`."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from speakscore.assessment import Assessment, Reason, Score
from speakscore.items.outcome import ItemOutcome


class Settlement(BaseModel):
    """What a final rating replaced."""

    raters: dict[str, str] = Field(description="For each settled trait, whose rating stands in `scores`.")
    machine_scores: dict[str, Score] | None = None
    machine_reason: Reason | None = None


class Result(Assessment):
    id: str
    revision: int = 1
    item_id: str | None = None
    speaker: str | None = None
    group: str | None = None
    item: ItemOutcome | None = None
    settled: Settlement | None = None
    rescoring: bool = Field(default=False, description="A later revision is on its way.")
    created_at: datetime
    updated_at: datetime
    metadata: dict[str, Any] = Field(default_factory=dict)
