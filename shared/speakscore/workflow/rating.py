"""Adds and removes ratings. A change to a final one gives the answer a new revision."""

from dataclasses import replace

from sqlalchemy import Connection

from speakscore.errors import Conflict, Forbidden
from speakscore.ratings import queries as ratings
from speakscore.ratings.queries import Rating
from speakscore.ratings.settlement import latest_by_machine
from speakscore.responses import queries as responses
from speakscore.responses.store import Store
from speakscore.result import Result
from speakscore.tenants import raters
from speakscore.workflow import claims, review
from speakscore.workflow.results import publish


def _republish(conn: Connection, tenant: str, response_id: str) -> None:
    if assessment := latest_by_machine(conn, response_id):
        publish(conn, responses.get(conn, tenant, response_id), assessment, "rating")


def rate(store: Store, tenant: str, response_id: str, rating: Rating, *, under_claim: bool = False) -> Result:
    """Store a rating. With `under_claim`, the rater may do only what the answer was handed out for."""
    with store.write() as conn:
        rating = replace(rating, rater=raters.register(conn, tenant, rating.rater))
        responses.get(conn, tenant, response_id, lock=True)
        why = review.why_waiting(conn, tenant, response_id)
        if under_claim:
            claim = claims.require(conn, tenant, rating.rater, response_id)
            if rating.final and claim.blind:
                raise Forbidden("This answer was handed out for an independent rating, which is not final.")
            rating = replace(rating, revision=rating.revision or claim.revision)
        if ratings.record(conn, tenant, response_id, rating, borderline=why == "borderline"):
            if under_claim and why in (None, *claims.BLIND):
                raise Conflict("The answer does not wait for a final rating any more. Yours was not saved.")
            _republish(conn, tenant, response_id)
        claims.release(conn, tenant, rating.rater, response_id)
        return responses.result(conn, tenant, response_id)


def remove(store: Store, tenant: str, response_id: str, rater: str, trait: str | None = None) -> Result:
    """Remove a rater's rating of one trait, or of all. Without a final one, the machine's score is back."""
    with store.write() as conn:
        if ratings.remove(conn, tenant, response_id, rater, trait):
            _republish(conn, tenant, response_id)
        return responses.result(conn, tenant, response_id)
