"""Loads one page in Chromium, waits until its text stops changing, and copies its HTML."""

import asyncio
import time

from playwright.async_api import Error, Page, Request, Response

from pagetext.pages import NeedsAnotherReaderError
from providers.direct.browser.values import Rendered

MAX_HTML_BYTES = 10 * 1024 * 1024

_POLL_SECONDS = 0.15
_QUIET_SECONDS = 0.5
_PATIENT_SECONDS = 2.5  # for a page that has little text so far, or a request that stays open
_SECONDS_TO_COPY = 0.7
_LITTLE_TEXT = 300
_BRINGS_TEXT = ("document", "script", "xhr", "fetch")
_TEXT_LENGTH = "document.body?.innerText.length ?? 0"
# The page as it is shown: with what its shadow roots hold, and without what only matters before scripts have run.
_COPY = """(limit) => {
  const inert = document.implementation.createHTMLDocument();
  const spent = "noscript, meta[http-equiv], script:not([type*='ld+json'], [type*='math'])";
  const copy = (node) => {
    const twin = inert.importNode(node, false);
    const slotted = node.assignedNodes?.() ?? [];
    for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) {
      if (!child.matches?.(spent)) twin.appendChild(copy(child));
    }
    return twin;
  };
  return copy(document.documentElement).outerHTML.slice(0, limit + 1);
}"""


class Tab:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._open: set[Request] = set()
        self._changed = time.time()
        self._url, self._status = "", 0  # of the latest navigation
        self._failed = False
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_end)
        page.on("requestfailed", self._on_failure)

    async def read(self, url: str, deadline: float) -> Rendered:
        """Raises PageError, or Playwright's Error. The caller limits the time, since a script can hold any step."""
        try:
            await self._page.goto(url, wait_until="commit", timeout=0)
        except Error:
            return Rendered(self._url or url, status=self._status)
        settled = await self._settle(deadline - _SECONDS_TO_COPY)
        if self._failed or not self._page.url.startswith(("http://", "https://")):
            return Rendered(self._url, status=self._status)
        html = str(await self._page.evaluate(_COPY, MAX_HTML_BYTES)).encode(errors="replace")
        if len(html) > MAX_HTML_BYTES:
            raise NeedsAnotherReaderError(f"once rendered, it is over the limit of {MAX_HTML_BYTES >> 20} MiB")
        return Rendered(self._page.url, b"<!doctype html>" + html, self._status, settled)

    async def _settle(self, until: float) -> bool:
        length = None
        while time.time() < until and not self._failed:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                latest = await self._page.evaluate(_TEXT_LENGTH)
            except Error as error:
                if self._page.is_closed() or "crashed" in error.message:
                    raise
                latest = None  # it is going to another address
            if latest != length:
                length, self._changed = latest, time.time()
            has_text = isinstance(length, int) and length >= _LITTLE_TEXT
            quiet = time.time() - self._changed
            if has_text and not self._open and quiet >= _QUIET_SECONDS:
                return True
            if (has_text or not self._open) and quiet >= _PATIENT_SECONDS:
                return True
        return False

    def _is_navigation(self, request: Request) -> bool:
        return request.is_navigation_request() and request.frame == self._page.main_frame

    def _on_request(self, request: Request) -> None:
        if self._is_navigation(request):
            self._url, self._failed = request.url, False
        if request.resource_type in _BRINGS_TEXT:
            self._open.add(request)

    def _on_response(self, response: Response) -> None:
        if self._is_navigation(response.request):
            self._status = response.status

    def _on_end(self, request: Request) -> None:
        if request in self._open:
            self._open.remove(request)
            self._changed = time.time()

    def _on_failure(self, request: Request) -> None:
        self._on_end(request)
        # An aborted navigation, such as to a download, leaves the page as it was.
        if self._is_navigation(request) and request.failure != "net::ERR_ABORTED":
            self._failed = True
