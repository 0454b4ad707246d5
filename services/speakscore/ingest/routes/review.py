"""The review queue, and the claims under which its answers are handed out."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from speakscore.errors import NotFound
from speakscore.ingest.dependencies import CallerDep, StoreDep, Tenant, rater_name
from speakscore.ingest.fields import Name
from speakscore.items import banks
from speakscore.items.answers import item_of
from speakscore.items.item import CONTENT_TRAITS
from speakscore.items.media import MEDIA_TYPES
from speakscore.models import queries as bundles
from speakscore.ratings.queries import Scale
from speakscore.responses import queries as responses
from speakscore.workflow import claims, results, review
from speakscore.workflow.claims import Claim

router = APIRouter(prefix="/v1", tags=["ratings"])

Rater = Annotated[Name | None, Query(description="Needed unless the key is a rater's.")]
_FROM_ITEM = ("kind", "options", "correct", "accepted", "audio", "picture", "picture_description")


class Asked(BaseModel):
    text: str | None
    prompt: str | None
    topic: str | None
    keywords: list[str]
    answer_s: float | None
    kind: str | None = Field(None, description="This and the next six are those of the answer's item.")
    options: list[str] = []
    correct: str | None = None
    accepted: list[str] = []
    audio: str | None = None
    picture: str | None = None
    picture_description: str | None = None
    traits: dict[str, Annotated[list[float], Field(min_length=2, max_length=2)]] = Field(
        description="What can be rated, with each scale."
    )
    deciding_trait: str | None = Field(description="A final rating ends the review once it gives this trait.")
    waits_for: review.Why | None = Field(description="Why the answer is in the review queue, if it is.")
    test_id: str | None = Field(description="The test that it is in. Null for a rater's key.")


@router.get("/review")
def list_review_queue(
    store: StoreDep,
    caller: CallerDep,
    why: review.Why | None = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    cursor: Name | None = None,
) -> review.Queue:
    """List the answers that wait for a rater: borderline ones, nearest first, then the rest, oldest first."""
    with store.read() as conn:
        queue = review.page(conn, caller.tenant, why, limit, cursor)
    if caller.rater:
        queue.items = [entry.model_copy(update={"speaker": None}) for entry in queue.items]
    return queue


@router.get("/flags")
def list_flags(store: StoreDep, tenant: Tenant) -> list[str]:
    """List the codes of the flags that the tenant's answers have, for the list's `flag` filter."""
    with store.read() as conn:
        return responses.flag_codes(conn, tenant)


@router.post("/review/next", response_model=Claim, responses={204: {"description": "Nothing is left"}})
def claim_next(
    store: StoreDep, caller: CallerDep, rater: Rater = None, why: review.Why | None = None
) -> Claim | Response:
    """Claim the next answer that this rater has not rated or skipped. Asking again gives the same one."""
    with store.write() as conn:
        return claims.take_next(conn, caller.tenant, rater_name(caller, rater), why) or Response(None, 204)


@router.put("/review/{response_id}/claim")
def claim_answer(store: StoreDep, caller: CallerDep, response_id: str, rater: Rater = None) -> Claim:
    """Claim one answer of the queue, or renew the claim. It gets 409 while another rater has it."""
    with store.write() as conn:
        return claims.take(conn, caller.tenant, rater_name(caller, rater), response_id)


@router.post("/review/{response_id}/skip", status_code=204)
def skip_answer(store: StoreDep, caller: CallerDep, response_id: str, rater: Rater = None) -> None:
    """Leave a claimed answer to the other raters. This one is not handed it again for 12 hours."""
    with store.write() as conn:
        claims.skip(conn, caller.tenant, rater_name(caller, rater), response_id)


@router.get("/responses/{response_id}/task")
def get_task(store: StoreDep, caller: CallerDep, response_id: str) -> Asked:
    """Get what the candidate was asked and what can be rated, for whoever rates the answer."""
    with store.read() as conn:
        response = responses.get(conn, caller.tenant, response_id)
        item = item_of(conn, response)
        traits: dict[str, Scale] = {}
        if response.bundle_id:
            traits |= bundles.by_id(conn, response.bundle_id).manifest.traits
        deciding_trait = results.deciding_trait(conn, response, item)
        why = review.why_waiting(conn, caller.tenant, response_id)
    task = response.task
    asked: dict[str, object] = {"text": task.text, "prompt": task.prompt, "topic": task.topic}
    asked |= {"keywords": task.keywords, "answer_s": task.answer_s}
    if item:
        asked |= {name: getattr(item, name) for name in (*_FROM_ITEM, "text")}
        asked["prompt"] = item.prompt or task.prompt
        if item.trait in CONTENT_TRAITS[item.kind]:
            traits.setdefault(item.trait, (0, 1))
    asked |= {"waits_for": why, "test_id": None if caller.rater else response.context.get(responses.SITTING)}
    return Asked.model_validate(asked | {"traits": traits, "deciding_trait": deciding_trait})


@router.get(
    "/responses/{response_id}/task/{media_id}",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in MEDIA_TYPES}}},
)
def get_prompt_media(store: StoreDep, tenant: Tenant, response_id: str, media_id: str) -> Response:
    """Get the task's `audio` or `picture`."""
    with store.read() as conn:
        item = item_of(conn, responses.get(conn, tenant, response_id))
    if item is None or media_id not in item.media:
        raise NotFound("The answer's item has no such sound or picture.")
    media = banks.get_media(store, tenant, media_id)
    return Response(media.data, media_type=media.media_type)
