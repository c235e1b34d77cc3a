"""Decides which addresses a URL that a caller supplied may lead to: public ones, and those the operator allows."""

import os
from functools import cache
from ipaddress import IPv4Network, IPv6Network, ip_network

import drawbridge
from django.conf import settings

# Its client keeps cookies and spells the Host of an international name wrongly, so only its check is used.
from drawbridge._validator import resolve_and_validate

from providers.direct.addresses import looks_private
from providers.direct.values import PageError

_PORTS = frozenset({80, 443, *range(1024, 65536)})
# Not public either, and missing from the library's list. The first is Azure's host agent.
_ALSO_PRIVATE = frozenset(map(ip_network, ("168.63.129.16/32", "192.88.99.0/24", "::/3", "4000::/2", "8000::/1")))
_RESERVED_NAMES = (".example", ".invalid")


async def vetted_address(host: str, port: int, *, proxied: bool = False, public_only: bool = False) -> str:
    """The address to connect to. A name is looked up once, and refused if any of its addresses is private.

    A proxy is given the name itself, even one that only the proxy can resolve, unless that looks private.
    """
    if settings.BOWEN_DEMO:
        raise PageError("the demo makes no outside call")
    if host.rstrip(".").endswith(_RESERVED_NAMES):
        raise PageError("the host name is a reserved one, which leads nowhere")
    try:
        address = await resolve_and_validate(
            host, port, _policy(() if public_only else tuple(settings.BOWEN_FETCH_ALLOW))
        )
    except drawbridge.BlockedAddressError:
        # Without the address that the name led to, which would map the network for the caller.
        outside = "" if public_only else ", outside BOWEN_FETCH_ALLOW"
        raise PageError(f"{host} is at a private or reserved address{outside}") from None
    except drawbridge.UnsafePortError:
        raise PageError(f"port {port} is not a web port") from None
    except drawbridge.DrawbridgeDNSError:
        os.close(os.open(os.devnull, os.O_RDONLY))  # a resolver with no file descriptor says "unknown name" too
        if not proxied or looks_private(f"//{host}"):
            raise PageError("the host name does not resolve") from None
        return host
    return host if proxied else address


@cache
def _policy(allowed: tuple[IPv4Network | IPv6Network, ...]) -> drawbridge.Policy:
    return drawbridge.Policy(allow_ports=_PORTS, ip_allowlist=frozenset(allowed), ip_blocklist=_ALSO_PRIVATE)
