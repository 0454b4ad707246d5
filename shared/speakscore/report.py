"""The one shape of a test's invitation and report, in the API, the callbacks and the client."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from speakscore.result import Cefr, Kind, Score

Status = Literal["ready", "answering", "scoring", "finished", "expired"]
State = Literal["scored", "no_attempt", "technical", "no_model"]


class Invitation(BaseModel):
    id: str
    link: str = Field(description="For the candidate. It cannot be shown again, only replaced.")
    expires_at: datetime


class Estimate(BaseModel):
    value: float
    low: float | None = Field(None, description="With `high`, a 90% interval. Null in a report of 0.2.0.")
    high: float | None = None


class AbilityEstimate(Estimate):
    """In standard deviations of the group that the items were calibrated on."""

    standard_error: float
    calibrated: bool = Field(description="False where any item's parameters are a guess.")


class Total(Estimate):
    """The weighted mean of the items' credit, from 0 to 100. The interval is for the raters' total."""

    scored_share: float = Field(description="The share of the form's weight that it rests on.")


class Construct(BaseModel):
    name: str = Field(description="What a model rates, such as `delivery`, or the trait that items count.")
    share: float
    meaning: str


class TraitScore(Score):
    answers: int = Field(description="How many answers have the trait.")


class Level(Cefr):
    """The indicative CEFR level of the open answers together."""

    answers: int = Field(description="How many it rests on. One that does not do its task is left out.")


class Decision(BaseModel):
    pass_mark: float | None
    passed: bool | None = Field(description="Null if the form has no pass mark.")
    band: str | None = Field(description="Null below the lowest band, or if the form has none.")
    borderline: bool = Field(description="The interval crosses the pass mark or the start of a band.")
    nearest_cut: float | None = Field(description="That cut score, or the nearest of several.")


class ProvisionalReason(BaseModel):
    code: Literal["flagged", "borderline", "technical", "left_out"]
    detail: str
    turns: list[int] = Field(description="Those whose answers wait for review, or were spoiled by faults.")


class ReportedTurn(BaseModel):
    turn: int
    item_id: str | None = Field(description="For an answer to no item of the bank, its label or null.")
    item_version: int | None
    kind: Kind
    response_id: str | None
    state: State | Literal["unanswered", "scoring"]
    reason: str | None = Field(None, description="The code of the answer's `reason`, or `failed`.")
    category: int | None = None
    categories: int | None
    credit: float | None = None
    weight: float | None = None
    needs_review: bool = False
    flags: list[str] = []
    showings: int = Field(description="Above 1 where the question was fetched again, as after a reload.")


class Summary(BaseModel):
    """The outcome, which the candidate may see."""

    ability: AbilityEstimate | None = None
    total: Total | None = None
    rates: list[Construct] = Field(default=[], description="What the total or the ability rates.")
    traits: dict[str, TraitScore] = Field(default={}, description="Weighted means over the answers.")
    cefr: Level | None = None
    decision: Decision | None = Field(default=None, description="If the form has a pass mark or bands.")
    provisional: bool = Field(default=False, description="It waits for a person, and may change.")
    notes: list[str] = Field(default=[], description="What limits the outcome, in words.")


class Report(Summary):
    type: Literal["test.report"] = "test.report"
    id: str
    revision: int = Field(
        description="Of the final report: 0 before the test ends, and one more for each change."
    )
    status: Status
    stop_reason: str | None = Field(
        description="`precision`, `length`, `technical`, `no_items` or `expired`."
    )
    form: str | None = Field(description="Null for answers that were collected without a form.")
    form_version: int | None
    mode: Literal["adaptive", "fixed"]
    speaker: str | None
    group: str | None
    needs_review: bool
    provisional_reasons: list[ProvisionalReason] = []
    turns: list[ReportedTurn]
    created_at: datetime
    expires_at: datetime
    metadata: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        """Return a field as JSON, for programs that read a callback's report as a dict."""
        return self.model_dump(mode="json")[name]

    def get(self, name: str, default: Any = None) -> Any:
        return self.model_dump(mode="json").get(name, default)
