"""Tavily's extract, crawl and map."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from balancer.core.field_types import Number, Text
from balancer.core.reading_reply import BaseReadingReply, ReadingReply
from balancer.core.reading_request import CrawlRequest, ExtractRequest, MapRequest, ReadingRequest
from balancer.core.request import Parsed, Request, parse
from balancer.pipeline import crawl, extract, map_site
from mcpapi.compat.facades.tavily import TavilyFacade, envelope
from mcpapi.compat.tavily_fields import PATH_FIELDS, path_fields

R = TypeVar("R", bound=ReadingRequest)

_DEFAULT_LIMIT = 50  # Tavily's default number of pages for a crawl; Bowen's is 10
_SHARE_OF_TIMEOUT = 0.95  # the SDKs hang up at the timeout that they send, so the reply has to leave before it
_FAILURES_NAMED = 5
_PATTERN_FIELDS = ("select_paths", "select_domains", "exclude_paths", "exclude_domains")
_TAVILY_KINDS = ("tavily", "tavily_mcp")

Patterns = Annotated[tuple[Annotated[Text, Field(max_length=500)], ...], Field(max_length=100)]


class TavilyReadingOptions(Request):
    timeout: Annotated[float, Field(gt=0, le=600), Number] | None = None
    include_usage: bool = False
    # The rest go to a Tavily upstream. Other readers take only the path patterns.
    extract_depth: Literal["basic", "advanced"] | None = None
    max_breadth: Annotated[int, Field(ge=1, le=500), Number] | None = None
    select_paths: Patterns | None = None
    select_domains: Patterns | None = None
    exclude_paths: Patterns | None = None
    exclude_domains: Patterns | None = None
    allow_external: bool | None = None
    chunks_per_source: Annotated[int, Field(ge=1, le=10), Number] | None = None

    def tavily_fields(self) -> dict[str, Any]:
        names = type(self).model_fields.keys() - {"timeout", "include_usage"}
        return self.model_dump(mode="json", include=names, exclude_none=True)


class TavilyReadingView(TavilyFacade):
    tavily_options: TavilyReadingOptions
    paths: Mapping[str, Any]  # Tavily's path patterns that every reader applies

    def read(self, kind: type[R], usual: Mapping[str, Any] | None = None) -> Parsed[R]:
        given = self.fields()
        self.tavily_options = parse(TavilyReadingOptions, given).request
        self.paths = path_fields(given) if "include_paths" in kind.model_fields else {}
        fields = {name: given.get(name) for name in kind.model_fields if name != "exclude_paths"} | self.paths
        fields["timeout"] = self.tavily_options.timeout and self.tavily_options.timeout * _SHARE_OF_TIMEOUT
        return parse(kind, fields, usual).with_details(passthrough=self.tavily_options.tavily_fields())

    def answer(self, reply: BaseReadingReply, **found: object) -> object:
        notes = list(reply.notes)
        given = (name for name in _PATTERN_FIELDS if getattr(self.tavily_options, name))
        if patterns := ", ".join(name for name in given if PATH_FIELDS.get(name) not in self.paths):
            pools = (self.gateway.pools.by_name.get(name) for name in reply.providers)
            others = [pool.config for pool in pools if pool and pool.config.adapter.kind not in _TAVILY_KINDS]
            notes += [f"{provider.name} could not apply {patterns}." for provider in others]
        if "failed_results" not in found:  # only an extract reply has a field for failed pages
            notes += [f"{each.url} was not read ({each.error})." for each in reply.failed[:_FAILURES_NAMED]]
        return found | envelope(replace(reply, notes=notes), usage=self.tavily_options.include_usage)


class TavilyExtractView(TavilyReadingView):
    async def post(self) -> object:
        asked = self.read(ExtractRequest)
        if query := asked.request.query:
            asked = asked.with_details(passthrough={**asked.details.passthrough, "query": query})
        reply = await extract(self.gateway, asked, self.caller)
        failed = [{"url": each.url, "error": each.error} for each in reply.failed]
        return self.answer(reply, results=_pages(reply), failed_results=failed)


class TavilyCrawlView(TavilyReadingView):
    async def post(self) -> object:
        asked = self.read(CrawlRequest, {"limit": _DEFAULT_LIMIT})
        reply = await crawl(self.gateway, asked, self.caller)
        return self.answer(reply, base_url=asked.request.url, results=_pages(reply))


class TavilyMapView(TavilyReadingView):
    async def post(self) -> object:
        asked = self.read(MapRequest)
        reply = await map_site(self.gateway, asked, self.caller)
        return self.answer(reply, base_url=asked.request.url, results=reply.urls)


def _pages(reply: ReadingReply) -> list[dict[str, Any]]:
    return [{"url": page.url, "title": page.title, "raw_content": page.content, "images": []} for page in reply.results]
