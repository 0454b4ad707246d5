"""The routes' dependencies. They are coroutines, which FastAPI runs without a thread switch."""

from typing import Annotated

from fastapi import Depends, Request, Security
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import ParamTypes
from fastapi.security import HTTPBearer

from speakscore.errors import Forbidden, Refusal, Unauthorised
from speakscore.ingest.fields import Moment, Name
from speakscore.responses.queries import Filter, Status
from speakscore.responses.store import Store
from speakscore.tenants.keys import Caller

# Only for the OpenAPI document: the gate has checked the key by now.
_BEARER = Security(HTTPBearer(auto_error=False, scheme_name="ApiKey"))
_QUERY = ParamTypes.query


def _caller(request: Request) -> Caller:
    if request.state.caller is None:
        raise Unauthorised("Send a valid API key, as `Authorization: Bearer KEY`.")
    return request.state.caller


async def refuse_unknown_parameters(request: Request) -> None:
    """Refuse unknown query parameters, since a misspelt filter would list, export or replay everything.

    `_` is allowed, for cache busting.
    """
    if request.query_params and request.scope["path"].startswith("/v1/"):
        parameters = get_flat_params(request.scope["route"].dependant)
        known = [param.alias for param in parameters if getattr(param.field_info, "in_", _QUERY) is _QUERY]
        if unknown := [name for name in request.query_params if name not in (*known, "_")]:
            offered = f"The parameters are: {', '.join(known)}." if known else "This route takes none."
            raise Refusal(f"There is no parameter {unknown[0][:100]!r}. {offered}")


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


FilterDep = Annotated[Filter, Depends(_filter)]
StoreDep = Annotated[Store, Depends(_store)]
Tenant = Annotated[str, Depends(_tenant)]
Operator = Annotated[Caller, Depends(_operator)]
