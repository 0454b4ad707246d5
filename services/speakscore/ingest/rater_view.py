"""What a rater's key sees of an answer. Fields are copied one by one, so a new one stays hidden."""

from sqlalchemy import Connection

from speakscore.result import Assessment, Result
from speakscore.tenants.keys import Caller
from speakscore.workflow import claims

_ALWAYS = ("id", "revision", "status", "language", "model", "audio", "item_id", "created_at", "updated_at")
_UNLESS_BLIND = (*Assessment.model_fields, "item", "settled", "rescoring")


def is_blind(conn: Connection, caller: Caller, response_id: str) -> bool:
    """Whether the caller must not see the machine's scores or other raters'."""
    return caller.rater is not None and claims.require(conn, caller.tenant, caller.rater, response_id).blind


def visible(conn: Connection, caller: Caller, result: Result) -> Result:
    """Return the result as the caller may see it: for a rater, without speaker, group and metadata."""
    if caller.role == "submit":  # with the id of another candidate's answer, it could fetch that result
        flags = [flag.model_copy(update={"other_id": None}) for flag in result.flags]
        return result.model_copy(update={"flags": flags})
    if caller.rater is None:
        return result
    names = _ALWAYS if is_blind(conn, caller, result.id) else (*_ALWAYS, *_UNLESS_BLIND)
    return Result(**{name: getattr(result, name) for name in names})
