"""The one way to fetch a URL that a caller supplied. `guard.py` checks the URL and every redirect."""

import asyncio
import os
import re
import ssl
import zlib
from collections import deque
from collections.abc import Awaitable, Callable
from typing import NamedTuple, Self

import httpx
from django.conf import settings
from django.utils.module_loading import import_string
from socksio import SOCKSError

from fairshare.errors import raise_if_out_of_files
from pagetext.pages import Fetched, PageError
from providers.direct.body import read_page_body, read_start
from providers.direct.capacity import MemoryReservation
from providers.direct.guard import resolves_privately, vetted_addresses
from providers.domains import REDIRECT_NOT_ALLOWED, DomainRules
from providers.http.body import TLS_FAILED, BodyError, involves_tls, tls_context

AGENT = "Bowen"
USER_AGENT = f"Mozilla/5.0 (compatible; {AGENT})"
CONNECT_SECONDS = 2.0  # for one of a host's several addresses, before the next is tried

MAX_REDIRECTS = 5
_HEADERS = {"user-agent": USER_AGENT, "accept-encoding": "gzip"}
_OTHER_TYPES = "application/xhtml+xml;q=0.9, text/*;q=0.8, application/pdf;q=0.8, */*;q=0.1"
_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # spares a plain request the loading of certificates
_VALIDATOR = re.compile(r"[!-~][ -~]{0,255}")
_NOT_FOR_A_SHARED_CACHE = re.compile(r"\b(no-store|private)\b", re.IGNORECASE)
_NOT_WITHOUT_ASKING = re.compile(r"\b(no-cache(?!=)|(max-age|s-maxage)=0+\b)", re.IGNORECASE)
_FAULTS = (httpx.HTTPError, httpx.InvalidURL, SOCKSError, OSError, ValueError, zlib.error)


class Route(NamedTuple):
    """How page requests are sent, and where they may go."""

    proxy: str = ""
    domains: DomainRules | None = None
    public_only: bool = False  # refuse private addresses, even those in BOWEN_FETCH_ALLOW


class Wanted(NamedTuple):
    """What a fetch asks for, and takes."""

    accept: str
    any_type: bool = False
    first_bytes: int = 0  # if set, the rest of the body is not read


TEXT = Wanted(f"text/markdown, text/html;q=0.9, {_OTHER_TYPES}")
TEXT_AND_LINKS = Wanted(f"text/html, {_OTHER_TYPES}")  # a site's Markdown leaves out its menus
ANY_FILE = Wanted("*/*", any_type=True)


class TooManyRedirectsError(PageError):
    """The redirects go on past the limit."""


class PageFetch:
    """The requests for one page. They share cookies, a count of redirects, and a memory reservation for the body.

    `before_each` sees every URL on the way, and may wait or refuse. The caller limits the time.
    """

    def __init__(
        self, route: Route, before_each: Callable[[str], Awaitable[None]] | None = None, wanted: Wanted = TEXT
    ) -> None:
        self.route, self._before_each, self._wanted = route, before_each, wanted
        self._cookies = httpx.Cookies()
        self._requests = 0
        self._storable = True  # until any reply on the way says otherwise
        self.must_revalidate = False  # a reply on the way may not be used again without asking the site
        self.answered = False  # the site began to send a page
        self.private = False  # a request on the way went to a private address
        self.room = MemoryReservation()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.room.release()

    async def get(self, url: str, validators: tuple[str | None, str | None] = (None, None)) -> Fetched:
        """Fetches the URL, following redirects. Raises PageError or Overloaded.

        Calling it again, as for a meta refresh, counts as a redirect.
        """
        named = zip(("if-none-match", "if-modified-since"), map(_validator, validators), strict=True)
        conditions = {name: value for name, value in named if value}
        try:
            target = httpx.URL(url)
            while self._requests <= MAX_REDIRECTS:
                self._requests += 1
                self.room.release()
                if target.scheme not in ("http", "https") or not target.host:
                    raise PageError("it redirects to an address that is not http or https")
                if self.route.domains and not self.route.domains.permit(str(target)):
                    raise PageError(REDIRECT_NOT_ALLOWED)
                if self._before_each:
                    await self._before_each(str(target))
                await self.room.open()
                reply = await self._request(target, conditions if self._requests == 1 else {})
                if isinstance(reply, Fetched):
                    return reply
                target = target.join(reply)
        except BodyError as error:
            raise PageError(f"the page {error}") from None
        except _FAULTS as error:
            raise_if_out_of_files(error)
            raise PageError(_describe(error, self.route.proxy)) from error
        raise TooManyRedirectsError(f"it redirects more than {MAX_REDIRECTS} times")

    async def _request(self, url: httpx.URL, conditions: dict[str, str]) -> Fetched | str:
        """The page, or where it redirects to."""
        host, proxy = url.raw_host.decode(), self.route.proxy
        port = url.port or (443 if url.scheme == "https" else 80)
        addresses = await vetted_addresses(host, port, proxied=bool(proxy), public_only=self.route.public_only)
        attempts = deque((address, CONNECT_SECONDS if addresses[1:] else None) for address in addresses)
        while True:
            address, seconds = attempts.popleft()
            try:
                return await self._request_at(address, seconds, url, conditions)
            except httpx.ConnectTimeout:
                if seconds:  # it may only be slow, so it is waited for once the others have failed
                    attempts.append((address, None))
                elif not attempts:
                    raise
            except httpx.ConnectError as error:
                if not attempts or involves_tls(error):
                    raise

    async def _request_at(
        self, address: str, connect_seconds: float | None, url: httpx.URL, conditions: dict[str, str]
    ) -> Fetched | str:
        if settings.BOWEN_FETCH_ALLOW:  # otherwise every address that passes is public
            self.private |= await resolves_privately(address) is not False
        by_name = httpx.Request("GET", url, headers=_HEADERS | {"accept": self._wanted.accept} | conditions)
        if self._cookies:
            self._cookies.set_cookie_header(by_name)
        extensions: dict[str, object] = {"timeout": {"connect": connect_seconds}}
        if not (proxy := self.route.proxy):
            extensions["sni_hostname"] = url.raw_host.decode().rstrip(".")
        request = httpx.Request("GET", url.copy_with(host=address), headers=by_name.headers, extensions=extensions)
        # No pooling: requests go to the IP address, so a pool would reuse one name's connection for another name.
        async with await import_string(settings.BOWEN_PAGE_TRANSPORT)(request.url, proxy) as transport:
            response: httpx.Response = await transport.handle_async_request(request)
            if "set-cookie" in response.headers:
                response.request = by_name
                self._cookies.extract_cookies(response)
            caching = response.headers.get("cache-control", "")
            self._storable &= not _NOT_FOR_A_SHARED_CACHE.search(caching)
            self.must_revalidate |= bool(_NOT_WITHOUT_ASKING.search(caching))
            if response.has_redirect_location:
                return response.headers["location"]
            return await self._page(url, response, unchanged=response.status_code == 304 and bool(conditions))

    async def _page(self, url: httpx.URL, response: httpx.Response, *, unchanged: bool) -> Fetched:
        headers = response.headers
        if not (response.is_success or unchanged):
            raise PageError(f"HTTP {response.status_code}", response.status_code)
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        self.answered = True
        # An ETag or Last-Modified applies to one URL, so drop both after a redirect, whose target may change.
        redirected = self._requests > 1
        return Fetched(
            str(url),
            media_type,
            response.charset_encoding,
            b"" if unchanged else await self._body(response, media_type),
            etag=None if redirected else _validator(headers.get("etag")),
            last_modified=None if redirected else _validator(headers.get("last-modified")),
            storable=self._storable,
            unchanged=unchanged,
        )

    async def _body(self, response: httpx.Response, media_type: str) -> bytes:
        if self._wanted.first_bytes:
            return await read_start(response, self._wanted.first_bytes, self.room)
        return await read_page_body(response, media_type, self.room, any_type=self._wanted.any_type)


async def fetch(url: str, route: Route | None = None, wanted: Wanted = TEXT) -> Fetched:
    """Fetches one URL. Raises PageError or Overloaded.

    The memory reservation ends on return, so the caller must not keep the body.
    """
    with PageFetch(route or Route(), wanted=wanted) as page_fetch:
        return await page_fetch.get(url)


async def network_transport(url: httpx.URL, proxy: str) -> httpx.AsyncHTTPTransport:
    tls_to_proxy = proxy.startswith("https:")
    tls = _NO_TLS
    if url.scheme == "https" or tls_to_proxy:
        tls = await asyncio.to_thread(tls_context, os.environ.get("SSL_CERT_FILE"))
    through = httpx.Proxy(proxy, ssl_context=tls if tls_to_proxy else None) if proxy else None
    return httpx.AsyncHTTPTransport(verify=tls, proxy=through)


def _validator(value: str | None) -> str | None:
    return value if value and _VALIDATOR.fullmatch(value) else None


def _describe(error: Exception, proxy: str) -> str:
    """Names the fault without the library's text, which can hold a proxy's password."""
    if involves_tls(error):
        return TLS_FAILED
    if proxy and isinstance(error, httpx.ProxyError | httpx.ConnectError | SOCKSError):
        return "the proxy refused the connection"
    if isinstance(error, httpx.ConnectError):
        return "cannot connect"
    if isinstance(error, httpx.InvalidURL | ValueError):
        return "the address, or one that it redirects to, is malformed"
    return f"the connection failed ({type(error).__name__})"
