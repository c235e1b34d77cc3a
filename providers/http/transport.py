"""The one place where calls to providers meet the network. No HTTP library's exception leaves it."""

import json
import os
import ssl
import zlib
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address, ip_network
from urllib.parse import urlencode
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport
from socksio import SOCKSError

from fairshare.errors import raise_if_out_of_files
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.http.body import TLS_FAILED, BodyError, involves_tls, read_reply, tls_context
from providers.http.unproxied import UnproxiedPool

MAX_REPLY_BYTES = 8 * 1024 * 1024

_MIN_SECRET_CHARS = 12  # a shorter key is not redacted, since it could be an ordinary word in a result
_KEEPALIVE_SECONDS = 30
_LIMITS = httpx.Limits(max_connections=None, keepalive_expiry=_KEEPALIVE_SECONDS)
_HEADERS = {"user-agent": "bowen", "accept": "application/json", "accept-encoding": "gzip"}
_FAULTS = (httpx.HTTPError, httpx.InvalidURL, aiohttp.ClientError, SOCKSError, OSError, UnicodeError, zlib.error)


class HttpTransport:
    """Shared connection pools, one for each proxy and one for calls without any.

    It uses httpx's transports without its client: a client would follow cookies from one key to the next.
    """

    def __init__(self, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self._transports: dict[str, httpx.AsyncBaseTransport] = {"": transport} if transport else {}
        self._injected = transport is not None
        self._unproxied: UnproxiedPool | None = None

    async def send(self, call: Call, proxy: str = "", secret: str = "") -> Reply:
        """Sends a call. If the provider echoes the `secret`, it is removed before anything reads the reply."""
        try:
            url, headers, body = _encoded(call)
            proxy = proxy or _proxy_from_environment(call.url)
            if proxy or self._injected:
                reply = await self._send_by_httpx(httpx.Request(call.method, url, headers=headers, content=body), proxy)
            else:
                self._unproxied = self._unproxied or UnproxiedPool(_tls(), _KEEPALIVE_SECONDS)
                reply = await self._unproxied.send(call.method, url, headers, body, MAX_REPLY_BYTES)
        except BodyError as error:
            raise ProviderError(Outcome.OUTAGE, f"the reply {error}") from None
        except _FAULTS as error:
            raise_if_out_of_files(error)
            raise ProviderError(Outcome.OUTAGE, _describe(error, proxy)) from error
        if len(secret) >= _MIN_SECRET_CHARS:
            reply.body = reply.body.replace(secret.encode(), b"[key]")
        return reply

    async def close(self) -> None:
        while self._transports:
            await self._transports.popitem()[1].aclose()
        if pool := self._unproxied:
            self._unproxied = None
            await pool.aclose()

    async def _send_by_httpx(self, request: httpx.Request, proxy: str) -> Reply:
        response = await self._transport(proxy).handle_async_request(request)
        try:
            assert isinstance(response.stream, httpx.AsyncByteStream)
            return await read_reply(response.status_code, response.headers.raw, response.stream, MAX_REPLY_BYTES)
        finally:
            await response.aclose()

    def _transport(self, proxy: str) -> httpx.AsyncBaseTransport:
        if proxy not in self._transports:
            # aiohttp's pool is several times cheaper than httpx's own, but speaks no SOCKS.
            kind = httpx.AsyncHTTPTransport if proxy.startswith("socks") else AiohttpTransport
            self._transports[proxy] = kind(verify=_tls(), limits=_LIMITS, proxy=_proxy(proxy))
        return self._transports[proxy]


def _encoded(call: Call) -> tuple[str, dict[str, str], bytes | None]:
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
    return f"{call.url}?{urlencode(call.params)}" if call.params else call.url, headers, body


def _describe(error: Exception, proxy: str) -> str:
    """Names the fault without the library's text, which can hold the query or a proxy's password."""
    cause = error if isinstance(error, aiohttp.ClientError) else error.__cause__ or error
    if isinstance(cause, aiohttp.ClientSSLError) or involves_tls(error):
        return TLS_FAILED
    if isinstance(error, httpx.ProxyError | SOCKSError) or isinstance(cause, aiohttp.ClientProxyConnectionError):
        return "the proxy refused the connection"
    if proxy.startswith("socks") and isinstance(error, httpx.ConnectError):
        return "the proxy refused the connection"
    if isinstance(cause, aiohttp.ClientConnectorDNSError):
        return "the host name does not resolve"
    if isinstance(cause, aiohttp.ClientConnectorError):
        return "cannot connect"
    return f"the connection failed ({type(cause).__name__})"


@lru_cache(maxsize=512)
def _proxy_from_environment(url: str) -> str:
    parsed, proxies = httpx.URL(url), getproxies()
    proxy = proxies.get(parsed.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parsed.netloc.decode()) or _in_networks(parsed.host, proxies.get("no", "")):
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


def _proxy(url: str) -> httpx.Proxy:
    try:
        return httpx.Proxy(url)
    except (ValueError, httpx.InvalidURL):
        raise ProviderError(Outcome.OUTAGE, "the proxy's address must be an http, https or socks5 URL") from None


def _tls() -> ssl.SSLContext:
    try:
        return tls_context(os.environ.get("SSL_CERT_FILE"))
    except OSError as error:
        raise_if_out_of_files(error)
        raise ProviderError(Outcome.OUTAGE, "SSL_CERT_FILE names no readable file of PEM certificates") from None
