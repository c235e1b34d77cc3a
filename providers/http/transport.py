"""The one place where calls to providers meet the network. No HTTP library's exception leaves it."""

import json
import os
import ssl
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from ipaddress import ip_address, ip_network
from urllib.parse import urlencode
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from fairshare.errors import raise_if_out_of_files
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.http.body import TLS_FAILED, BodyError, decoded, involves_tls, tls_context
from providers.keys import redact

MAX_REPLY_BYTES = 8 * 1024 * 1024

_MIN_SECRET_CHARS = 12  # a shorter key is not redacted, since it could be an ordinary word in a result
_KEEPALIVE_SECONDS = 30
_HEADERS = {"user-agent": "bowen", "accept": "application/json", "accept-encoding": "gzip"}
_FAULTS = (aiohttp.ClientError, OSError, ValueError, zlib.error)

_new_pool = partial(aiohttp.TCPConnector, limit=0, keepalive_timeout=_KEEPALIVE_SECONDS)


class HttpTransport:
    """Shared connection pools, one for each proxy. They keep no cookies, which would pass from one key to the next."""

    def __init__(self, new_pool: Callable[[], aiohttp.BaseConnector] = _new_pool) -> None:
        self._new_pool = new_pool
        self._sessions: dict[str, aiohttp.ClientSession] = {}

    async def send(self, call: Call, proxy: str = "", secret: str = "") -> Reply:
        """Sends a call. If the provider echoes the `secret`, it is removed before anything reads the reply."""
        try:
            url, headers, body = _encoded(call)
            proxy = proxy or _proxy_from_environment(call.url)
            async with self._session(proxy).request(
                call.method, url, headers=headers, data=body, allow_redirects=False, ssl=_tls()
            ) as response:
                reply = await _read(response, call.on_line, secret)
        except BodyError as error:
            raise ProviderError(Outcome.OUTAGE, f"the reply {error}") from None
        except _FAULTS as error:
            raise_if_out_of_files(error)
            raise ProviderError(Outcome.OUTAGE, _describe(error)) from error
        reply.body = _without(secret, reply.body)
        return reply

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    def _session(self, proxy: str) -> aiohttp.ClientSession:
        if proxy not in self._sessions:
            through = _proxy(proxy) if proxy else None
            pool: aiohttp.BaseConnector
            if through and through.scheme.startswith("socks"):
                from providers.http.socks import SocksPool  # most installs never need its library

                pool, through = SocksPool.through(through, _KEEPALIVE_SECONDS), None
            else:
                pool = self._new_pool()
            self._sessions[proxy] = aiohttp.ClientSession(
                connector=pool,
                proxy=through,
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                timeout=aiohttp.ClientTimeout(),  # none: the balancer times each attempt
            )
        return self._sessions[proxy]


def _without(secret: str, body: bytes) -> bytes:
    return redact(body, secret) if len(secret) >= _MIN_SECRET_CHARS else body


async def _read(response: aiohttp.ClientResponse, on_line: Callable[[bytes], None] | None, secret: str) -> Reply:
    headers = {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in response.raw_headers}
    body, handed_on = bytearray(), 0
    on_line = on_line if 200 <= response.status < 300 else None
    async for piece, received in decoded(headers.get("content-encoding", ""), response.content.iter_any()):
        body += piece
        if max(len(body), received) > MAX_REPLY_BYTES:
            raise BodyError(f"is over the limit of {MAX_REPLY_BYTES >> 20} MiB")
        if on_line and b"\n" in piece:
            start, handed_on = handed_on, body.rindex(b"\n")
            for line in _without(secret, bytes(body[start:handed_on])).splitlines():
                on_line(line)
    if on_line:
        on_line(_without(secret, bytes(body[handed_on:])).strip())
    return Reply(response.status, bytes(body), headers)


def _encoded(call: Call) -> tuple[URL, dict[str, str], bytes | None]:
    """The call's address, headers and body."""
    headers = _HEADERS | {name.lower(): value for name, value in call.headers.items()}
    body = None
    if call.json is not None:
        body = json.dumps(call.json).encode()
        headers["content-type"] = "application/json"
    elif call.form is not None:
        body = urlencode(call.form).encode()
        headers["content-type"] = "application/x-www-form-urlencoded"
    "".join(headers.values()).encode("ascii")  # raises on non-ASCII, which servers read in different ways
    url = URL(call.url)
    if call.params:  # encoded here, since yarl would leave characters such as ":" and "/" bare
        url = URL(f"{url}?{urlencode(call.params)}", encoded=True)
    return url, headers, body


def _describe(error: Exception) -> str:
    """Names the fault without the library's text, which can hold the query or a proxy's password."""
    if isinstance(error, aiohttp.ClientSSLError) or involves_tls(error):
        return TLS_FAILED
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError):
        return "the proxy refused the connection"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "the host name does not resolve"
    if isinstance(error, aiohttp.ClientConnectorError):
        return "cannot connect"
    return f"the connection failed ({type(error).__name__})"


@lru_cache(maxsize=512)
def _proxy_from_environment(url: str) -> str:
    parsed, proxies = URL(url), getproxies()
    proxy = proxies.get(parsed.scheme) or proxies.get("all")
    if (
        not proxy
        or proxy_bypass(parsed.host_port_subcomponent or "")
        or _in_networks(parsed.host or "", proxies.get("no", ""))
    ):
        return ""
    # Desktop proxy settings write socks:// for SOCKS5.
    return proxy.replace("socks://", "socks5://", 1) if "://" in proxy else f"http://{proxy}"


def _in_networks(host: str, no_proxy: str) -> bool:
    """Whether the host is an IP address within a network listed in NO_PROXY.

    Clusters list networks there, but the standard library matches only names.
    """
    for entry in no_proxy.split(","):
        with suppress(ValueError):
            if ip_address(host) in ip_network(entry.strip(), strict=False):
                return True
    return False


def _proxy(url: str) -> URL:
    with suppress(ValueError):
        if (parsed := URL(url)).host and parsed.scheme in ("http", "https", "socks5", "socks5h"):
            return parsed
    raise ProviderError(Outcome.OUTAGE, "the proxy's address must be an http, https or socks5 URL")


def _tls() -> ssl.SSLContext:
    try:
        return tls_context(os.environ.get("SSL_CERT_FILE"))
    except OSError as error:
        raise_if_out_of_files(error)
        raise ProviderError(Outcome.OUTAGE, "SSL_CERT_FILE names no readable file of PEM certificates") from None
