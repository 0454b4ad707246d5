"""What a route can ask for. These are coroutines so that they cost no trip to a thread."""

from typing import Annotated

from fastapi import Depends, Request, Security
from fastapi.security import HTTPBearer

from speakscore.ingest.fields import Moment, Name
from speakscore.store.errors import Forbidden, Unauthorised
from speakscore.store.handle import Store
from speakscore.store.keys import Caller
from speakscore.store.responses import Filter, Status

# Only for the OpenAPI document: the gate has checked the key by now.
_BEARER = Security(HTTPBearer(auto_error=False, scheme_name="ApiKey"))


def _caller(request: Request) -> Caller:
    if request.state.caller is None:
        raise Unauthorised("Send a valid API key, as `Authorization: Bearer KEY`.")
    return request.state.caller


async def _store(request: Request) -> Store:
    return request.app.state.store


async def _tenant(request: Request, _: Annotated[object, _BEARER]) -> str:
    return _caller(request).tenant


async def _operator(request: Request, _: Annotated[object, _BEARER]) -> Caller:
    if not (caller := _caller(request)).operator:
        raise Forbidden("This needs an operator's key.")
    return caller


async def _filter(
    status: Status | None = None,
    speaker: Name | None = None,
    item_id: Name | None = None,
    needs_review: bool | None = None,
    updated_since: Moment | None = None,
) -> Filter:
    return Filter(status, speaker, item_id, needs_review, updated_since)


Wanted = Annotated[Filter, Depends(_filter)]
StoreDep = Annotated[Store, Depends(_store)]
Tenant = Annotated[str, Depends(_tenant)]
Operator = Annotated[Caller, Depends(_operator)]
