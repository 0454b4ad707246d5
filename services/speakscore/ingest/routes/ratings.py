"""Human ratings of an answer."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from speakscore.ingest.dependencies import StoreDep, Tenant
from speakscore.ingest.fields import Name, Number
from speakscore.ratings import queries as ratings
from speakscore.ratings.queries import Mark, Rating
from speakscore.result import Result
from speakscore.workflow import results

router = APIRouter(prefix="/v1/responses/{response_id}/ratings", tags=["ratings"])


class NewRating(BaseModel):
    model_config = ConfigDict(extra="forbid")

    rater: Name
    scores: dict[Name, Number] = Field(min_length=1, max_length=50, description="By trait; any trait.")
    scales: dict[Name, tuple[Number, Number]] = Field(
        {}, max_length=50, description="Lowest and highest mark, where they are not the model's."
    )
    final: StrictBool = Field(False, description="Settle the result with these scores, in a new revision.")


@router.post("", status_code=201)
def rate_response(store: StoreDep, tenant: Tenant, response_id: str, rating: NewRating) -> Result:
    """Add a rating, or correct this rater's earlier one. The reply is the answer's result after it."""
    return results.rate(store, tenant, response_id, Rating(**dict(rating)))


@router.get("")
def list_ratings(store: StoreDep, tenant: Tenant, response_id: str) -> list[Mark]:
    """List an answer's ratings, with one entry for each rater and trait."""
    with store.read() as conn:
        return ratings.marks(conn, tenant, response_id)
