"""Final ratings, which replace the machine's scores in a result."""

from collections.abc import Sequence

import msgspec
from sqlalchemy import Connection, Row, bindparam, select

from speakscore.models import speaking
from speakscore.ratings.tables import ratings
from speakscore.records import Task
from speakscore.responses.tables import responses, revisions
from speakscore.result import Cefr, Flag, Result, Score, Settlement

PARTLY_SETTLED = "partly_settled"
_SPEAKING_PARTS = {"proficiency", "content"}
_FINALS = select(ratings).where(ratings.c.response_id == bindparam("id"), ratings.c.final)


def _on_ten(score: Score) -> Score:
    low, high = score.scale
    points = {name: 10 * (getattr(score, name) - low) / (high - low) for name in ("value", "low", "high")}
    return Score(**points, scale=(0, 10))


def _amount_ceiling(result: Result, task: Task) -> float:
    texts = [word.text for word in result.transcript.words] if result.transcript else []
    word_count = speaking.own_word_count(texts, task)
    return speaking.amount_ceiling(
        word_count, task.answer_s or (result.audio.duration_s if result.audio else 0)
    )


def _speaking_score(result: Result, task: Task, finals: dict[str, Score]) -> tuple[Score, bool]:
    """Return the speaking score that the final ratings give, and whether they are enough to decide it.

    A rating of `content` overrules the flags that doubt it. No rule gives `proficiency` from other traits.
    """
    scores = {trait: _on_ten(score) for trait, score in ((result.scores or {}) | finals).items()}
    doubted = speaking.flag_ceiling([] if "content" in finals else [flag.code for flag in result.flags])
    enough = doubted == 10 and ("proficiency" in finals or finals.keys() == {"content"})
    if "proficiency" not in scores:  # too short to judge, so the machine's score can only be lowered
        overall = speaking.overall_score(scores["overall"], scores.get("content"))
        return overall, enough and overall.low == overall.high
    ceiling = min(doubted, _amount_ceiling(result, task))
    return speaking.overall_score(scores["proficiency"], scores.get("content"), ceiling), enough


def _consequences(result: Result, task: Task, rows: Sequence[Row]) -> tuple[dict[str, Score], set[str]]:
    """Return the scores that the final ratings set, and the traits among them that they decide."""
    finals = {
        row.trait: Score(
            value=row.value, low=row.value, high=row.value, scale=(row.scale_low, row.scale_high)
        )
        for row in rows
    }
    machine, construct = result.scores or {}, result.model.rates if result.model else None
    if construct == "delivery" and {"overall", "delivery"} <= machine.keys():
        if same := finals.get("overall") or finals.get("delivery"):
            finals = {"overall": same, "delivery": same} | finals
    elif construct == "speaking" and "overall" in machine and finals.keys() & _SPEAKING_PARTS:
        overall, enough = _speaking_score(result, task, finals)
        if "overall" in finals:
            # A rater's own `overall` stands, but needs another look if a later rating would not allow it.
            times = {row.trait: row.created_at for row in rows}
            later = any(times.get(trait, times["overall"]) > times["overall"] for trait in _SPEAKING_PARTS)
            enough = not later or overall.high >= _on_ten(finals["overall"]).value
        finals = {"overall": overall} | finals
        return finals, finals.keys() - (set() if enough else {"overall"})
    return finals, set(finals)


def _level(result: Result, scores: dict[str, Score] | None) -> Cefr | None:
    proficiency = (scores or {}).get("proficiency")
    return speaking.cefr_of(_on_ten(proficiency)) if result.cefr and proficiency else result.cefr


def settled(conn: Connection, result: Result, deciding_trait: str | None) -> Result:
    """Apply an answer's final ratings to a result. They also override the scores of a later rescore.

    The answer is in review until they give its `deciding_trait`, directly or through other traits.
    """
    rows = conn.execute(_FINALS, {"id": result.id}).all()
    if not rows:
        return result
    task = msgspec.convert(conn.scalar(select(responses.c.task).where(responses.c.id == result.id)), Task)
    changed, decided = _consequences(result, task, rows)
    settlement = Settlement(
        raters={row.trait: row.rater for row in rows},
        machine_scores=result.scores,
        machine_reason=result.reason,
    )
    flags, scores = list(result.flags), (result.scores or {}) | changed
    if undecided := deciding_trait not in (None, *decided):
        rated = ", ".join(sorted(settlement.raters.keys() - {deciding_trait}))
        detail = f"The final rating of {rated} does not decide {deciding_trait}. Rate that as well."
        flags.append(Flag(code=PARTLY_SETTLED, detail=detail))
    changes = {"status": "scored", "reason": None, "needs_review": undecided, "flags": flags}
    return result.model_copy(
        update=changes | {"scores": scores, "cefr": _level(result, scores), "settled": settlement}
    )


def latest_by_machine(conn: Connection, response_id: str) -> Result | None:
    """Return the latest result as the machine gave it, without final ratings."""
    query = select(revisions.c.result).where(revisions.c.response_id == response_id)
    query = query.where(revisions.c.cause != "rating").order_by(revisions.c.revision.desc()).limit(1)
    if (stored := conn.scalar(query)) is None:
        return None
    result = Result.model_validate(stored)
    if not (settled := result.settled):
        return result
    status = "scored" if settled.machine_scores else "unscorable"
    flags = [flag for flag in result.flags if flag.code != PARTLY_SETTLED]
    machine_fields: dict[str, object] = {
        "status": status,
        "scores": settled.machine_scores,
        "reason": settled.machine_reason,
    }
    machine_fields["cefr"] = _level(result, settled.machine_scores)
    return result.model_copy(
        update=machine_fields | {"settled": None, "flags": flags, "needs_review": bool(flags)}
    )
