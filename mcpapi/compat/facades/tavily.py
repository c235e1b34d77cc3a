"""Tavily's search API, for its SDKs and the frameworks built on them."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from django.conf.locale import LANG_INFO
from pydantic import AfterValidator, Field

from balancer.core.errors import SearchError
from balancer.core.field_types import Number, Word
from balancer.core.reading_reply import BaseReadingReply
from balancer.core.reply import Result, SearchReply
from balancer.core.request import Request, parse
from balancer.pipeline import search
from mcpapi.compat.facades.facade import Facade, notes_field
from mcpapi.compat.tavily_fields import (
    MAX_PAGES_READ,
    NEAREST,
    country_code,
    explicit_defaults,
    listed_images,
    look_back,
    with_images,
    with_relevance,
)

_LANGUAGE_CODES = {info["name"].lower(): code for code, info in LANG_INFO.items() if "name" in info} | {"chinese": "zh"}
_SAME = ("query", "max_results", "start_date", "end_date", "include_domains", "exclude_domains", "safe_search")
_BOWENS_OWN = ("mode", "providers", "fallback", "scene", "cache")  # the SDKs pass on any keyword argument
# Only a Tavily upstream can act on these.
_PASSED_ON = (
    "include_raw_content",
    "include_images",
    "include_image_descriptions",
    "exact_match",
    "auto_parameters",
    "chunks_per_source",
    "filter_by_published_date",
)


class TavilySearchOptions(Request):
    search_depth: Annotated[Literal["basic", "advanced", "fast", "ultra-fast"], Word] | None = None
    topic: Annotated[Literal["general", "news", "finance"], Word] | None = None
    time_range: Annotated[str, Word] = ""
    days: Annotated[int, Field(ge=0, le=36500), Number] = 0
    country: Annotated[str, Word, AfterValidator(country_code)] | None = None
    language: Annotated[str, Word] = ""
    filter_by_language: bool = False
    filter_by_published_date: bool = False
    include_domains_mode: Literal["restrict", "prefer"] = "restrict"
    include_answer: Literal["basic", "advanced"] | bool | None = None
    include_raw_content: Literal["markdown", "text"] | bool = False
    include_images: bool = False
    include_image_descriptions: bool = False
    include_usage: bool = False
    exact_match: bool = False
    auto_parameters: bool = False
    chunks_per_source: Annotated[int, Field(ge=1, le=10), Number] | None = None
    max_age_hours: Annotated[int, Field(ge=-1, le=10**6), Number] | None = None  # 0: live, -1: only stored

    def common_fields(self, given: Mapping[str, Any], now: float) -> dict[str, Any]:
        """The options as fields of Bowen's search request, which any provider can serve."""
        fields = {name: given.get(name) for name in (*_SAME, *_BOWENS_OWN)} | {
            "country": self.country,
            "language": _LANGUAGE_CODES.get(self.language, self.language),
            "read_top": MAX_PAGES_READ if self.include_raw_content else None,
        }
        for name, nearest in NEAREST.items():
            value = getattr(self, name)
            fields[name] = nearest.get(value, value)
        return fields | look_back(self.days, fields, now)

    def tavily_fields(self) -> dict[str, Any]:
        passthrough = {name: value for name in _PASSED_ON if (value := getattr(self, name))}
        if self.search_depth in ("fast", "ultra-fast"):
            passthrough["search_depth"] = self.search_depth
        if self.include_answer == "advanced":
            passthrough["include_answer"] = self.include_answer
        if self.topic == "finance":
            passthrough["topic"] = self.topic
        if self.max_age_hours is not None:
            passthrough["max_age_hours"] = self.max_age_hours
        if self.language and not self.filter_by_language:  # the language is then only preferred
            passthrough["filter_by_language"] = False
        if self.auto_parameters:
            passthrough |= explicit_defaults(dict(self))
        return passthrough


class TavilyFacade(Facade):
    interface = "tavily"
    marks_stale = True

    def error_body(self, error: SearchError, message: str) -> object:
        return {"detail": {"error": message}}


class TavilySearchView(TavilyFacade):
    async def post(self) -> object:
        given = self.fields()
        options = parse(TavilySearchOptions, given).request
        fields, passthrough = options.common_fields(given, self.gateway.runtime.clock()), options.tavily_fields()
        asked = self.search_request(fields)
        if options.include_domains_mode == "prefer" and given.get("include_domains"):
            passthrough |= {"include_domains": list(asked.request.include_domains), "include_domains_mode": "prefer"}
            asked = self.search_request(fields | {"include_domains": None})
        reply = await search(self.gateway, asked.with_details(passthrough=passthrough), self.caller)
        if options.include_images:
            reply = await with_images(self.gateway, asked, self.caller, reply)
        body = {
            "query": reply.query,
            "follow_up_questions": None,
            "answer": reply.answer,
            "images": listed_images(reply, described=options.include_image_descriptions),
            "results": [_result(each) for each in with_relevance(reply.results)],
        }
        return body | envelope(reply, usage=options.include_usage)


def envelope(reply: SearchReply | BaseReadingReply, *, usage: bool) -> dict[str, Any]:
    """The fields common to all Tavily replies."""
    body: dict[str, Any] = {"response_time": reply.latency_ms / 1000, "request_id": reply.id}
    if usage:
        body["usage"] = {"credits": sum(each.credits for each in reply.attempts)}
    return body | notes_field(reply.notes)


def _result(result: Result) -> dict[str, Any]:
    row = {
        "url": result.url,
        "title": result.title,
        "content": result.snippet,
        "score": result.score,
        "raw_content": result.content,
    }
    return row | {"published_date": result.published} if result.published else row
