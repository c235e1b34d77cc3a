"""The one way to fetch a URL that a caller supplied: public addresses only, with a cap on size."""

import asyncio
import os
import ssl
import zlib
from collections.abc import Awaitable, Callable
from functools import cache
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import NamedTuple

import drawbridge
import httpx
from django.conf import settings

# Its client keeps cookies and spells the Host of an international name wrongly, so only its check is used.
from drawbridge._validator import resolve_and_validate

from providers.http.body import TLS_FAILED, BodyError, check_size, involves_tls, read_body, tls_context

MAX_PAGE_BYTES = 5 * 1024 * 1024
AGENT = "Bowen"

_MAX_REDIRECTS = 5
_HEADERS = {
    "user-agent": f"Mozilla/5.0 (compatible; {AGENT})",
    "accept": "text/html, application/xhtml+xml, text/*;q=0.9, */*;q=0.1",
    "accept-encoding": "gzip",
}
_PORTS = frozenset({80, 443, *range(1024, 65536)})
# Not public either, and missing from the library's list. The first is Azure's host agent.
_ALSO_PRIVATE = frozenset(map(ip_network, ("168.63.129.16/32", "192.88.99.0/24", "::/3", "4000::/2", "8000::/1")))
_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # spares a plain request the loading of certificates
_MAYBE_TEXT = ("json", "xml", "yaml", "javascript", "octet-stream")  # the last is any file that a server cannot name
_RESERVED_NAMES = (".example", ".invalid")


class PageError(Exception):
    """Why one URL could not be read, in words for the caller."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Fetched(NamedTuple):
    url: str  # after redirects
    media_type: str
    charset: str | None
    body: bytes


async def fetch(url: str, before_each: Callable[[str], Awaitable[None]] | None = None) -> Fetched:
    """Raises PageError. `before_each` sees every URL on the way, and may wait or refuse. The caller limits the time."""
    try:
        target = httpx.URL(url)
        for _ in range(_MAX_REDIRECTS + 1):
            if target.scheme not in ("http", "https") or not target.host:
                raise PageError("it redirects to an address that is not http or https")
            if before_each:
                await before_each(str(target))
            reply = await _get(target)
            if isinstance(reply, Fetched):
                return reply
            target = target.join(reply)
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, zlib.error) as error:
        raise PageError(_describe(error)) from error
    raise PageError(f"it redirects more than {_MAX_REDIRECTS} times")


async def vetted_address(host: str, port: int) -> str:
    """The address to connect to. A name is looked up once, and refused if any of its addresses is private."""
    if settings.BOWEN_DEMO:
        raise PageError("the demo makes no outside call")
    if host.rstrip(".").endswith(_RESERVED_NAMES):
        raise PageError("the host name is a reserved one, which leads nowhere")
    try:
        return await resolve_and_validate(host, port, _policy(tuple(settings.BOWEN_FETCH_ALLOW)))
    except drawbridge.BlockedAddressError:
        # Without the address that the name led to, which would map the network for the caller.
        raise PageError(f"{host} is at a private or reserved address, outside BOWEN_FETCH_ALLOW") from None
    except drawbridge.UnsafePortError:
        raise PageError(f"port {port} is not a web port") from None
    except drawbridge.DrawbridgeDNSError:
        raise PageError("the host name does not resolve") from None


@cache
def _policy(allowed: tuple[IPv4Network | IPv6Network, ...]) -> drawbridge.Policy:
    return drawbridge.Policy(allow_ports=_PORTS, ip_allowlist=frozenset(allowed), ip_blocklist=_ALSO_PRIVATE)


async def _get(url: httpx.URL) -> Fetched | str:
    """The page, or where it redirects to."""
    host = url.raw_host.decode()
    address = await vetted_address(host, url.port or (443 if url.scheme == "https" else 80))
    request = httpx.Request(
        "GET",
        url.copy_with(host=address),
        headers={"host": url.netloc.decode(), **_HEADERS},
        extensions={"sni_hostname": host.rstrip(".")},
    )
    tls = await asyncio.to_thread(tls_context, os.environ.get("SSL_CERT_FILE")) if url.scheme == "https" else _NO_TLS
    # A connection of its own: a pool would take two names at one address for the same server.
    async with httpx.AsyncHTTPTransport(verify=tls) as transport:
        response = await transport.handle_async_request(request)
        if response.has_redirect_location:
            return response.headers["location"]
        if not response.is_success:
            raise PageError(f"HTTP {response.status_code}", response.status_code)
        media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        if media_type and not media_type.startswith("text/") and not media_type.endswith(_MAYBE_TEXT):
            raise PageError(f"the page is not text but {media_type[:60]}")
        return Fetched(str(url), media_type, response.charset_encoding, await _body(response))


async def _body(response: httpx.Response) -> bytes:
    try:
        check_size(int(response.headers.get("content-length", 0)), MAX_PAGE_BYTES)
        return await read_body(response, response.headers.get("content-encoding", ""), MAX_PAGE_BYTES)
    except BodyError as error:
        raise PageError(f"the page {error}") from None


def _describe(error: Exception) -> str:
    if involves_tls(error):
        return TLS_FAILED
    if isinstance(error, httpx.ConnectError):
        return "cannot connect"
    if isinstance(error, httpx.InvalidURL | ValueError):
        return "the address, or one that it redirects to, is malformed"
    return f"the connection failed ({type(error).__name__})"
