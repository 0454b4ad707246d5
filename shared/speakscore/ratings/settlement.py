"""Final ratings, which replace the machine's scores in a result."""

from sqlalchemy import Connection, bindparam, select

from speakscore.ratings.tables import ratings
from speakscore.responses.tables import revisions
from speakscore.result import Result, Score, Settlement

_FINALS = select(ratings).where(ratings.c.response_id == bindparam("id"), ratings.c.final)


def settled(conn: Connection, result: Result) -> Result:
    """Apply an answer's final ratings to a result. They also override the scores of a later rescore."""
    finals = conn.execute(_FINALS, {"id": result.id}).all()
    if not finals:
        return result
    scores = dict(result.scores or {})
    for row in finals:
        scale = (row.scale_low, row.scale_high)
        scores[row.trait] = Score(value=row.value, low=row.value, high=row.value, scale=scale)
    settlement = Settlement(
        raters={row.trait: row.rater for row in finals},
        machine_scores=result.scores,
        machine_reason=result.reason,
    )
    changes = {"status": "scored", "reason": None, "needs_review": False}
    return result.model_copy(update=changes | {"scores": scores, "settled": settlement})


def latest_by_machine(conn: Connection, response_id: str) -> Result | None:
    """Return the latest machine result, without final ratings. They may have cleared its `needs_review`."""
    query = select(revisions.c.result).where(revisions.c.response_id == response_id)
    query = query.where(revisions.c.cause != "rating").order_by(revisions.c.revision.desc()).limit(1)
    if (stored := conn.scalar(query)) is None:
        return None
    result = Result.model_validate(stored)
    if not (settled := result.settled):
        return result
    status = "scored" if settled.machine_scores else "unscorable"
    machine_fields = {"status": status, "scores": settled.machine_scores, "reason": settled.machine_reason}
    return result.model_copy(update=machine_fields | {"settled": None})
