"""Middleware that checks the API key and its role, the rate limit and the size before a body is read.

FastAPI would run an authentication dependency only after taking in the whole upload.
"""

import hmac
import time
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from speakscore.audio import decoding
from speakscore.errors import Forbidden, RateLimited, Refusal, Unauthorised
from speakscore.ingest import access
from speakscore.ingest.problems import refusal
from speakscore.ingest.routes import routers
from speakscore.models import archives
from speakscore.responses.store import Store
from speakscore.tenants import keys
from speakscore.tenants.keys import Caller
from speakscore.tenants.queries import DEFAULT_TENANT

_MB = 2**20
_BURST_S = 5


class TooLarge(Refusal):
    status, code = 413, "too_large"


@dataclass
class _Bucket:
    tokens: float
    filled_at: float


class RateLimit:
    """A token bucket for each tenant, in this process."""

    def __init__(self, per_s: float) -> None:
        self._per_s = per_s
        self._burst = max(1.0, per_s * _BURST_S)
        self._buckets: dict[str, _Bucket] = {}

    def take(self, tenant: str) -> None:
        moment = time.monotonic()
        bucket = self._buckets.setdefault(tenant, _Bucket(self._burst, moment))
        bucket.tokens = min(self._burst, bucket.tokens + (moment - bucket.filled_at) * self._per_s)
        bucket.filled_at = moment
        if bucket.tokens < 1:
            error = RateLimited(f"The limit is {self._per_s:g} requests a second for each tenant.")
            error.retry_after_s = int((1 - bucket.tokens) / self._per_s) + 1
            raise error
        bucket.tokens -= 1


def _size_limit(path: str, headers: Headers) -> int:
    if path == "/v1/models":
        return archives.MAX_BYTES
    return decoding.MAX_BYTES if headers.get("content-type", "").lower().startswith("multipart/") else 4 * _MB


def _limited(receive: Receive, headers: Headers, limit: int) -> Receive:
    detail, allowed = (
        f"The request is larger than {limit // _MB} MB.",
        limit + _MB,
    )  # room for a form's fields
    stated = headers.get("content-length", "")
    if stated.isdecimal() and int(stated) > allowed:
        raise TooLarge(detail)
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > allowed:
            raise HTTPException(413, detail)  # the one kind that FastAPI lets through its parser
        return message

    return counting


class Gate:
    def __init__(self, app: ASGIApp, store: Store) -> None:
        self._app = app
        self._store = store
        self._rate = RateLimit(store.settings.rate_limit_per_s)
        self._routes = [route for router in routers() for route in router.routes]
        self._default_digest = keys.digest(keys.default_key(store.settings))

    def _look_up(self, key: str, scope: Scope) -> Caller | None:
        with self._store.read() as conn:
            if (caller := keys.identify(conn, key)) is None:
                return None
            try:
                access.authorise(conn, self._routes, scope, caller)
            except Forbidden:
                if scope["path"].startswith("/v1/"):
                    raise
                return None  # the route is open to anyone, and the key adds nothing there
            return caller

    async def _identify(self, scope: Scope) -> Caller | None:
        """Return whose key the request has. Raises `Forbidden` if the key's role does not allow it."""
        scheme, _, key = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (key := key.strip()):
            return None
        if hmac.compare_digest(keys.digest(key), self._default_digest):
            return Caller(DEFAULT_TENANT, operator=True)
        return await run_in_threadpool(self._look_up, key, scope)

    async def _admit(self, scope: Scope, receive: Receive) -> Receive:
        headers, path = Headers(scope=scope), scope["path"]
        if "\0" in path or b"%00" in scope["query_string"]:
            raise Refusal("The address holds a NUL character.")  # which PostgreSQL cannot even compare
        caller = scope.setdefault("state", {})["caller"] = await self._identify(scope)
        if path.startswith("/v1/"):
            if caller is None:
                raise Unauthorised("Send a valid API key, as `Authorization: Bearer KEY`.")
            if scope["method"] == "POST":
                self._rate.take(caller.tenant)
        if scope["method"] in ("POST", "PUT"):
            scope["app"].state.pacer.note_upload()
        return _limited(receive, headers, _size_limit(path, headers))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            try:
                receive = await self._admit(scope, receive)
            except Refusal as error:
                return await refusal(error)(scope, receive, send)
        return await self._app(scope, receive, send)
