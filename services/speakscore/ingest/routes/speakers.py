"""Candidates, by the `speaker` of their answers and tests."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from speakscore.ingest.dependencies import StoreDep, Tenant
from speakscore.ingest.fields import Keyword
from speakscore.workflow import speakers
from speakscore.workflow.speakers import Speaker

router = APIRouter(prefix="/v1/speakers", tags=["speakers"])


class SpeakerList(BaseModel):
    items: list[Speaker]
    total: int = Field(description="How many match. Search for more of the id to see those past `limit`.")


@router.get("")
def list_speakers(
    store: StoreDep, tenant: Tenant, search: Keyword = "", limit: Annotated[int, Query(ge=1, le=500)] = 100
) -> SpeakerList:
    """List the speakers whose id contains `search`, in any case, in order of id."""
    with store.read() as conn:
        found = speakers.search(conn, tenant, search)
    return SpeakerList(items=found[:limit], total=len(found))


@router.delete("/{speaker:path}", status_code=204)
def erase_speaker(store: StoreDep, tenant: Tenant, speaker: str) -> None:
    """Erase a person: every answer and test with exactly this `speaker`, and their callbacks."""
    speakers.erase(store, tenant, speaker)
