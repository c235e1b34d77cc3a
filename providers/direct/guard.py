"""Decides which addresses a URL that a caller supplied may lead to: public ones, and those the operator allows."""

import asyncio
import os
import socket
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from itertools import zip_longest

from django.conf import settings
from django.utils.module_loading import import_string

from pagetext.pages import PageError
from providers.direct.addresses import looks_private

_LOOKUP_TIMEOUT = 5.0
_MAX_ADDRESSES = 4
# Not public, although some versions of Python call them global. The first is Azure's host agent.
_ALSO_PRIVATE = (
    *map(ip_network, ("168.63.129.16/32", "192.0.0.0/24", "192.88.99.0/24", "192.175.48.0/24", "224.0.0.0/4")),
    *map(ip_network, ("::/3", "2001::/23", "2002::/16", "4000::/2", "8000::/1")),
)
_MADE_UP = (IPv4Network("198.18.0.0/15"),)  # proxy tools answer every lookup with one of these
_RESERVED_NAMES = (".example", ".invalid")

# A separate pool, so that DNS lookups which hang cannot use up the threads for database calls.
_lookups = ThreadPoolExecutor(8, "bowen-dns")


async def vetted_addresses(host: str, port: int, *, proxied: bool = False, public_only: bool = False) -> list[str]:
    """The addresses to try, in order. A name is looked up once, and refused if any of its addresses is private.

    A proxy is given the name itself, even one that only the proxy can resolve, unless that looks private.
    """
    if not (port in (80, 443) or 1024 <= port <= 65535):
        raise PageError(f"port {port} is not a web port")
    addresses: list[str] = []
    with suppress(TimeoutError):
        addresses = await import_string(settings.BOWEN_PAGE_RESOLVER)(host, port, _LOOKUP_TIMEOUT)
    if not addresses:
        # Raises if file descriptors have run out, which the resolver reports as an unknown name.
        os.close(os.open(os.devnull, os.O_RDONLY))
        if not proxied or looks_private(f"//{host}"):
            raise PageError("the host name does not resolve")
    if not all(_is_allowed(each, () if public_only else settings.BOWEN_FETCH_ALLOW) for each in addresses):
        # The message omits the resolved address, which would let the caller map the private network.
        outside = "" if public_only else ", outside BOWEN_FETCH_ALLOW"
        raise PageError(f"{host} is at a private or reserved address{outside}")
    return [host] if proxied else _families_in_turn(addresses)[:_MAX_ADDRESSES]


def _families_in_turn(addresses: list[str]) -> list[str]:
    """Alternates IPv6 and IPv4, so that a network on which one is broken soon tries the other (RFC 8305)."""
    families: dict[bool, list[str]] = {}
    for address in dict.fromkeys(addresses):
        families.setdefault(":" in address, []).append(address)
    return [address for pair in zip_longest(*families.values()) for address in pair if address]


async def resolves_privately(host: str, seconds: float = _LOOKUP_TIMEOUT) -> bool | None:
    """Whether any of the host's addresses is private, or None if the lookup takes too long."""
    try:
        addresses = await import_string(settings.BOWEN_PAGE_RESOLVER)(host, 443, min(seconds, _LOOKUP_TIMEOUT))
    except TimeoutError:
        return None
    except PageError:
        return False
    return not all(_is_allowed(each, _MADE_UP) for each in addresses)


async def look_up(host: str, port: int, seconds: float) -> list[str]:
    """The host's addresses. Raises TimeoutError, or PageError for a name that is never looked up."""
    if host.rstrip(".").endswith(_RESERVED_NAMES):
        raise PageError("the host name is a reserved one, which leads nowhere")
    with suppress(ValueError):
        return [str(ip_address(host))]
    lookup = asyncio.get_running_loop().run_in_executor(
        _lookups, socket.getaddrinfo, host, port, socket.AF_UNSPEC, socket.SOCK_STREAM
    )
    try:
        return [str(row[4][0]) for row in await asyncio.wait_for(lookup, seconds)]
    except (socket.gaierror, UnicodeError):
        return []


def _is_allowed(text: str, allowed: Iterable[IPv4Network | IPv6Network]) -> bool:
    address = ip_address(text)
    address = getattr(address, "ipv4_mapped", None) or address
    is_public = address.is_global and not any(address in network for network in _ALSO_PRIVATE)
    return is_public or any(address in network for network in allowed)
