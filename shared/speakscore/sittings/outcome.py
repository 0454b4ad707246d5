"""A test's outcome: an ability or a weighted total, the traits, the decision, and what waits for review."""

from collections import Counter, defaultdict

from speakscore.items.form import FixedForm
from speakscore.items.item import RIGHT_OR_WRONG
from speakscore.models import speaking
from speakscore.models.bundle import UNCALIBRATED
from speakscore.report import (
    AbilityEstimate,
    Construct,
    Level,
    ProvisionalReason,
    ReportedTurn,
    Summary,
    Total,
    TraitScore,
)
from speakscore.result import Score
from speakscore.sittings.decision import decide, margin
from speakscore.sittings.pooling import pooled
from speakscore.sittings.progress import Progress, Turn, Verdict

_Z_90 = 1.645
_COMPLETE = ("length", "precision")
_MEANINGS = {
    "delivery": "how the speech sounds (pronunciation, fluency and prosody), and not what is said",
    "speaking": "the language used, its delivery, and how far the task is answered",
    UNCALIBRATED: "fluency, accuracy, content and richness, by set rules that no rater stands behind",
    "accuracy": "how much is said as it should be",
    "right_or_wrong": "whether the answers are right",
    "completeness": "how much of the text is read",
    "coverage": "how many of the expected words are used",
    "closeness": "how near the answers are in meaning to the samples",
    "relevance": "how near the answers are in meaning to the prompts",
}
Counted = list[tuple[float, Turn, Verdict]]  # the answers that have a credit, with their weights


def _answers(count: int) -> str:
    return "1 answer" if count == 1 else f"{count} answers"


def reported_turns(progress: Progress) -> list[ReportedTurn]:
    latest, weights, reported = progress.latest, progress.weights, []
    for turn in progress.turns:
        item, in_bank = turn.item, turn.item.version > 0
        verdict = dict(turn.verdict or {"state": "scoring" if turn.answered else "unanswered"})
        reported.append(
            ReportedTurn(
                turn=turn.number,
                item_id=item.id if in_bank else turn.label,
                item_version=item.version if in_bank else None,
                kind=item.kind,
                response_id=turn.response_id,
                categories=item.categories if in_bank else None,
                weight=weights.get(item.id) if latest[item.id] is turn else None,
                showings=turn.showings,
                **verdict,
            )
        )
    return reported


def _counted(progress: Progress) -> Counted:
    weights = progress.weights
    return [
        (weights.get(item_id, 1.0), turn, turn.verdict)
        for item_id, turn in progress.latest.items()
        if turn.verdict and turn.verdict.credit is not None
    ]


def _notes(progress: Progress, stop_reason: str | None) -> list[str]:
    notes, states = [], Counter(turn.verdict.state for turn in progress.latest.values() if turn.verdict)
    if missed := states["no_attempt"]:
        notes.append(f"{_answers(missed)} did not attempt the task, and got the lowest mark.")
    if lost := states["technical"] + states["no_model"] - (0 if stop_reason else len(progress.retries)):
        notes.append(f"{_answers(lost)} could not be scored for technical reasons, and did not count.")
    if stop_reason in ("expired", "technical", "no_items") and progress.done < progress.form.max_items:
        notes.append(f"The test ended early, after {progress.done} of {progress.form.max_items} questions.")
    return notes


def _ability(progress: Progress) -> AbilityEstimate | None:
    if not (counted := progress.counted):
        return None
    value, error = progress.ability.value, progress.ability.standard_error
    return AbilityEstimate(
        value=round(value, 3),
        low=round(value - _Z_90 * error, 3),
        high=round(value + _Z_90 * error, 3),
        standard_error=round(error, 3),
        calibrated=all(item.calibrated for item, _ in counted),
    )


def _add_total(summary: Summary, form: FixedForm, progress: Progress, counted: Counted) -> None:
    if progress.done < form.max_items:
        summary.notes.append("There is no total, because not every question was answered.")
        return
    if not form.gives_total(share := progress.scored_share):
        summary.notes.append(
            f"There is no total, because {share:.0%} of the test was scored and "
            f"{form.min_scored_share:.0%} is needed."
        )
        return
    if len(counted) < len(form.items):
        summary.notes.append(f"The total rests on the other {share:.0%} of the test, scaled up to the whole.")
    total = pooled([(weight, turn.credit) for weight, turn, _ in counted], (0, 100), digits=1)
    summary.total = Total(value=total.value, low=total.low, high=total.high, scored_share=round(share, 4))


def _constructs(counted: Counted) -> list[Construct]:
    weights: dict[str, float] = defaultdict(float)
    for weight, turn, verdict in counted:
        if verdict.state == "scored":
            names = {"overall": verdict.rates, "correct": "right_or_wrong"}
            weights[names.get(turn.item.trait) or turn.item.trait] += weight
    whole = sum(weights.values())
    return [
        Construct(name=name, share=round(weight / whole, 4), meaning=_MEANINGS.get(name, name))
        for name, weight in sorted(weights.items(), key=lambda pair: -pair[1])
    ]


def _traits(counted: Counted) -> dict[str, TraitScore]:
    """Average each trait. A right-or-wrong answer is a word or two, or someone else's, and is left out."""
    by_trait: dict[str, list[tuple[float, Score]]] = defaultdict(list)
    for weight, turn, verdict in counted:
        if turn.item.kind not in RIGHT_OR_WRONG:
            for trait, score in verdict.scores.items():
                if trait not in verdict.uncounted_traits:
                    by_trait[trait].append((weight, score))
    traits = {}
    for trait, scores in by_trait.items():
        ((scale, _),) = Counter(score.scale for _, score in scores).most_common(1)
        traits[trait] = TraitScore(**dict(pooled(scores, scale)), answers=len(scores))
    return traits


def _add_level(summary: Summary, progress: Progress, counted: Counted) -> None:
    evidence = [(w, verdict.proficiency) for w, turn, verdict in counted if turn.item.kind == "open_answer"]
    if not (usable := [(weight, score) for weight, score in evidence if score]):
        return
    summary.cefr = Level(**dict(speaking.cefr_of(pooled(usable, (0, 10)))), answers=len(usable))
    answered = sum(
        turn.item.kind == "open_answer" and bool(turn.verdict) for turn in progress.latest.values()
    )
    if len(usable) < answered:
        summary.notes.append(f"The CEFR level rests on {len(usable)} of the {answered} open answers.")


def borderline_turns(progress: Progress, summary: Summary) -> dict[int, float]:
    """Return the turns whose rating could settle a borderline result, each with the result's margin."""
    estimate, cut = (
        summary.total or summary.ability,
        summary.decision.nearest_cut if summary.decision else None,
    )
    if estimate is None or cut is None or not progress.form.review_borderline:
        return {}
    uncertain = [turn for _, turn, _ in _counted(progress) if turn.credit.low < turn.credit.high]
    return {turn.number: margin(estimate, cut) or 0.0 for turn in uncertain if turn.response_id}


def _answers_to_review(progress: Progress, summary: Summary) -> list[ProvisionalReason]:
    reasons = []
    verdicts = {turn.number: turn.verdict for turn in progress.latest.values() if turn.verdict}
    if flagged := {number: verdict for number, verdict in verdicts.items() if verdict.needs_review}:
        codes = ", ".join(dict.fromkeys(code for verdict in flagged.values() for code in verdict.flags))
        detail = f"{_answers(len(flagged))} {'is' if len(flagged) == 1 else 'are'} flagged for review"
        detail += f": {codes}." if codes else "."
        reasons.append(ProvisionalReason(code="flagged", detail=detail, turns=list(flagged)))
    if summary.decision and (turns := borderline_turns(progress, summary)):
        detail = f"The interval crosses the cut score of {summary.decision.nearest_cut:g}."
        reasons.append(ProvisionalReason(code="borderline", detail=detail, turns=list(turns)))
    return reasons


def _faults_to_review(progress: Progress, stop_reason: str | None) -> list[ProvisionalReason]:
    """A fault must cost no marks, and must not be a way to skip a question unseen. So a person decides."""
    if stop_reason == "technical":
        detail = "Technical faults ended the test. A new link reopens it."
        return [
            ProvisionalReason(code="technical", detail=detail, turns=[t.number for t in progress.unscored])
        ]
    if not (turns := [turn.number for turn in progress.left_out]):
        return []
    detail = f"{_answers(len(turns))} had no usable recording, and did not count."
    if progress.collected:
        return [ProvisionalReason(code="left_out", detail=detail, turns=turns)]
    detail += " Once the test has ended, a new link reopens it."
    return [ProvisionalReason(code="technical", detail=detail, turns=turns)]


def provisional_reasons(
    progress: Progress, summary: Summary, stop_reason: str | None
) -> list[ProvisionalReason]:
    return _answers_to_review(progress, summary) + _faults_to_review(progress, stop_reason)


def summarise(progress: Progress, stop_reason: str | None) -> Summary:
    form, counted = progress.form, _counted(progress)
    summary = Summary(notes=_notes(progress, stop_reason), traits=_traits(counted))
    if not isinstance(form, FixedForm):
        summary.ability = _ability(progress)
    elif stop_reason:
        _add_total(summary, form, progress, counted)
    _add_level(summary, progress, counted)
    if estimate := summary.total or summary.ability:
        summary.rates = _constructs(counted)
        summary.decision = decide(form, estimate) if stop_reason in _COMPLETE else None
    if any(verdict.rates == UNCALIBRATED for _, _, verdict in counted):
        summary.notes.append("Some scores come from set rules that have not been calibrated against raters.")
    if reasons := _answers_to_review(progress, summary):
        waiting = len({number for reason in reasons for number in reason.turns})
        summary.notes.append(f"The result is provisional: a person has yet to review {_answers(waiting)}.")
    if faults := _faults_to_review(progress, stop_reason):
        outcome = "ended the test" if stop_reason == "technical" else "left part of the test out"
        summary.notes.append(f"The result is provisional: technical faults {outcome}.")
    summary.provisional = bool(reasons or faults)
    return summary
