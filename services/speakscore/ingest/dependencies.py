"""The routes' dependencies. They are coroutines, which FastAPI runs without a thread switch."""

from typing import Annotated

from fastapi import Depends, Query, Request, Security
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import ParamTypes
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer

from speakscore.errors import Forbidden, Refusal, Unauthorised
from speakscore.ingest.fields import Keyword, Moment, Name
from speakscore.responses.queries import Filter, StatusFilter
from speakscore.responses.store import Store
from speakscore.tenants import raters
from speakscore.tenants.keys import Caller

# Only for the OpenAPI document: the gate has checked the key by now.
_BEARER = Security(HTTPBearer(auto_error=False, scheme_name="ApiKey"))
_QUERY = ParamTypes.query


def _caller(request: Request) -> Caller:
    if request.state.caller is None:
        raise Unauthorised("Send a valid API key, as `Authorization: Bearer KEY`.")
    return request.state.caller


async def refuse_unknown_parameters(request: HTTPConnection) -> None:
    """Refuse unknown query parameters, since a misspelt filter would list, export or replay everything.

    `_` is allowed, for cache busting.
    """
    if request.query_params and request.scope["path"].startswith("/v1/"):
        parameters = get_flat_params(request.scope["route"].dependant)
        known = [param.alias for param in parameters if getattr(param.field_info, "in_", _QUERY) is _QUERY]
        if unknown := [name for name in request.query_params if name not in (*known, "_")]:
            offered = f"The parameters are: {', '.join(known)}." if known else "This route takes none."
            raise Refusal(f"There is no parameter {unknown[0][:100]!r}. {offered}")


def rater_name(caller: Caller, given: str | None) -> str:
    """Return who is rating: the owner of a rater's key, or else the name that the request gives."""
    if caller.rater and given and raters.folded(given) != raters.folded(caller.rater):
        raise Forbidden(f"This key rates as {caller.rater!r}, not as {given!r}.")
    if not (name := caller.rater or given):
        raise Refusal("rater: Give the rater's name.")
    return name


async def _store(request: HTTPConnection) -> Store:
    return request.app.state.store


async def _any_caller(request: Request, _: Annotated[object, _BEARER]) -> Caller:
    return _caller(request)


async def _tenant(request: Request, _: Annotated[object, _BEARER]) -> str:
    return _caller(request).tenant


async def _operator(request: Request, _: Annotated[object, _BEARER]) -> Caller:
    if not (caller := _caller(request)).operator:
        raise Forbidden("This needs an operator's key.")
    return caller


async def _filter(
    status: Annotated[StatusFilter | None, Query(description="`unfinished` is queued or processing.")] = None,
    speaker: Name | None = None,
    item_id: Name | None = None,
    needs_review: bool | None = None,
    updated_since: Moment | None = None,
    speaker_contains: Annotated[Keyword | None, Query(description="Part of the id, in any case.")] = None,
    group: Name | None = None,
    flag: Annotated[Name | None, Query(description="A flag's code, settled or not.")] = None,
    created_since: Moment | None = None,
    created_before: Moment | None = None,
) -> Filter:
    return Filter(
        *(status, speaker, item_id, needs_review, updated_since),
        *(speaker_contains, group, flag, created_since, created_before),
    )


FilterDep = Annotated[Filter, Depends(_filter)]
StoreDep = Annotated[Store, Depends(_store)]
CallerDep = Annotated[Caller, Depends(_any_caller)]
Tenant = Annotated[str, Depends(_tenant)]
Operator = Annotated[Caller, Depends(_operator)]
