"""Final ratings, which replace the machine's scores in a result."""

from sqlalchemy import Connection, bindparam, select

from speakscore.ratings.tables import ratings
from speakscore.responses.tables import revisions
from speakscore.result import Flag, Result, Score, Settlement

PARTLY_SETTLED = "partly_settled"
_FINALS = select(ratings).where(ratings.c.response_id == bindparam("id"), ratings.c.final)


def _following(result: Result, finals: dict[str, Score]) -> dict[str, Score]:
    """Return the scores that follow from the final ratings of other traits."""
    machine = result.scores or {}
    if result.model and result.model.rates == "delivery" and {"overall", "delivery"} <= machine.keys():
        same = finals.get("overall") or finals.get("delivery")
        return {"overall": same, "delivery": same} if same else {}
    return {}


def settled(conn: Connection, result: Result, deciding_trait: str | None) -> Result:
    """Apply an answer's final ratings to a result. They also override the scores of a later rescore.

    The answer is in review until they give its `deciding_trait`, directly or through other traits.
    """
    rows = conn.execute(_FINALS, {"id": result.id}).all()
    if not rows:
        return result
    finals = {
        row.trait: Score(
            value=row.value, low=row.value, high=row.value, scale=(row.scale_low, row.scale_high)
        )
        for row in rows
    }
    decided = _following(result, finals) | finals
    settlement = Settlement(
        raters={row.trait: row.rater for row in rows},
        machine_scores=result.scores,
        machine_reason=result.reason,
    )
    flags = list(result.flags)
    if undecided := deciding_trait not in (None, *decided):
        detail = (
            f"The final rating of {', '.join(sorted(finals))} does not give {deciding_trait}. Rate that too."
        )
        flags.append(Flag(code=PARTLY_SETTLED, detail=detail))
    changes = {"status": "scored", "reason": None, "needs_review": undecided, "flags": flags}
    return result.model_copy(
        update=changes | {"scores": (result.scores or {}) | decided, "settled": settlement}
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
    machine_fields = {"status": status, "scores": settled.machine_scores, "reason": settled.machine_reason}
    return result.model_copy(
        update=machine_fields | {"settled": None, "flags": flags, "needs_review": bool(flags)}
    )
