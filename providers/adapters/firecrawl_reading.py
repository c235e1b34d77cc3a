"""Firecrawl's scrape, map and crawl."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from pagetext.dates import published
from providers.adapter import Adapter
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.parsing.complaints import read_complaint
from providers.parsing.markup import one_line
from providers.parsing.shapes import amount, text, without_empty
from providers.reading import Failure, Page, Read, Reading
from providers.values import Endpoint

_AT_ONCE = 5
_POLL_EVERY = 1.0
_MAX_FAILED_POLLS = 3
_STOPPING_SECONDS = 2.0


class FirecrawlReader:
    def __init__(self, adapter: Adapter, reading: Reading, endpoint: Endpoint, send: Send) -> None:
        self._adapter, self._reading, self._endpoint, self._send = adapter, reading, endpoint, send
        self._until = asyncio.get_running_loop().time() + reading.seconds

    async def extract(self) -> Read:
        """Reads each page with a call of its own. If the key fails half way, the pages already paid for are kept."""
        read, slots = Read(), asyncio.Semaphore(_AT_ONCE)
        errors: list[ProviderError] = []
        billed = 0

        async def scrape(url: str) -> None:
            nonlocal billed
            try:
                async with asyncio.timeout_at(self._until), slots:
                    if errors:
                        raise errors[0]
                    billed += 1
                    reply = await self._call("POST", "scrape", {"url": url, "timeout": self._milliseconds()})
                billed -= reply.status != 200
                _file(read, await self._scraped(url, reply))
            except TimeoutError:
                read.failed.append(Failure(url, "the page is too slow"))
            except ProviderError as error:
                errors.append(error)
                read.failed.append(Failure(url, error.message))

        await asyncio.gather(*map(scrape, self._reading.urls))
        if errors and not read.pages:
            raise errors[0]
        read.credits = billed
        return read

    async def map(self) -> Read:
        reading = self._reading
        body = {"url": reading.url, "limit": reading.limit, "includeSubdomains": False, "timeout": self._milliseconds()}
        body |= {} if reading.sitemap == "include" else {"sitemap": reading.sitemap}
        body |= without_empty({"search": reading.instructions})
        reply = await self._call("POST", "map", body)

        def parse(reply: Reply) -> list[Page]:
            return [Page(row if isinstance(row, str) else text(row["url"])) for row in _document(reply)["links"]]

        notes = ["Firecrawl could not apply max_depth: it lists the whole site."]
        return Read(await self._adapter.parse_or_raise(reply, parse), notes=notes)

    async def crawl(self) -> Read:
        reading = self._reading
        body = {"url": reading.url, "limit": reading.limit, "maxDiscoveryDepth": reading.max_depth}
        # By default every page in the sitemap has depth 0, and only paths below the first page's are followed.
        body |= {"sitemap": "only" if reading.sitemap == "only" else "skip", "crawlEntireDomain": True}
        paths = {"includePaths": reading.paths.include, "excludePaths": reading.paths.exclude}
        body |= without_empty({**paths, "prompt": reading.instructions})
        reply = await self._call("POST", "crawl", body)
        if reply.status == 402 and reading.limit > 1:  # not SPENT: the key may still afford smaller calls
            raise ProviderError(Outcome.REFUSED, f"HTTP 402: too few credits for a crawl of {reading.limit} pages")
        path = await self._adapter.parse_or_raise(
            reply, lambda reply: f"crawl/{quote(_document(reply)['id'], safe='')}"
        )
        read, status = Read(credits=reading.limit, paths_applied=True), "scraping"
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(self._until):
                    status = await self._poll(path, read)
        finally:
            if status == "scraping":  # cancel the job, or it would keep running and be billed
                with suppress(ProviderError, TimeoutError):
                    async with asyncio.timeout(_STOPPING_SECONDS):
                        await self._call("DELETE", path)
        if status != "completed":
            problem = "ran out of time" if status == "scraping" else f"ended as {status[:20]}"
            if not read.pages:
                raise ProviderError(Outcome.TIMEOUT if status == "scraping" else Outcome.OUTAGE, f"the crawl {problem}")
            read.partial = True
            read.notes.append(f"Firecrawl's crawl {problem}.")
        return read

    async def _poll(self, path: str, read: Read) -> str:
        """Keeps `read` up to date, and gives the status that the job ended with."""
        failures, later_part = 0, None
        while True:
            try:
                reply = await self._call("GET", path, params=later_part)
                status, following, progress = await self._adapter.parse_or_raise(reply, _progress)
            except ProviderError:
                if (failures := failures + 1) >= _MAX_FAILED_POLLS:
                    raise
            else:
                failures = 0
                _add(read, progress)
                if status != "scraping":
                    if not following or following == later_part or len(read.pages) >= self._reading.limit:
                        return status
                    later_part = following
                    continue
            await asyncio.sleep(_POLL_EVERY)

    async def _scraped(self, url: str, reply: Reply) -> Page | Failure:
        if reply.status in (400, 403, 408) or (reply.status == 500 and b'"SCRAPE_' in reply.body):
            return Failure(url, read_complaint(reply).summary)

        def parse(reply: Reply) -> Page | Failure:
            document = reply.json()
            if document.get("success") is False:
                return Failure(url, read_complaint(reply).message)
            return _page(document["data"], url)

        return await self._adapter.parse_or_raise(reply, parse)

    def _milliseconds(self) -> int:
        """Firecrawl's timeout: a little less than what is left, so that it reports a slow site in time."""
        return min(max(round((self._until - asyncio.get_running_loop().time()) * 900), 1000), 300_000)

    async def _call(self, method: str, path: str, body: Any = None, params: dict[str, str] | None = None) -> Reply:
        url = f"{self._endpoint.base_url}/v2/{path}"
        return await self._send(Call(method, url, self._endpoint.bearer, params, body))


def _document(reply: Reply) -> Any:
    document = reply.json()
    if document.get("success") is False:
        raise ProviderError(Outcome.REFUSED, read_complaint(reply).summary)
    return document


def _progress(reply: Reply) -> tuple[str, dict[str, str], Read]:
    """Parses one poll into the job's status, the query parameters for its next batch, and this batch's pages."""
    document = reply.json()
    part = Read(credits=amount(document, "creditsUsed"))
    for row in document.get("data") or ():
        _file(part, _page(row, ""))
    # Only the parameters of `next` are taken, so that the key goes to no other address.
    return text(document["status"]), dict(parse_qsl(urlsplit(text(document.get("next"))[:4096]).query)), part


def _add(read: Read, part: Read) -> None:
    known = {each.url for each in read.pages} | {each.url for each in read.failed}
    read.pages += [each for each in part.pages if each.url not in known]
    read.failed += [each for each in part.failed if each.url not in known]
    if part.credits is not None:
        read.credits = part.credits


def _page(row: Any, url: str) -> Page | Failure:
    metadata = row.get("metadata") or {}
    url = url or text(metadata.get("sourceURL") or metadata.get("url"))
    if (status := amount(metadata, "statusCode") or 200) >= 400:
        return Failure(url, f"HTTP {status:.0f}")
    day = _first(metadata, "publishedTime", "article:published_time", "dcDate")
    return Page(
        url,
        _first(metadata, "title"),
        text(row.get("markdown")),
        author=one_line(_first(metadata, "author"))[:300] or None,
        published=published(day, datetime.now(UTC).date()),
    )


def _first(metadata: Any, *names: str) -> str:
    """One value of a meta tag. A page that repeats the tag gives a list."""
    value = next(filter(None, map(metadata.get, names)), None)
    return text(value[0] if isinstance(value, list) else value)


def _file(read: Read, result: Page | Failure) -> None:
    if isinstance(result, Page):
        read.pages.append(result)
    else:
        read.failed.append(result)
