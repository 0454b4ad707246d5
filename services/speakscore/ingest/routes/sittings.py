"""Tests: starting one, taking it through the API, and its report."""

from datetime import timedelta
from typing import Annotated, Any, Self

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict, Field, model_validator
from starlette.concurrency import run_in_threadpool

from speakscore.ingest import steps
from speakscore.ingest.dependencies import StoreDep, Tenant
from speakscore.ingest.fields import Keyword, Name, Text
from speakscore.ingest.printable import printable_report
from speakscore.ingest.steps import Step, Wait
from speakscore.items.form import MAX_LENGTH, Cuts, Weight
from speakscore.report import Invitation, Report
from speakscore.sittings import queries as sittings
from speakscore.sittings.links import candidate_link
from speakscore.sittings.queries import Sitting
from speakscore.workflow import collecting, sitting_intake
from speakscore.workflow.sitting_intake import DEFAULT_LIFETIME, MAX_LIFETIME, Enrolment

router = APIRouter(prefix="/v1/tests", tags=["tests"])


class Life(BaseModel):
    model_config = ConfigDict(extra="forbid")

    expires_in_s: int = Field(
        int(DEFAULT_LIFETIME.total_seconds()), ge=1, le=int(MAX_LIFETIME.total_seconds()), strict=True
    )


class CandidateFields(BaseModel):
    speaker: Name | None = Field(None, description="The candidate. Each answer is stored under it.")
    group: Name | None = None
    callback_url: Text | None = Field(None, description="Where the report is sent.")
    metadata: dict[str, Any] = Field({}, description="Echoed in the report.")


class Start(Life, CandidateFields):
    form: Name


class Collection(Cuts, CandidateFields):
    responses: list[Name] = Field(
        min_length=1, max_length=MAX_LENGTH, description="Answers' ids, in any order."
    )
    form: Name | None = Field(None, description="If they are for its items. It gives weights and cut scores.")
    weights: dict[Name, Weight] = Field({}, description="By id, where one is not 1.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(set(self.responses)) < len(self.responses):
            raise ValueError("an answer is listed twice")
        if unknown := self.weights.keys() - set(self.responses):
            raise ValueError(f"weights names {min(unknown)!r}, which is not among the responses")
        if self.form and (self.weights or self.cut_scores or not self.review_borderline):
            raise ValueError("a form gives its own weights and cut scores, so leave out either them or it")
        return self


class ReportPage(BaseModel):
    items: list[Report]
    next_cursor: str | None = Field(description="Send it as `cursor` for the next page. Null on the last.")


def _invitation(request: Request, sitting: Sitting, token: str) -> Invitation:
    link = candidate_link(str(request.base_url), token)
    return Invitation(id=sitting.id, link=link, expires_at=sitting.expires_at)


@router.post("", status_code=201)
def start_test(
    request: Request, reply: Response, store: StoreDep, tenant: Tenant, start: Start
) -> Invitation:
    """Start a test for one candidate. No item is drawn until the first `next`."""
    enrolment = Enrolment(start.form, start.speaker, start.group, start.callback_url or None, start.metadata)
    sitting, token = sitting_intake.start(store, tenant, enrolment, timedelta(seconds=start.expires_in_s))
    reply.headers["Location"] = f"{router.prefix}/{sitting.id}"
    return _invitation(request, sitting, token)


@router.post("/collect", status_code=201)
async def collect_test(
    request: Request, reply: Response, store: StoreDep, tenant: Tenant, given: Collection, wait: Wait = 0
) -> Report:
    """Make a test of answers that were already submitted. Sending the same again gives the same test."""
    enrolment = Enrolment(
        given.form or "", given.speaker, given.group, given.callback_url or None, given.metadata
    )
    weights = dict.fromkeys(given.responses, 1.0) | given.weights
    cuts = Cuts(**{name: getattr(given, name) for name in Cuts.model_fields})
    sitting = await run_in_threadpool(collecting.collect, store, tenant, enrolment, weights, cuts)
    reply.headers["Location"] = f"{router.prefix}/{sitting.id}"
    return (await steps.awaited(request, sitting, wait)).report


@router.get("")
def list_tests(
    store: StoreDep,
    tenant: Tenant,
    form: Name | None = None,
    speaker: Name | None = None,
    speaker_contains: Annotated[Keyword | None, Query(description="Part of the id, in any case.")] = None,
    provisional: Annotated[bool | None, Query(description="With either value, only ended tests.")] = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    cursor: Name | None = None,
) -> ReportPage:
    """List tests' reports, newest first."""
    filters = sittings.SittingFilter(form, speaker, speaker_contains, provisional)
    with store.read() as conn:
        listed = sittings.listing(conn, tenant, filters, cursor, limit + 1)
    next_cursor = listed[limit - 1].id if len(listed) > limit else None
    return ReportPage(items=[sitting.report for sitting in listed[:limit]], next_cursor=next_cursor)


@router.get("/{test_id}")
async def get_test(request: Request, store: StoreDep, tenant: Tenant, test_id: str, wait: Wait = 0) -> Report:
    """Get a test's report, also while the test is under way."""
    sitting = await run_in_threadpool(steps.read, store, tenant, test_id)
    return (await steps.awaited(request, sitting, wait)).report


@router.get("/{test_id}/report.html", response_class=HTMLResponse)
def get_printable_report(store: StoreDep, tenant: Tenant, test_id: str) -> HTMLResponse:
    """Get an ended test's report as one page for the candidate, to print or to send."""
    return printable_report(store, steps.read(store, tenant, test_id))


@router.post("/{test_id}/next")
def next_question(store: StoreDep, tenant: Tenant, test_id: str) -> Step:
    """Get the question to answer now. It stays the same until it is answered."""
    return steps.next_step(store, tenant, test_id)


@router.post("/{test_id}/answers", status_code=202)
async def answer_question(
    request: Request,
    store: StoreDep,
    tenant: Tenant,
    test_id: str,
    turn: Annotated[int, Form()],
    audio: UploadFile,
    wait: Wait = 0,
) -> Step:
    """Submit a turn's recording. Resending it changes nothing, and a different one is refused."""
    sitting = await run_in_threadpool(steps.read, store, tenant, test_id)
    sitting = await run_in_threadpool(sitting_intake.answer, store, sitting, turn, await audio.read())
    return steps.step(await steps.awaited(request, sitting, wait))


@router.post("/{test_id}/link")
def renew_link(request: Request, store: StoreDep, tenant: Tenant, test_id: str, life: Life) -> Invitation:
    """Replace the candidate's link. It reopens a test that expired, or is provisional as `technical`."""
    return _invitation(
        request, *sitting_intake.renew(store, tenant, test_id, timedelta(seconds=life.expires_in_s))
    )


@router.delete("/{test_id}", status_code=204)
def erase_test(store: StoreDep, tenant: Tenant, test_id: str, keep_answers: bool = False) -> None:
    """Erase the test, its callbacks and, unless they are to be kept, its answers."""
    sitting_intake.erase(store, tenant, test_id, keep_answers=keep_answers)
