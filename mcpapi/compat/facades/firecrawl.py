"""Firecrawl's v2 API: search and scrape."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from balancer.core.errors import ErrorCode, SearchError
from balancer.core.field_types import MAX_RESULTS, Number, Text
from balancer.core.reading_request import ExtractRequest
from balancer.core.reply import Result
from balancer.core.request import parse
from balancer.pipeline import extract
from mcpapi.compat.facades.facade import Facade
from mcpapi.compat.facades.options import CamelCaseOptions, SearchAndReadRequest, bowens_own

_SHARE_OF_TIMEOUT = 0.95  # the SDKs hang up soon after the timeout that they send
_SDK_SEARCH_TIMEOUT = 300_000  # sent with every search that sets none
_FORMATS = ("markdown", "links")
_HTML_FORMATS = ("html", "rawHtml")  # some apps always ask for one beside Markdown, and work without it
_OTHER_FORMATS = (
    *("screenshot", "json", "summary", "images", "changeTracking", "attributes", "branding", "audio", "video"),
    *("query", "question", "highlights"),
)
_TOPICS = {"web": None, "news": "news", "images": "images"}
_RECENCY = {"qdr:h": "day", "qdr:d": "day", "qdr:w": "week", "qdr:m": "month", "qdr:y": "year"}
_DATE_BOUND = re.compile(r"cd_(min|max):(\d\d?)/(\d\d?)/(\d{4})")
_LINK = re.compile(r"(?<!!)\[[^\[\]\n]{0,500}+\]\(<?(https?://(?:[^\s()<>]|\([^\s()]{0,200}+\)){1,4200}+)")


def _type(value: object) -> object:
    return value.get("type") if isinstance(value, Mapping) else value


ByType = BeforeValidator(_type)  # an entry is a name, or an object with that name as its `type`
Milliseconds = Annotated[int, Field(ge=1, le=10**9), Number]


def seconds(milliseconds: int | None) -> float | None:
    return milliseconds and min(milliseconds / 1000 * _SHARE_OF_TIMEOUT, 600)


class ScrapeOptions(CamelCaseOptions):
    formats: Annotated[tuple[Annotated[str, ByType], ...], Field(max_length=20)] = ("markdown",)
    only_main_content: bool = True
    max_age: Annotated[int, Field(ge=0), Number] | None = None
    store_in_cache: bool = True
    timeout: Milliseconds | None = None

    @field_validator("formats")
    @classmethod
    def _can_be_made(cls, formats: tuple[str, ...]) -> tuple[str, ...]:
        for name in formats:
            if name not in _FORMATS and not (name in _HTML_FORMATS and "markdown" in formats):
                which = name if name in (*_HTML_FORMATS, *_OTHER_FORMATS) else "that format"
                raise ValueError(f"Bowen cannot give {which}. It gives markdown and links.")
        return formats or ("markdown",)

    @property
    def cache(self) -> bool | None:
        return False if self.max_age == 0 else None

    def checked(self) -> list[str]:
        """Refuses what Bowen cannot do, and returns a note for each preference that it does not follow."""
        self.refuse("actions", "headers", "profile", "lockdown", "redactPII", "zeroDataRetention")
        self.refuse("threatProtection", "checkPromptInjection", "alexandria")
        if not self.store_in_cache:
            raise SearchError.bad_input("storeInCache", "Bowen cannot keep one call out of its cache. Leave it out.")
        notes = [f"Bowen cannot give {name}." for name in _HTML_FORMATS if name in self.formats]
        if not self.only_main_content:
            notes.append("Bowen gives only a page's main content.")
        return notes + self.ignored("includeTags", "excludeTags", "waitFor", "mobile", "location", "minAge")

    def document(self, url: str, title: str, text: str, published: str | None) -> dict[str, Any]:
        metadata = {"title": title, "sourceURL": url, "url": url, "statusCode": 200}
        document: dict[str, Any] = {"metadata": metadata | ({"publishedTime": published} if published else {})}
        if "markdown" in self.formats:
            document["markdown"] = text
        if "links" in self.formats:
            document["links"] = list(dict.fromkeys(_LINK.findall(text)))
        return document


class FirecrawlSearchOptions(CamelCaseOptions):
    # Firecrawl's MCP server adds `alexandria`, its own catalogue of tools, to every search.
    sources: tuple[Annotated[Literal["web", "news", "images", "alexandria"], ByType], ...] = ("web",)
    categories: tuple[Annotated[Literal["github", "research", "pdf"], ByType], ...] = ()
    tbs: Annotated[Text, Field(max_length=200)] = ""
    timeout: Milliseconds | None = None
    scrape_options: ScrapeOptions | None = None

    def common_fields(self, given: Mapping[str, Any]) -> dict[str, Any]:
        if len(set(self.categories)) > 1:
            raise SearchError.bad_input("categories", "Bowen searches one category at a time.")
        query, domains = given.get("query"), given.get("includeDomains")
        if "pdf" in self.categories and isinstance(query, str) and query.strip():
            query += " filetype:pdf"
        return bowens_own(given) | {
            "query": query,
            "max_results": given.get("limit"),
            "include_domains": domains or (["github.com"] if "github" in self.categories else None),
            "exclude_domains": given.get("excludeDomains"),
            "topic": "academic" if "research" in self.categories else None,
            "country": given.get("country"),
            "timeout": None if self.timeout == _SDK_SEARCH_TIMEOUT else seconds(self.timeout),
            "cache": self.scrape_options and self.scrape_options.cache,
            **self._dates(),
        }

    def _dates(self) -> dict[str, str]:
        fields = {}
        for part in filter(None, map(str.strip, self.tbs.split(","))):
            if part in _RECENCY:
                fields["time_range"] = _RECENCY[part]
            elif bound := _DATE_BOUND.fullmatch(part):
                fields["start_date" if bound[1] == "min" else "end_date"] = f"{bound[4]}-{bound[2]:0>2}-{bound[3]:0>2}"
            elif part not in ("cdr:1", "sbd:1"):
                raise SearchError.bad_input("tbs", "must be like qdr:w, or cdr:1,cd_min:3/1/2026,cd_max:3/31/2026")
        return fields

    def checked(self) -> list[str]:
        self.refuse("enterprise", "threatProtection")
        notes = self.ignored("location") + (self.scrape_options.checked() if self.scrape_options else [])
        if "qdr:h" in self.tbs:
            notes.append("tbs was widened from an hour to a day.")
        if "sbd:1" in self.tbs:
            notes.append("The results are not sorted by date.")
        return notes


class FirecrawlFacade(Facade):
    interface = "firecrawl"

    def error_body(self, error: SearchError, message: str) -> object:
        return {"success": False, "error": message, "code": error.code}


def warning(notes: Sequence[str]) -> dict[str, str]:
    return {"warning": " ".join(dict.fromkeys(notes))} if notes else {}


class FirecrawlSearchView(FirecrawlFacade):
    marks_stale = True
    field_names = {
        "max_results": "limit",
        "include_domains": "includeDomains",
        "exclude_domains": "excludeDomains",
        "start_date": "tbs",
        "end_date": "tbs",
        "topic": "sources",
    }

    async def post(self) -> object:
        given = self.fields()
        options = parse(FirecrawlSearchOptions, given).request
        notes, fields = options.checked(), options.common_fields(given)
        if not (sources := [name for name in _TOPICS if name in options.sources]):
            raise SearchError.bad_input("sources", "Bowen cannot search alexandria. It has web, news and images.")
        requests = []
        for source in sources:
            own = {"topic": _TOPICS[source] or fields["topic"]}
            pages = {"read_top": MAX_RESULTS if options.scrape_options and source != "images" else 0}
            requests.append(parse(SearchAndReadRequest, fields | own | pages, self.search_defaults()))
        replies = await self.search_each(requests)
        data = {
            source: [_hit(each, source, at, options.scrape_options) for at, each in enumerate(reply.results, 1)]
            for source, reply in zip(sources, replies, strict=True)
        }
        notes += [note for reply in replies for note in reply.notes]
        credits = round(sum(each.credits for reply in replies for each in reply.attempts))
        return {"success": True, "id": replies[0].id, "data": data, "creditsUsed": credits} | warning(notes)


def _hit(result: Result, source: str, position: int, scrape: ScrapeOptions | None) -> dict[str, Any]:
    hit: dict[str, Any] = {"url": result.url, "title": result.title, "position": position}
    if image := result.image:
        return hit | {"imageUrl": image.url, "imageWidth": image.width, "imageHeight": image.height}
    hit |= (
        {"snippet": result.snippet, "date": result.published} if source == "news" else {"description": result.snippet}
    )
    if scrape and result.content:
        hit |= scrape.document(result.url, result.title, result.content, result.published)
        hit["metadata"]["description"] = result.snippet
    return hit


class FirecrawlScrapeView(FirecrawlFacade):
    field_names = {"urls": "url"}

    async def post(self) -> object:
        given = self.fields()
        options = parse(ScrapeOptions, given).request
        notes, url = options.checked(), given.get("url")
        fields = {"urls": url and [url], "cache": options.cache, "timeout": seconds(options.timeout)}
        fields |= {"providers": given.get("providers"), "fallback": given.get("fallback")}
        reply = await extract(self.gateway, parse(ExtractRequest, fields), self.caller)
        if not reply.results:  # not a 502, which the SDKs would pay to try again
            raise SearchError(422, ErrorCode.NOTHING_READ, f"The page was not read ({reply.failed[0].error}).")
        page = reply.results[0]
        document = options.document(page.url, page.title, page.content, page.published)
        document["metadata"]["scrapeId"] = reply.id
        return {"success": True, "data": document | warning([*notes, *reply.notes])}
