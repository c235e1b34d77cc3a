"""Firecrawl's v2 API: map, and crawl as a job."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any
from urllib.parse import quote, urlsplit

import orjson
from pydantic import Field

from balancer import crawl_jobs
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.field_types import Number
from balancer.core.reading_reply import ReadingReply
from balancer.core.reading_request import MAX_LINKS, MAX_PAGES, CrawlRequest, MapRequest
from balancer.core.request import parse
from balancer.crawls.rows import Job, Status
from balancer.pipeline import map_site
from mcpapi.compat.facades.firecrawl import FirecrawlFacade, Milliseconds, ScrapeOptions, seconds, warning
from mcpapi.compat.facades.options import CamelCaseOptions

MAX_CRAWL_CHARS = 5_000_000  # so that a job's result fits in one reply

_MAX_DEPTH = 5
_MAX_PATH_IN_A_PATTERN = 480
CRAWL_SECONDS = 600
_SAME = ("url", "sitemap", "providers", "fallback")
_NODE_LOST = "The node that ran this crawl stopped before it ended. Start it again."

Limit = Annotated[int, Field(ge=1), Number]


class FirecrawlMapOptions(CamelCaseOptions):
    limit: Limit = MAX_LINKS
    timeout: Milliseconds | None = None


class FirecrawlCrawlOptions(CamelCaseOptions):
    limit: Limit | None = None
    max_discovery_depth: Annotated[int, Field(ge=0), Number] = _MAX_DEPTH
    crawl_entire_domain: bool = False
    scrape_options: ScrapeOptions = Field(default_factory=ScrapeOptions)

    def checked(self) -> list[str]:
        self.refuse("webhook", "regexOnFullURL", "zeroDataRetention")
        ignored = ("allowExternalLinks", "allowSubdomains", "ignoreRobotsTxt", "ignoreQueryParameters", "delay")
        notes = self.scrape_options.checked() + self.ignored(*ignored)
        if self.max_discovery_depth > _MAX_DEPTH:
            notes.append(f"A crawl goes at most {_MAX_DEPTH} links deep.")
        return notes

    def common_fields(self, given: Mapping[str, Any]) -> dict[str, Any]:
        fields = {name: given.get(name) for name in _SAME} | {
            "instructions": given.get("prompt"),
            "limit": min(self.limit or MAX_PAGES, MAX_PAGES) if self.max_discovery_depth else 1,
            "max_depth": min(self.max_discovery_depth, _MAX_DEPTH) or 1,
            "include_paths": given.get("includePaths"),
            "exclude_paths": given.get("excludePaths"),
            "max_chars": MAX_CRAWL_CHARS,
            "timeout": CRAWL_SECONDS,
        }
        if not (fields["include_paths"] or self.crawl_entire_domain):
            fields["include_paths"] = _below(parse(CrawlRequest, fields).request.url)
        return fields


def _below(url: str) -> list[str]:
    """The pattern for the paths under the URL's own, or beside it if it names a file."""
    path = urlsplit(url).path.partition("\\")[0]
    folder, _, name = path.rpartition("/")
    if name.endswith((".html", ".htm", ".php", ".md")) or not name:
        path = folder
    # Quoted and not escaped, so that the policy still recognises a secret in the path.
    return [rf"^\Q{path}\E(/|$)"] if 0 < len(path) <= _MAX_PATH_IN_A_PATTERN else []


class FirecrawlMapView(FirecrawlFacade):
    field_names = {"instructions": "search"}

    async def post(self) -> object:
        given = self.fields()
        options = parse(FirecrawlMapOptions, given).request
        options.refuse("threatProtection")
        fields = {name: given.get(name) for name in _SAME}
        fields |= {"instructions": given.get("search"), "limit": min(options.limit, MAX_LINKS)}
        reply = await map_site(
            self.gateway, parse(MapRequest, fields | {"timeout": seconds(options.timeout)}), self.caller
        )
        if reply.failed and not reply.urls:
            raise SearchError(422, ErrorCode.NOTHING_READ, f"The site was not read ({reply.failed[0].error}).")
        notes = [*options.ignored("includeSubdomains", "ignoreQueryParameters", "location"), *reply.notes]
        if len(reply.urls) >= MAX_LINKS:
            notes.append(f"A map has at most {MAX_LINKS:,} links.")
        return {"success": True, "id": reply.id, "links": [{"url": url} for url in reply.urls]} | warning(notes)


class FirecrawlCrawlView(FirecrawlFacade):
    field_names = {"instructions": "prompt", "include_paths": "includePaths", "exclude_paths": "excludePaths"}

    async def post(self) -> object:
        given = self.fields()
        options = parse(FirecrawlCrawlOptions, given).request
        render = partial(_result, options, options.checked())
        job_id = await crawl_jobs.start(
            self.gateway, parse(CrawlRequest, options.common_fields(given)), self.caller, render
        )
        # Behind a proxy, the middleware has put the public scheme and host in the scope.
        host = dict(self.scope["headers"]).get(b"host", b"").decode("latin-1")
        url = f"{self.scope['scheme']}://{host}{quote(self.scope['path'].rstrip('/'))}/{job_id}"
        return {"success": True, "id": job_id, "url": url}


def _result(options: FirecrawlCrawlOptions, notes: list[str], end: ReadingReply | SearchError) -> bytes:
    """What a job keeps: a line of JSON with all but the pages, then the pages, which a poll need not parse."""
    if isinstance(end, SearchError):
        return orjson.dumps(_failure(end.message))
    pages = [
        options.scrape_options.document(each.url, each.title, each.content, each.published) for each in end.results
    ]
    notes = [*notes, *end.notes]
    if end.truncated:
        notes.append(f"The longest pages were cut, as a crawl keeps at most {MAX_CRAWL_CHARS:,} characters.")
    if len(pages) >= MAX_PAGES and options.limit != MAX_PAGES:
        notes.append(f"A crawl reads at most {MAX_PAGES} pages.")
    summary = {
        "total": len(pages),
        "completed": len(pages),
        "creditsUsed": round(sum(each.credits for each in end.attempts)),
        "errors": [{"id": str(at), "url": each.url, "error": each.error} for at, each in enumerate(end.failed, 1)],
        **warning(notes),
    }
    if end.failed and not pages:
        summary |= _failure(f"The site was not read ({end.failed[0].error}).")
    return b"\n".join((orjson.dumps(summary), orjson.dumps(pages)))


def _failure(message: str) -> dict[str, str]:
    return {"error": message, "warning": message}  # the Python SDK shows only `warning`


def _opened(job: Job) -> tuple[dict[str, Any], orjson.Fragment]:
    """A job's summary and its pages."""
    if not job.result:
        return _failure(_NODE_LOST) if job.status == Status.FAILED else {}, orjson.Fragment(b"[]")
    summary, _, pages = job.result.partition(b"\n")
    return orjson.loads(summary), orjson.Fragment(pages or b"[]")


def _job_id(path: str) -> str:
    return path.rpartition("/crawl/")[2].partition("/")[0]


class FirecrawlJobView(FirecrawlFacade):
    async def get(self) -> object:
        job = await crawl_jobs.find(self.gateway, _job_id(self.scope["path"]), self.caller.client)
        summary, pages = _opened(job)
        summary.pop("errors", None)
        body = {
            "success": True,
            "status": "scraping" if job.status == Status.RUNNING else job.status,
            "total": 0,
            "completed": 0,
            "creditsUsed": 0,
            "expiresAt": f"{datetime.fromtimestamp(job.expires_at, UTC):%Y-%m-%dT%H:%M:%SZ}",
            "next": None,
        }
        return body | summary | {"data": pages}

    async def delete(self) -> object:
        await crawl_jobs.cancel(self.gateway, _job_id(self.scope["path"]), self.caller.client)
        return {"success": True, "status": "cancelled"}


class FirecrawlJobErrorsView(FirecrawlFacade):
    async def get(self) -> object:
        summary, _ = _opened(await crawl_jobs.find(self.gateway, _job_id(self.scope["path"]), self.caller.client))
        errors = summary.get("errors", [])
        blocked = [each["url"] for each in errors if "robots.txt forbids" in each["error"]]
        return {"errors": [each for each in errors if each["url"] not in blocked], "robotsBlocked": blocked}
