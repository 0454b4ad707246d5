"""Where a test stands, as it follows from the turns taken so far."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from speakscore.items.form import FixedForm, Form
from speakscore.items.irt import Ability, Parameters, estimate_ability
from speakscore.items.item import BankItem
from speakscore.result import Result
from speakscore.sittings.selection import stop_reason

# Past this, either the microphone is beyond help or the candidate is choosing which items to answer.
MAX_UNSCORED_ITEMS = 3

State = Literal["scored", "no_attempt", "technical", "no_model"]


class Verdict(BaseModel):
    """The outcome that a test keeps of an answer. It holds nothing of what was said."""

    state: State
    reason: str | None = None
    category: int | None = None
    credit: float | None = None
    needs_review: bool = False

    @classmethod
    def of(cls, result: Result) -> "Verdict":
        assert result.item is not None
        reason = result.settled.machine_reason if result.settled else result.reason
        state: State
        if result.item.value is not None:
            state, reason = "scored", None
        elif result.status == "failed":
            state = "technical"
        else:
            state = reason.kind if reason else "no_model"
        return cls(
            state=state,
            reason="failed" if result.status == "failed" else reason.code if reason else None,
            category=result.item.category,
            credit=result.item.credit,
            needs_review=result.needs_review,
        )


@dataclass(frozen=True)
class Turn:
    """One presentation of an item. Its answer is being scored while it has a response and no verdict."""

    number: int
    item: BankItem
    shown_at: datetime
    showings: int = 1
    response_id: str | None = None
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Progress:
    form: Form
    turns: tuple[Turn, ...]

    @property
    def current(self) -> Turn | None:
        """The turn that awaits its answer or its verdict."""
        return self.turns[-1] if self.turns and self.turns[-1].verdict is None else None

    @property
    def latest(self) -> dict[str, Turn]:
        """Each item's last turn, which is the only one that can count."""
        return {turn.item.id: turn for turn in self.turns}

    @property
    def counted(self) -> list[tuple[BankItem, int]]:
        return [
            (turn.item, turn.verdict.category)
            for turn in self.latest.values()
            if turn.verdict and turn.verdict.category is not None
        ]

    @property
    def ability(self) -> Ability:
        return estimate_ability(
            (Parameters(item.discrimination, item.thresholds), category) for item, category in self.counted
        )

    @property
    def retry(self) -> BankItem | None:
        """The item to offer again, because a technical fault spoiled its answer."""
        if not self.turns or not (last := self.turns[-1]).verdict or last.verdict.state != "technical":
            return None
        tries = sum(turn.item.id == last.item.id for turn in self.turns)
        return last.item if tries <= self.form.retries else None

    @property
    def done(self) -> int:
        """The number of questions completed. An adaptive test replaces an item that was not scored."""
        if isinstance(self.form, FixedForm):
            return len(self.latest) - bool(self.current or self.retry)
        return len(self.counted)

    @property
    def stop_reason(self) -> str | None:
        form = self.form
        if self.current or self.retry:
            return None
        if isinstance(form, FixedForm):
            return "length" if self.done >= form.max_items else None
        if len(self.latest) - self.done >= MAX_UNSCORED_ITEMS:
            return "technical"
        return stop_reason(self.ability, self.done, form.min_items, form.max_items, form.standard_error)
