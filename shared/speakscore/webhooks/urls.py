"""Which addresses a callback may be sent to.

A callback URL comes from a tenant, and the request is made from inside the operator's network.
"""

import socket
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Self

import httpx

from speakscore.errors import SpeakscoreError
from speakscore.settings import load_settings
from speakscore.settings.callbacks import CallbackSettings

Address = IPv4Address | IPv6Address

MAX_URL_LENGTH = 2000
DEFAULT_PORTS = {"http": 80, "https": 443}

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Python before 3.11.10 calls most of this block global.
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")


class CallbackRefused(SpeakscoreError):
    """The URL cannot receive callbacks."""

    code = "callback_refused"


def is_public(address: Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if carried := address.ipv4_mapped or address.sixtofour:
        return is_public(carried)
    return address in _GLOBAL_UNICAST and address.is_global


def host_of(url: httpx.URL) -> str:
    return url.raw_host.decode("ascii").rstrip(".")


def port_of(url: httpx.URL) -> int:
    return DEFAULT_PORTS[url.scheme] if url.port is None else url.port


def literal_address(host: str) -> Address | None:
    """The address that a host stands for without asking DNS, in any spelling that a resolver takes."""
    if host == "localhost" or host.endswith(".localhost"):
        return IPv4Address("127.0.0.1")
    try:
        return ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return None


@dataclass(frozen=True)
class AllowedHost:
    """One entry of the allow list: a name, an address or a network, on one port or on all."""

    target: str | IPv4Network | IPv6Network
    port: int | None = None

    @classmethod
    def parse(cls, entry: str) -> Self:
        try:
            return cls(ip_network(entry, strict=False))
        except ValueError:
            pass
        fault = SpeakscoreError(
            f"SPEAKSCORE_CALLBACK_ALLOWED_HOSTS holds {entry!r}, which is not a host, host:port or network"
        )
        if any(mark in entry for mark in "/*@ "):
            raise fault
        try:
            url = httpx.URL(f"//{entry}")
        except httpx.InvalidURL:
            raise fault from None
        try:
            return cls(ip_network(host_of(url)), url.port)
        except ValueError:
            return cls(host_of(url), url.port)

    def covers(self, url: httpx.URL, address: Address) -> bool:
        if self.port not in (None, port_of(url)):
            return False
        return self.target == host_of(url) if isinstance(self.target, str) else address in self.target


@dataclass(frozen=True)
class Guard:
    allowed: tuple[AllowedHost, ...] = ()

    @classmethod
    def allowing(cls, hosts: str) -> Self:
        """Build a guard from the setting's comma-separated list of allowed hosts."""
        return cls(tuple(AllowedHost.parse(entry.strip()) for entry in hosts.split(",") if entry.strip()))

    def check(self, text: str) -> httpx.URL:
        """Refuse what can be refused without DNS. The sender checks the resolved addresses each time."""
        url = _parse(text)
        if (address := literal_address(host_of(url))) is not None:
            self.permitted(url, [address])
        return url

    def permitted(self, url: httpx.URL, addresses: list[Address]) -> list[Address]:
        """Return the addresses that may be connected to, or raise `CallbackRefused` if there are none."""
        kept = [a for a in addresses if is_public(a) or any(host.covers(url, a) for host in self.allowed)]
        if not kept:
            # The address is left out: it would tell a tenant what a name means inside the network.
            raise CallbackRefused(
                f"callback_url's host {host_of(url)!r} is not a public address, "
                "and is not listed in SPEAKSCORE_CALLBACK_ALLOWED_HOSTS"
            )
        return kept


def check(text: str) -> None:
    """Refuse, at submission, a URL that this service's settings would never send to."""
    Guard.allowing(load_settings(CallbackSettings).callback_allowed_hosts).check(text)


def origin(text: str) -> str:
    url = _parse(text)
    return f"{url.scheme}://{host_of(url)}:{port_of(url)}"


def _parse(text: str) -> httpx.URL:
    if len(text) > MAX_URL_LENGTH:
        raise CallbackRefused(f"callback_url has {len(text)} characters; the limit is {MAX_URL_LENGTH}")
    try:
        url = httpx.URL(text)
        named = bool(url.host and host_of(url)) and "%" not in host_of(url)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise CallbackRefused(f"callback_url is not a URL: {error}") from None
    if url.scheme not in DEFAULT_PORTS or not named:
        raise CallbackRefused("callback_url must start with https:// or http:// and name a host")
    if not 0 < port_of(url) < 65536:
        raise CallbackRefused(f"callback_url's port {url.port} is not between 1 and 65535")
    if url.userinfo:
        raise CallbackRefused("callback_url must not hold a user name or password; verify the signature")
    return url
