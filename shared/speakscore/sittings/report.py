"""A test's outcome: an ability for an adaptive test, a weighted total for a fixed form."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from speakscore.items.form import FixedForm
from speakscore.result import Kind
from speakscore.sittings.progress import Progress, State

Status = Literal["ready", "answering", "scoring", "finished", "expired"]


class AbilityEstimate(BaseModel):
    value: float = Field(description="In standard deviations of the group that the items were calibrated on.")
    standard_error: float
    calibrated: bool = Field(description="False where any item's parameters are a guess.")


class Total(BaseModel):
    value: float = Field(description="The weighted mean of the items' credit, from 0 to 100.")
    scored_share: float = Field(description="The share of the form's weight that it rests on.")


class ReportedTurn(BaseModel):
    turn: int
    item_id: str
    item_version: int
    kind: Kind
    response_id: str | None
    state: State | Literal["unanswered", "scoring"]
    reason: str | None = Field(None, description="The code of the answer's `reason`, or `failed`.")
    category: int | None = None
    categories: int
    credit: float | None = None
    weight: float | None = None
    needs_review: bool = False
    showings: int = Field(description="Above 1 where the question was fetched again, as after a reload.")


class Summary(BaseModel):
    ability: AbilityEstimate | None = None
    total: Total | None = None
    notes: list[str] = Field(default=[], description="What unscorable answers did to the outcome, in words.")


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
    form: str
    form_version: int
    mode: Literal["adaptive", "fixed"]
    speaker: str | None
    group: str | None
    needs_review: bool
    turns: list[ReportedTurn]
    created_at: datetime
    expires_at: datetime
    metadata: dict[str, Any]


def reported_turns(progress: Progress) -> list[ReportedTurn]:
    form, latest = progress.form, progress.latest
    weights = (
        {form_item.id: form_item.weight for form_item in form.items} if isinstance(form, FixedForm) else {}
    )
    return [
        ReportedTurn(
            turn=turn.number,
            item_id=turn.item.id,
            item_version=turn.item.version,
            kind=turn.item.kind,
            response_id=turn.response_id,
            categories=turn.item.categories,
            weight=weights.get(turn.item.id) if latest[turn.item.id] is turn else None,
            showings=turn.showings,
            **turn.verdict.model_dump()
            if turn.verdict
            else {"state": "scoring" if turn.response_id else "unanswered"},
        )
        for turn in progress.turns
    ]


def _answers(count: int) -> str:
    return "1 answer" if count == 1 else f"{count} answers"


def summarise(progress: Progress, stop_reason: str | None) -> Summary:
    form, summary = progress.form, Summary()
    states = [turn.verdict.state for turn in progress.latest.values() if turn.verdict]
    if missed := states.count("no_attempt"):
        summary.notes.append(f"{_answers(missed)} did not attempt the task, and got the lowest mark.")
    if (
        lost := states.count("technical")
        + states.count("no_model")
        - bool(progress.retry and not stop_reason)
    ):
        summary.notes.append(
            f"{_answers(lost)} could not be scored for technical reasons, and did not count."
        )
    if stop_reason in ("expired", "technical", "no_items"):
        summary.notes.append(f"The test ended early, after {progress.done} of {form.max_items} questions.")

    if not isinstance(form, FixedForm):
        if counted := progress.counted:
            ability = progress.ability
            summary.ability = AbilityEstimate(
                value=round(ability.value, 3),
                standard_error=round(ability.standard_error, 3),
                calibrated=all(item.calibrated for item, _ in counted),
            )
    elif stop_reason == "length":
        _add_total(summary, form, progress)
    elif stop_reason:
        summary.notes.append("There is no total, because not every question was answered.")
    return summary


def _add_total(summary: Summary, form: FixedForm, progress: Progress) -> None:
    verdicts = {item_id: turn.verdict for item_id, turn in progress.latest.items()}
    credits = [
        (form_item.weight, verdict.credit)
        for form_item in form.items
        if (verdict := verdicts[form_item.id]) and verdict.credit is not None
    ]
    scored = sum(weight for weight, _ in credits)
    share = scored / sum(form_item.weight for form_item in form.items)
    if share < form.min_scored_share - 1e-9:
        summary.notes.append(
            f"There is no total, because {share:.0%} of the test was scored and "
            f"{form.min_scored_share:.0%} is needed."
        )
        return
    if len(credits) < len(form.items):
        summary.notes.append(f"The total rests on the other {share:.0%} of the test, scaled up to the whole.")
    value = 100 * sum(weight * credit for weight, credit in credits) / scored
    summary.total = Total(value=round(value, 1), scored_share=round(share, 4))
