"""Middleware that checks the API key and its role, the rate limit and the size before a body is read.

FastAPI would run an authentication dependency only after taking in the whole upload. Opening a
WebSocket counts as a POST request.
"""

import hmac
import time
from dataclasses import dataclass

from sqlalchemy import Connection
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from speakscore.audio import decoding
from speakscore.errors import Forbidden, RateLimited, Refusal, TooLarge, Unauthorised
from speakscore.ingest import access, live
from speakscore.ingest.credentials import credential
from speakscore.ingest.problems import refusal
from speakscore.ingest.routes import routers
from speakscore.models import archives
from speakscore.responses import stream_tokens
from speakscore.responses.store import Store
from speakscore.tenants import keys
from speakscore.tenants.keys import Caller
from speakscore.tenants.queries import DEFAULT_TENANT

_MB = 2**20
_BURST_S = 5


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

    def _look_up(self, digest: str, scope: Scope) -> Caller | None:
        with self._store.read() as conn:
            caller = keys.owner(conn, digest)
            if caller is None and scope["type"] == "websocket":
                caller = self._bearer_of_token(conn, digest, scope)
            if caller is None:
                return None
            try:
                access.authorise(conn, self._routes, scope, caller)
            except Forbidden:
                if scope["path"].startswith("/v1/"):
                    raise
                return None  # the route is open to anyone, and the key adds nothing there
            return caller

    def _bearer_of_token(self, conn: Connection, digest: str, scope: Scope) -> Caller | None:
        """A stream token counts as a `submit` key, for as long as the key that made it is valid."""
        token = stream_tokens.find(conn, digest)
        if token is None or not (
            token.key_digest == self._default_digest or keys.owner(conn, token.key_digest)
        ):
            return None
        scope["state"]["stream_token"] = token
        return Caller(token.tenant, operator=False, role="submit")

    async def _identify(self, scope: Scope) -> Caller | None:
        """Return whose key the request has. Raises `Forbidden` if the key's role does not allow it."""
        if not (key := credential(scope)):
            return None
        if hmac.compare_digest(digest := keys.digest(key), self._default_digest):
            return Caller(DEFAULT_TENANT, operator=True)
        return await run_in_threadpool(self._look_up, digest, scope)

    async def _admit(self, scope: Scope) -> None:
        path, state = scope["path"], scope.setdefault("state", {})
        if "\0" in path or b"%00" in scope["query_string"]:
            raise Refusal("The address holds a NUL character.")  # which PostgreSQL cannot even compare
        caller = state["caller"] = await self._identify(scope)
        method = "POST" if scope["type"] == "websocket" else scope["method"]
        if path.startswith("/v1/"):
            if caller is None:
                token = ", or a stream token that has not expired" * (scope["type"] == "websocket")
                raise Unauthorised(f"Send a valid API key, as `Authorization: Bearer KEY`{token}.")
            if method == "POST":
                self._rate.take(caller.tenant)
        if method in ("POST", "PUT"):
            scope["app"].state.pacer.note_upload()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            try:
                await self._admit(scope)
                headers = Headers(scope=scope)
                receive = _limited(receive, headers, _size_limit(scope["path"], headers))
            except Refusal as error:
                return await refusal(error)(scope, receive, send)
        elif scope["type"] == "websocket":
            try:
                await self._admit(scope)
            except Refusal as error:
                return await live.refuse(WebSocket(scope, receive, send), error)
        return await self._app(scope, receive, send)
