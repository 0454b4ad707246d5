"""What a key with a role may do. A route that is not named here is for full keys only."""

from sqlalchemy import Connection
from starlette.routing import BaseRoute, Match
from starlette.types import Scope

from speakscore.errors import Forbidden
from speakscore.tenants.keys import Caller, Role
from speakscore.workflow import claims


def _names(*groups: str) -> frozenset[str]:
    return frozenset(" ".join(groups).split())


# For a rater, these are open for the one answer that is handed out, and must hide who gave it.
RATERS_ANSWER = _names(
    "get_response get_audio get_task get_prompt_media list_ratings rate_response",
    "get_matching_audio get_matching_text",
)
OPEN_TO: dict[Role, frozenset[str]] = {
    "rater": RATERS_ANSWER | _names("get_caller list_review_queue claim_next claim_answer skip_answer"),
    "submit": _names(
        "get_caller submit_response stream_response make_stream_token get_response get_media",
        "start_test collect_test next_question answer_question renew_link get_test get_printable_report",
    ),
    "read": _names(
        "get_caller list_responses get_response get_audio get_task get_prompt_media get_features",
        "list_flags list_revisions export_results list_ratings list_raters list_review_queue list_speakers",
        "list_tests get_test get_printable_report list_forms get_form",
        "list_items get_item get_item_models get_media list_models list_callbacks get_callback",
        "list_texts get_text get_matching_audio get_matching_text",
        "get_activity get_status get_drift get_agreement get_metrics",
    ),
}
_PURPOSES: dict[Role, str] = {
    "rater": "rate the answers that the review queue hands out",
    "submit": "send answers, give tests, and get their results by id",
    "read": "read",
}


def _route(routes: list[BaseRoute], scope: Scope) -> tuple[str | None, dict[str, str]]:
    """Return the name and path parameters of the route that the request will reach."""
    for route in routes:
        match, found = route.matches(scope)
        if match is Match.FULL:
            return found["endpoint"].__name__, found["path_params"]
    return None, {}


def authorise(conn: Connection, routes: list[BaseRoute], scope: Scope, caller: Caller) -> None:
    """Raise `Forbidden` unless the caller's role allows the request."""
    if caller.role == "full":
        return
    name, parameters = _route(routes, scope)
    if name not in OPEN_TO[caller.role]:
        raise Forbidden(f"This key has the role {caller.role}, and may only {_PURPOSES[caller.role]}.")
    if caller.rater and name in RATERS_ANSWER:
        claims.require(conn, caller.tenant, caller.rater, parameters["response_id"])
