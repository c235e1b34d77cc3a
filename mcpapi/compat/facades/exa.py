"""Exa's search, contents and answer."""

import asyncio
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from balancer.answers.passages import passage_text
from balancer.core.answer_reply import AnswerReply, AnswerStart
from balancer.core.errors import SearchError
from balancer.core.field_types import MAX_RESULTS, Number, Word
from balancer.core.reading_reply import UnreadPage
from balancer.core.reading_request import Budget, ExtractRequest, Words
from balancer.core.request import parse
from balancer.pipeline import extract, search
from balancer.ranking.service import SourceText
from mcpapi.compat.facades.answering import AnswerFacade
from mcpapi.compat.facades.facade import Facade, notes_field
from mcpapi.compat.facades.options import CamelCaseOptions, SearchAndReadRequest, bowens_own
from mcpapi.rest.streams import sse

_EXAS_MODELS = ("exa", "exa-pro")
_TOPICS = {"news": "news", "publication": "academic", "research paper": "academic"}
_SECONDS_FOR_HIGHLIGHTS = 5.0
_HTTP_STATUS = re.compile(r"\bHTTP (\d{3})\b")


def _switch(value: object) -> object:
    """An option is true, false, or an object with its settings."""
    if isinstance(value, bool):
        return {} if value else None
    return value


class TextOptions(CamelCaseOptions):
    max_characters: Budget | None = None


class HighlightOptions(CamelCaseOptions):
    query: Words = ""
    max_characters: Annotated[int, Field(ge=1, le=100_000), Number] = 2000
    highlights_per_url: Budget | None = None


class ContentsOptions(CamelCaseOptions):
    text: Annotated[TextOptions | None, BeforeValidator(_switch)] = None
    highlights: Annotated[HighlightOptions | None, BeforeValidator(_switch)] = None
    livecrawl: Literal["always", "preferred", "auto", "fallback", "never"] = "auto"
    max_age_hours: Annotated[int, Field(ge=-1), Number] | None = None

    @property
    def cache(self) -> bool | None:
        return False if self.livecrawl in ("always", "preferred") or self.max_age_hours == 0 else None

    def checked(self) -> list[str]:
        """Refuses what Bowen cannot do, and returns a note for each preference that it does not follow."""
        self.refuse("summary", "context", "subpages", "extras", "snapshotAsOf")
        if (self.model_extra or {}).get("summary") == {}:
            raise SearchError.bad_input("summary", "Bowen cannot do this. Leave it out.")
        return self.text.ignored("includeHtmlTags", "includeSections", "excludeSections") if self.text else []


class ExaSearchOptions(CamelCaseOptions):
    type: Annotated[str, Word] = "auto"
    category: Annotated[str, Word] = ""
    moderation: bool = False
    contents: Annotated[ContentsOptions, BeforeValidator(lambda value: value or {})] = Field(
        default_factory=ContentsOptions
    )

    def checked(self) -> list[str]:
        self.refuse("includeText", "excludeText", "outputSchema", "decisions", "stream")
        notes = self.ignored("startCrawlDate", "endCrawlDate", "additionalQueries", "systemPrompt", "objective")
        if self.category and self.category not in _TOPICS:
            notes.append("category was not applied: Bowen has news and publication.")
        return notes + self.contents.checked()

    def common_fields(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return bowens_own(given) | {
            "query": given.get("query"),
            "max_results": given.get("numResults"),
            "include_domains": given.get("includeDomains"),
            "exclude_domains": given.get("excludeDomains"),
            "start_date": given.get("startPublishedDate"),
            "end_date": given.get("endPublishedDate"),
            "country": _country(given),
            "topic": _TOPICS.get(self.category),
            "search_depth": "advanced" if self.type.startswith("deep") else None,
            "safe_search": "strict" if self.moderation else None,
            "read_top": MAX_RESULTS if self.contents.text or self.contents.highlights else 0,
            "cache": self.contents.cache,
        }


def _country(given: Mapping[str, Any]) -> object:
    location = given.get("userLocation")
    return location.get("country") if isinstance(location, Mapping) else location


def _result(url: str, title: str, published: str | None, author: str | None = None) -> dict[str, Any]:
    date = published and f"{published[:10]}T00:00:00.000Z"
    return {"id": url, "url": url, "title": title, "publishedDate": date, "author": author}


class ExaFacade(Facade):
    interface = "exa"
    default_count = 10
    field_names = {
        "max_results": "numResults",
        "include_domains": "includeDomains",
        "exclude_domains": "excludeDomains",
        "start_date": "startPublishedDate",
        "end_date": "endPublishedDate",
        "country": "userLocation",
        "topic": "category",
    }

    def error_body(self, error: SearchError, message: str) -> object:
        return {"error": message, "requestId": error.call_id, "tag": error.code.upper()}

    async def add_contents(
        self, rows: list[dict[str, Any]], texts: list[str], options: ContentsOptions, query: str
    ) -> None:
        """Adds each page's text and highlights to its row."""
        # Highlights are part of no call, so a reranking service would be outside the audit and the budgets.
        ranking, clock = self.gateway.ranking.local_only(), asyncio.get_running_loop().time
        deadline = clock() + _SECONDS_FOR_HIGHLIGHTS
        for row, text in zip(rows, texts, strict=True):
            if options.text:
                row["text"] = text[: options.text.max_characters]
            if wanted := options.highlights:
                words, seconds = wanted.query or query or row["title"], max(deadline - clock(), 0.1)
                found = await ranking.evidence(
                    [words], [SourceText("", "", text, None, 1)], wanted.max_characters, seconds
                )
                quotes = (quote for source in found.sources for quote in source.passages)
                best = sorted(quotes, key=lambda quote: -quote.score)[: wanted.highlights_per_url]
                row |= {"highlights": [each.text for each in best], "highlightScores": [each.score for each in best]}


def _envelope(call_id: str, cost: float, notes: Sequence[str]) -> dict[str, Any]:
    return {"requestId": call_id, "costDollars": {"total": cost}} | notes_field(notes)


class ExaSearchView(ExaFacade):
    async def post(self) -> object:
        given = self.fields()
        options = parse(ExaSearchOptions, given).request
        notes = options.checked()
        asked = parse(SearchAndReadRequest, options.common_fields(given), self.search_defaults())
        reply = await search(self.gateway, asked, self.caller)
        rows = [_result(each.url, each.title, each.published) | {"score": each.score} for each in reply.results]
        texts = [each.content or each.snippet for each in reply.results]
        await self.add_contents(rows, texts, options.contents, reply.query)
        body = {"results": rows, "searchTime": reply.latency_ms}
        return body | _envelope(reply.id, reply.cost_usd, [*notes, *reply.notes])


class ExaContentsView(ExaFacade):
    async def post(self) -> object:
        given = self.fields()
        options = parse(ContentsOptions, given, None if given.get("highlights") else {"text": True}).request
        notes = options.checked()
        fields = {"urls": given.get("urls") or given.get("ids"), "cache": options.cache}
        fields |= {"providers": given.get("providers"), "fallback": given.get("fallback")}
        reply = await extract(self.gateway, parse(ExtractRequest, fields), self.caller)
        rows = [_result(each.url, each.title, each.published, each.author) for each in reply.results]
        await self.add_contents(rows, [each.content for each in reply.results], options, "")
        statuses = [{"id": url, "status": "success"} for url in reply.urls] + [_failure(each) for each in reply.failed]
        cost = round(sum(each.cost for each in reply.attempts), 6)
        return {"results": rows, "statuses": statuses} | _envelope(reply.id, cost, [*notes, *reply.notes])


def _failure(page: UnreadPage) -> dict[str, Any]:
    found = _HTTP_STATUS.search(page.error)
    status = int(found[1]) if found else None
    tag = "CRAWL_NOT_FOUND" if status in (404, 410) else "CRAWL_UNKNOWN_ERROR"
    return {"id": page.url, "status": "error", "error": {"tag": tag, "httpStatusCode": status, "message": page.error}}


class ExaAnswerOptions(CamelCaseOptions):
    text: bool = False
    system_prompt: str = ""


class ExaAnswerView(ExaFacade, AnswerFacade):
    async def post(self) -> object:
        given = self.fields()
        options = parse(ExaAnswerOptions, given).request
        options.refuse("outputSchema")
        fields = {
            "query": given.get("query"),
            "country": _country(given),
            "model": None if given.get("model") in _EXAS_MODELS else given.get("model"),
            "history": [{"role": "system", "content": options.system_prompt}] if options.system_prompt else None,
        }
        return await self.answered(self.answer_request(given, fields), ExaShape(options.text))


class ExaShape:
    def __init__(self, with_text: bool) -> None:
        self._with_text, self._call_id = with_text, ""

    def whole(self, reply: AnswerReply) -> object:
        return {"answer": reply.answer} | self._all_but_the_text(reply)

    def start(self, start: AnswerStart) -> Iterator[bytes]:
        self._call_id = start.id
        yield sse({"choices": [{"index": 0, "delta": {"role": "assistant"}}]})

    def text(self, text: str) -> Iterator[bytes]:
        yield sse({"choices": [{"index": 0, "delta": {"content": text}}]})

    def end(self, reply: AnswerReply) -> Iterator[bytes]:
        yield sse(self._all_but_the_text(reply))

    def failure(self, error: SearchError, body: object) -> bytes:
        cause = {"message": error.message, "tag": error.code.upper(), "code": error.status}
        return sse({"type": "error", "error": cause, "requestId": self._call_id})

    def _all_but_the_text(self, reply: AnswerReply) -> dict[str, Any]:
        citations = [
            _result(each.url, each.title, each.published) | ({"text": passage_text(each)} if self._with_text else {})
            for each in reply.sources
        ]
        return {"citations": citations} | _envelope(reply.id, reply.cost_usd, reply.notes)
