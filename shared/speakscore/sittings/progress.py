"""Where a test stands, as it follows from the turns taken so far."""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import BaseModel

from speakscore.items.form import FixedForm, Form
from speakscore.items.irt import Ability, Parameters, estimate_ability
from speakscore.items.item import DEFAULT_TRAIT, BankItem
from speakscore.models import speaking
from speakscore.report import State
from speakscore.result import Kind, Result, Score
from speakscore.sittings.clock import Clock
from speakscore.sittings.pooling import pooled
from speakscore.sittings.selection import stop_reason

# Past this, either the microphone is beyond help or the candidate is choosing which items to answer.
MAX_UNSCORED_ITEMS = 3


def stand_in_id(sitting_id: str, number: int) -> str:
    return f"{sitting_id}.{number}"


def stand_in(sitting_id: str, number: int, kind: Kind) -> BankItem:
    """Return the item, of version 0, that holds the place of an answer that was given for none."""
    return BankItem.model_construct(id=stand_in_id(sitting_id, number), version=0, kind=kind)


def _credit_without_item(scores: dict[str, Score]) -> Score:
    """Return `overall` from 0 to 1 or, if the model has no such trait, the mean of its traits."""
    counted = [scores[DEFAULT_TRAIT]] if DEFAULT_TRAIT in scores else scores.values()
    return pooled([(1, score) for score in counted], (0, 1), digits=4)


def _is_low(score: Score) -> bool:
    """Whether a score is no more than an answer earns that does not do its task."""
    return pooled([(1, score)], (0, 10)).value <= speaking.TASK_NOT_DONE


def _evidence_of_level(result: Result) -> Score | None:
    """Return what an answer says of the speaker's level. One that does not do its task may be memorised."""
    scores, rated = result.scores or {}, result.settled.raters if result.settled else {}
    if result.cefr is None or "proficiency" not in scores:
        return None
    if "proficiency" in rated:
        return scores["proficiency"]
    speaking_score = result.model is not None and result.model.rates == "speaking"
    if speaking_score and "overall" in rated and not _is_low(scores["overall"]):
        return scores["overall"]
    doubted = "content" not in rated and speaking.GAMING_FLAGS & {flag.code for flag in result.flags}
    if doubted or ("content" in scores and _is_low(scores["content"])):
        return None
    return scores["overall" if speaking_score and "overall" in rated else "proficiency"]


def _uncounted_traits(result: Result) -> list[str]:
    """Return the traits that say nothing of the speaker, because an open answer does not do its task.

    Those that say so still count, as do a rater's and the one that the item is graded by.
    """
    scores, rated = result.scores or {}, result.settled.raters if result.settled else {}
    if result.cefr and "proficiency" in scores:
        off_task = _evidence_of_level(result) is None
    else:  # too short for a level
        is_open = result.model is not None and result.model.rates == "speaking"
        overruled = rated.keys() & {"content", "overall"}
        off_task = is_open and not overruled and any(f.code in speaking.GAMING_FLAGS for f in result.flags)
    counted = {"overall", "content", *rated, result.item.trait if result.item else DEFAULT_TRAIT}
    return [trait for trait in scores if off_task and trait not in counted]


class Verdict(BaseModel):
    """The outcome that a test keeps of an answer. It holds nothing of what was said."""

    state: State
    reason: str | None = None
    category: int | None = None
    credit: float | None = None
    needs_review: bool = False
    flags: list[str] = []
    scores: dict[str, Score] = {}
    trait: str | None = None  # that the item was graded by
    rates: str | None = None  # the model's construct, or without a model that trait
    proficiency: Score | None = None  # as far as it counts towards the CEFR level
    uncounted_traits: list[str] = []  # of `scores`, left out of the test's means
    settled: bool = False

    @property
    def has_unusable_recording(self) -> bool:
        return self.state == "technical" and self.reason != "failed"

    @classmethod
    def of(cls, result: Result) -> "Verdict":
        reason = result.settled.machine_reason if result.settled else result.reason
        if result.item:
            # An answer that is too short for its item's trait has a credit without a value.
            credit = result.item.credit
            has_value = result.item.value is not None or (credit is not None and reason is None)
        elif has_value := bool(result.scores):
            credit = _credit_without_item(result.scores or {}).value
        else:
            credit = 0.0 if reason and reason.kind == "no_attempt" else None
        state: State
        if has_value:
            state, reason = "scored", None
        elif result.status == "failed":
            state = "technical"
        else:
            state = reason.kind if reason else "no_model"
        return cls(
            state=state,
            reason="failed" if result.status == "failed" else reason.code if reason else None,
            category=result.item.category if result.item else None,
            credit=credit,
            needs_review=result.needs_review,
            flags=[flag.code for flag in result.flags],
            scores=result.scores or {},
            trait=result.item.trait if result.item else None,
            rates=result.model.rates if result.model else result.item.trait if result.item else None,
            proficiency=_evidence_of_level(result),
            uncounted_traits=_uncounted_traits(result),
            settled=result.settled is not None,
        )


@dataclass(frozen=True)
class Turn:
    """One presentation of an item."""

    number: int
    item: BankItem
    shown_at: datetime
    showings: int = 1
    response_id: str | None = None
    verdict: Verdict | None = None
    label: str | None = None  # the `item_id` of an answer to no item of the bank
    recording: bool = False  # its answer is being streamed, and has not ended
    clock: Clock = field(default_factory=Clock)
    recorders: dict[str, int] = field(default_factory=dict)

    @property
    def answered(self) -> bool:
        return self.verdict is not None or (self.response_id is not None and not self.recording)

    @property
    def credit(self) -> Score:
        """A counted answer's credit. A mark by rule, such as right or wrong, has no interval."""
        assert self.verdict is not None and self.verdict.credit is not None
        value, scores = self.verdict.credit, self.verdict.scores
        if scores and not self.item.version:
            return _credit_without_item(scores)
        if score := scores.get(self.verdict.trait or self.item.trait):
            share = pooled([(1, score)], (0, 1), digits=4)
            if math.isclose(share.value, value, abs_tol=1e-3):  # unless a rule overrode it
                return share
        return Score(value=value, low=value, high=value, scale=(0, 1))


@dataclass(frozen=True)
class Progress:
    form: Form
    turns: tuple[Turn, ...]
    collected: bool = False  # from stored answers, so nothing is asked or offered again
    reopened_after: int = 0  # turns

    @property
    def weights(self) -> dict[str, float]:
        return (
            {place.id: place.weight for place in self.form.items} if isinstance(self.form, FixedForm) else {}
        )

    @property
    def current(self) -> Turn | None:
        """The turn that awaits its answer, or the end of it."""
        if self.collected:
            return None
        return next((turn for turn in reversed(self.turns) if not turn.answered), None)

    @property
    def being_scored(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.answered and not turn.verdict]

    @property
    def waits_for_score(self) -> bool:
        """Whether the next question depends on a score that is still to come.

        On a fixed form it does not, unless an item was answered again: the fault may still be there.
        """
        if not (waiting := self.being_scored):
            return False
        if self.collected or not isinstance(self.form, FixedForm):
            return True
        return self.done >= self.form.max_items or any(map(self.previous_try, waiting))

    def previous_try(self, turn: Turn) -> Turn | None:
        earlier = reversed(self.turns[: turn.number - 1])
        return next((other for other in earlier if other.item.id == turn.item.id), None)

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
    def retries(self) -> list[Turn]:
        """The turns whose items are to be offered again, because a technical fault spoiled their answers."""
        if self.collected:
            return []
        tries = Counter(turn.item.id for turn in self.turns[self.reopened_after :])
        return [
            turn
            for turn in self.latest.values()
            if turn.verdict and turn.verdict.state == "technical" and tries[turn.item.id] <= self.form.retries
        ]

    @property
    def unscored(self) -> list[Turn]:
        """The turns that end without a credit, and are not held against the candidate."""
        return [turn for turn in self.latest.values() if turn.verdict and turn.verdict.credit is None]

    @property
    def left_out(self) -> list[Turn]:
        """The turns whose items do not count, because no recording of them could be used.

        A candidate can cause that at will, as by muting. A failure of the service's own is not among them.
        """
        retries = self.retries
        return [
            turn
            for turn in self.unscored
            if turn.verdict and turn.verdict.has_unusable_recording and turn not in retries
        ]

    @property
    def scored_share(self) -> float:
        """The share of a fixed form's weight that has a credit."""
        weights, turns = self.weights, self.latest.values()
        scored = (turn.item.id for turn in turns if turn.verdict and turn.verdict.credit is not None)
        return sum(weights[item_id] for item_id in scored) / sum(weights.values())

    @property
    def done(self) -> int:
        """The number of questions completed. An adaptive test replaces an item that was not scored."""
        if isinstance(self.form, FixedForm):
            return sum(turn.answered for turn in self.latest.values()) - len(self.retries)
        return len(self.counted)

    @property
    def stop_reason(self) -> str | None:
        form = self.form
        if self.current or self.being_scored or self.retries:
            return None
        if self.collected:
            return "length"
        if isinstance(form, FixedForm):
            if self.done < form.max_items:
                return None
            return "length" if form.gives_total(self.scored_share) else "technical"
        if sum(turn.number > self.reopened_after for turn in self.unscored) >= MAX_UNSCORED_ITEMS:
            return "technical"
        return stop_reason(self.ability, self.done, form.min_items, form.max_items, form.standard_error)
