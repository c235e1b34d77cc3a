"""The one place where calls to providers meet the network. No HTTP library's exception leaves it."""

import json
import os
import ssl
from functools import cache, lru_cache
from urllib.parse import urlencode
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply

MAX_REPLY_BYTES = 8 * 1024 * 1024

_SHORTEST_SECRET = 12  # a shorter one could be an ordinary word in a result
_LIMITS = httpx.Limits(max_connections=None, keepalive_expiry=30)
_HEADERS = {"user-agent": "bowen", "accept": "application/json", "accept-encoding": "gzip"}
# One layer of these grows a chunk a thousandfold at most; stacked layers have no such bound.
_ENCODINGS = frozenset({"", "identity", "gzip", "deflate"})


class Wire:
    """Shared connection pools, one for each proxy.

    It uses httpx's transports without its client: a client would follow cookies from one key to the next.
    """

    def __init__(self, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self._transports: dict[str, httpx.AsyncBaseTransport] = {"": transport} if transport else {}

    async def send(self, call: Call, proxy: str = "", secret: str = "") -> Reply:
        """Should the provider echo the `secret`, it is struck out before anything reads the reply."""
        try:
            request = _request(call)
            transport = self._transport(proxy or _proxy_from_environment(call.url))
            response = await transport.handle_async_request(request)
            try:
                reply = await _read(response)
            finally:
                await response.aclose()
        except (httpx.HTTPError, httpx.InvalidURL, aiohttp.ClientError, OSError, UnicodeError) as error:
            raise ProviderError(Outcome.OUTAGE, _describe(error)) from error
        if len(secret) >= _SHORTEST_SECRET:
            reply.body = reply.body.replace(secret.encode(), b"[key]")
        return reply

    async def close(self) -> None:
        while self._transports:
            await self._transports.popitem()[1].aclose()

    def _transport(self, proxy: str) -> httpx.AsyncBaseTransport:
        if proxy not in self._transports:
            # aiohttp's pool is several times cheaper than httpx's own, but speaks no SOCKS.
            kind = httpx.AsyncHTTPTransport if proxy.startswith("socks") else AiohttpTransport
            self._transports[proxy] = kind(
                verify=_tls(os.environ.get("SSL_CERT_FILE")),
                limits=_LIMITS,
                proxy=httpx.Proxy(proxy) if proxy else None,
            )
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
    headers = dict(response.headers.items())
    if headers.get("content-encoding", "").lower() not in _ENCODINGS:
        raise ProviderError(Outcome.OUTAGE, "the reply has a content encoding that was not asked for")
    chunks, size = [], 0
    async for chunk in response.aiter_bytes():
        size += len(chunk)
        if size > MAX_REPLY_BYTES:
            raise ProviderError(Outcome.OUTAGE, "the reply is over the limit of 8 MiB")
        chunks.append(chunk)
    return Reply(response.status_code, b"".join(chunks), headers)


def _describe(error: Exception) -> str:
    """Names the fault without the library's text, which can hold the query or a proxy's password."""
    cause = error.__cause__ or error
    if isinstance(cause, ssl.SSLError | aiohttp.ClientSSLError):
        return "TLS failed; for a private CA, set SSL_CERT_FILE"
    if isinstance(error, httpx.ProxyError) or isinstance(cause, aiohttp.ClientProxyConnectionError):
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
    if not proxy or proxy_bypass(parsed.netloc.decode()):
        return ""
    return proxy if "://" in proxy else f"http://{proxy}"


@cache
def _tls(ca_file: str | None) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=ca_file) if ca_file else httpx.create_ssl_context()
