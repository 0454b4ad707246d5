"""Human ratings of answers, and the raters who give them."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from speakscore.db.columns import now
from speakscore.ingest import rater_view
from speakscore.ingest.dependencies import CallerDep, StoreDep, Tenant, rater_name
from speakscore.ingest.fields import Name, Number, Text
from speakscore.ratings import queries as ratings
from speakscore.ratings.queries import Mark, Rating
from speakscore.ratings.severity import RaterStatistics, rater_statistics
from speakscore.result import Result
from speakscore.workflow import rating as steps

router = APIRouter(prefix="/v1", tags=["ratings"])


class NewRating(BaseModel):
    model_config = ConfigDict(extra="forbid")

    rater: Name | None = Field(None, description="Needed unless the key is a rater's.")
    scores: dict[Name, Number] = Field(min_length=1, max_length=50, description="By trait; any trait.")
    scales: dict[Name, tuple[Number, Number]] = Field(
        {}, max_length=50, description="Lowest and highest mark, where they are not the model's."
    )
    final: StrictBool = Field(False, description="Settle the result with these scores, in a new revision.")
    revision: int | None = Field(
        None, ge=1, strict=True, description="The revision that the rater saw. If it has passed, 409."
    )
    comment: Text | None = Field(None, description="It replaces the rater's earlier one; empty removes it.")


@router.post("/responses/{response_id}/ratings", status_code=201)
def rate_response(store: StoreDep, caller: CallerDep, response_id: str, rating: NewRating) -> Result:
    """Add a rating, or correct this rater's earlier one. The reply is the answer's result after it."""
    named = Rating(rater_name(caller, rating.rater), **rating.model_dump(exclude={"rater"}))
    result = steps.rate(store, caller.tenant, response_id, named, under_claim=caller.rater is not None)
    with store.read() as conn:
        return rater_view.visible(conn, caller, result)


@router.get("/responses/{response_id}/ratings")
def list_ratings(store: StoreDep, caller: CallerDep, response_id: str) -> list[Mark]:
    """List an answer's ratings, with one entry for each rater and trait."""
    with store.read() as conn:
        marks = ratings.marks(conn, caller.tenant, response_id)
        blind = rater_view.is_blind(conn, caller, response_id)
    return [mark for mark in marks if mark.rater == caller.rater or not blind]


@router.delete("/responses/{response_id}/ratings/{rater:path}")
def remove_rating(
    store: StoreDep, tenant: Tenant, response_id: str, rater: str, trait: Name | None = None
) -> Result:
    """Remove a rater's rating of one trait, or of all. Removing a final one makes a new revision."""
    return steps.remove(store, tenant, response_id, rater, trait)


@router.get("/raters")
def list_raters(
    store: StoreDep, tenant: Tenant, days: Annotated[int, Query(ge=1, le=3650)] = 90
) -> list[RaterStatistics]:
    """Report each rater's severity and agreement, by trait, over the last `days`."""
    with store.read() as conn:
        return rater_statistics(conn, tenant, now() - timedelta(days=days))
