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

from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.http.body import TLS_FAILED, BodyError, involves_tls, read_body, tls_context
from providers.workers.errors import raise_if_out_of_files

MAX_REPLY_BYTES = 8 * 1024 * 1024

_MIN_SECRET_CHARS = 12  # a shorter one could be an ordinary word in a result
_LIMITS = httpx.Limits(max_connections=None, keepalive_expiry=30)
_HEADERS = {"user-agent": "bowen", "accept": "application/json", "accept-encoding": "gzip"}
_FAULTS = (httpx.HTTPError, httpx.InvalidURL, aiohttp.ClientError, SOCKSError, OSError, UnicodeError, zlib.error)


class HttpTransport:
    """Shared connection pools, one for each proxy.

    It uses httpx's transports without its client: a client would follow cookies from one key to the next.
    """

    def __init__(self, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self._transports: dict[str, httpx.AsyncBaseTransport] = {"": transport} if transport else {}

    async def send(self, call: Call, proxy: str = "", secret: str = "") -> Reply:
        """Sends a call. If the provider echoes the `secret`, it is removed before anything reads the reply."""
        try:
            request = _request(call)
            proxy = proxy or _proxy_from_environment(call.url)
            response = await self._transport(proxy).handle_async_request(request)
            try:
                reply = await _read(response)
            finally:
                await response.aclose()
        except _FAULTS as error:
            raise_if_out_of_files(error)
            raise ProviderError(Outcome.OUTAGE, _describe(error, proxy)) from error
        if len(secret) >= _MIN_SECRET_CHARS:
            reply.body = reply.body.replace(secret.encode(), b"[key]")
        return reply

    async def close(self) -> None:
        while self._transports:
            await self._transports.popitem()[1].aclose()

    def _transport(self, proxy: str) -> httpx.AsyncBaseTransport:
        if proxy not in self._transports:
            # aiohttp's pool is several times cheaper than httpx's own, but speaks no SOCKS.
            kind = httpx.AsyncHTTPTransport if proxy.startswith("socks") else AiohttpTransport
            self._transports[proxy] = kind(verify=_tls(), limits=_LIMITS, proxy=_proxy(proxy) if proxy else None)
        return self._transports[proxy]


def _request(call: Call) -> httpx.Request:
    headers = _HEADERS | {name.lower(): value for name, value in call.headers.items()}
    content = None
    if call.json is not None:
        content = json.dumps(call.json).encode()
        headers["content-type"] = "application/json"
    elif call.form is not None:
        content = urlencode(call.form).encode()
        headers["content-type"] = "application/x-www-form-urlencoded"
    url = httpx.URL(f"{call.url}?{urlencode(call.params)}") if call.params else _parsed(call.url)
    return httpx.Request(call.method, url, headers=headers, content=content)


async def _read(response: httpx.Response) -> Reply:
    headers = {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in response.headers.raw}
    try:
        body = await read_body(response, headers.get("content-encoding", ""), MAX_REPLY_BYTES)
    except BodyError as error:
        raise ProviderError(Outcome.OUTAGE, f"the reply {error}") from None
    return Reply(response.status_code, body, headers)


def _describe(error: Exception, proxy: str) -> str:
    """Names the fault without the library's text, which can hold the query or a proxy's password."""
    cause = error.__cause__ or error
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
def _parsed(url: str) -> httpx.URL:
    return httpx.URL(url)


@lru_cache(maxsize=512)
def _proxy_from_environment(url: str) -> str:
    parsed, proxies = _parsed(url), getproxies()
    proxy = proxies.get(parsed.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parsed.netloc.decode()) or _in_networks(parsed.host, proxies.get("no", "")):
        return ""
    # Desktops write socks:// for version 5.
    return proxy.replace("socks://", "socks5://", 1) if "://" in proxy else f"http://{proxy}"


def _in_networks(host: str, no_proxy: str) -> bool:
    """The standard library reads only names in NO_PROXY, and clusters list networks there too."""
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
