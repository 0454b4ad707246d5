"""One signed request to one receiver."""

import asyncio
import socket
import ssl
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from ipaddress import ip_address

import httpx
from standardwebhooks import Webhook

from speakscore.callbacks.backoff import parse_retry_after
from speakscore.webhooks.urls import Address, CallbackRefused, Guard, host_of

Resolver = Callable[[str], Awaitable[list[Address]]]

CONNECT_TIMEOUT_S = 5.0
BODY_TIMEOUT_S = 0.5
MAX_BODY_BYTES = 65536


@dataclass(frozen=True)
class Reply:
    """A status from the receiver, or the reason that there was none."""

    status: int | None = None
    error: str | None = None
    retry_after_s: float | None = None

    @property
    def delivered(self) -> bool:
        return self.status is not None and httpx.codes.is_success(self.status)

    @property
    def gone(self) -> bool:
        return self.status == httpx.codes.GONE


def signed_headers(event_id: str, body: bytes, secrets: Sequence[str], now: datetime) -> dict[str, str]:
    """The Standard Webhooks headers, with one signature for each secret that is in force."""
    return {
        "webhook-id": event_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(secret).sign(event_id, now, body) for secret in secrets),
    }


async def resolve_by_system(host: str) -> list[Address]:
    addresses = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [ip_address(address[0]) for *_, address in addresses]


@dataclass(frozen=True)
class Sender:
    guard: Guard
    timeout_s: float
    resolve: Resolver = resolve_by_system
    tls: ssl.SSLContext = field(default_factory=httpx.create_ssl_context)

    async def send(self, url: str, event_id: str, body: bytes, secrets: Sequence[str]) -> Reply:
        headers = {
            "content-type": "application/json",
            "user-agent": "speakscore",
            **signed_headers(event_id, body, secrets, datetime.now(UTC)),
        }
        try:
            # One deadline for everything: a receiver that drips bytes never trips a read timeout.
            async with asyncio.timeout(self.timeout_s):
                return await self._post(self.guard.check(url), headers, body)
        except CallbackRefused as error:
            return Reply(error=str(error))
        except TimeoutError:
            return Reply(error=f"no reply within {self.timeout_s:g} s")
        except (socket.gaierror, UnicodeError) as error:
            return Reply(error=f"the host name did not resolve: {error}")
        except httpx.RemoteProtocolError:
            # The error quotes what was received, which must not reach a tenant's log.
            return Reply(error="the receiver closed the connection or did not reply in HTTP")
        except (httpx.TransportError, OSError) as error:
            return Reply(error=f"{type(error).__name__}: {error}".removesuffix(": "))

    async def _post(self, url: httpx.URL, headers: dict[str, str], body: bytes) -> Reply:
        resolved = await self.resolve(url.raw_host.decode("ascii"))
        *others, last = self.guard.permitted(url, resolved)
        for address in others:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await self._post_to(address, url, headers, body)
        return await self._post_to(last, url, headers, body)

    async def _post_to(self, address: Address, url: httpx.URL, headers: dict[str, str], body: bytes) -> Reply:
        # The connection goes to the address that was checked, so a second DNS answer cannot move it.
        # A bare transport follows no redirect and uses no proxy; one for each request keeps a connection
        # that was verified for one name from serving another at the same address.
        request = httpx.Request(
            "POST",
            url.copy_with(host=str(address)),
            headers={"host": url.netloc.decode("ascii"), "connection": "close", **headers},
            content=body,
            extensions={"sni_hostname": host_of(url), "timeout": {"connect": CONNECT_TIMEOUT_S}},
        )
        async with httpx.AsyncHTTPTransport(verify=self.tls) as transport:
            response = await transport.handle_async_request(request)
            await _discard_body(response)
        retry_after_s = parse_retry_after(response.headers.get("retry-after", ""), datetime.now(UTC))
        return Reply(status=response.status_code, retry_after_s=retry_after_s)


async def _discard_body(response: httpx.Response) -> None:
    """Read and drop the body: closing with unread bytes would log a connection reset at the receiver."""
    with suppress(TimeoutError, httpx.TransportError, OSError):
        async with asyncio.timeout(BODY_TIMEOUT_S):
            async for _ in response.aiter_raw():
                if response.num_bytes_downloaded > MAX_BODY_BYTES:
                    break
