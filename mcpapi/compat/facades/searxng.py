"""SearXNG's JSON API. It answers in JSON whatever `format` and Accept say."""

from collections.abc import Mapping
from typing import IO, Annotated, Any
from urllib.parse import parse_qsl, urlparse

from pydantic import Field
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response

from balancer.core import request as core_request
from balancer.core.config import ProviderConfig
from balancer.core.errors import SearchError
from balancer.core.reply import Result, SearchReply
from balancer.pipeline import search
from balancer.status import VERSION
from mcpapi.compat.facades.facade import Facade
from providers.errors import Outcome

_CATEGORIES = ("general", "web", "news")
_ANY_LANGUAGE = ("all", "auto", "default")
_NO_FAULT = (Outcome.OK, Outcome.EMPTY, Outcome.LOST, Outcome.PROBING, Outcome.SKIPPED)

Names = Annotated[tuple[Annotated[str, core_request.Word], ...], core_request.Items]


class Options(core_request.Request):
    pageno: Annotated[int, Field(ge=1)] = 1
    categories: Names = ()
    engines: Names = ()
    language: Annotated[str, core_request.Word] = "all"

    @property
    def wants_news(self) -> bool:
        if self.engines and all(engine.endswith(" news") for engine in self.engines):
            return True
        return "news" in self.categories and "general" not in self.categories


class Utf8FormParser(BaseParser):
    """DRF's own goes by the charset that the request claims, and would search for replacement marks."""

    media_type = "application/x-www-form-urlencoded"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, str]:
        try:
            return dict(parse_qsl(stream.read().decode(), errors="strict", max_num_fields=1000))
        except ValueError:
            raise SearchError.bad_input(None, "The body must be a URL-encoded form in UTF-8.") from None


class SearxngFacade(Facade):
    interface = "searxng"
    parser_classes = (Utf8FormParser,)  # type: ignore[assignment]
    field_names = {"query": "q", "timeout": "timeout_limit"}
    default_count = 10

    def engines(self) -> list[ProviderConfig]:
        offered = (pool.config for pool in self.gateway.pools.offering("search", "answer"))
        return [provider for provider in offered if self.caller.client.may_use(provider.name)]


class SearxngSearchView(SearxngFacade):
    async def get(self, request: Request) -> Response:
        given = dict(request.query_params.items()) | dict(self.fields(request).items())
        options = core_request.parse(Options, given)
        first_page = self.search_request(
            {
                "query": given.get("q"),
                "providers": core_request.Derived(self._preferred(options.engines), list(options.engines)),
                "topic": "news" if options.wants_news else None,
                "time_range": given.get("time_range"),
                "language": None if options.language in _ANY_LANGUAGE else options.language,
                "timeout": given.get("timeout_limit"),
            }
        )
        size = first_page.max_results
        skipped = (options.pageno - 1) * size
        if skipped >= core_request.MAX_RESULTS:  # an empty page is how a client learns that it has them all
            return Response(_page(first_page.query, [], []))
        this_far = first_page.model_copy(update={"max_results": min(skipped + size, core_request.MAX_RESULTS)})
        reply = await search(self.gateway, this_far, self.caller)
        results = [_result(each, rank, this_far.topic) for rank, each in enumerate(reply.results, 1) if rank > skipped]
        return Response(_page(reply.query, results, _unresponsive(reply)))

    post = get

    def _preferred(self, names: tuple[str, ...]) -> list[str]:
        """The engines that stand for a choice among Bowen's providers. Other names are ignored."""
        if not names:
            return []
        offered = {provider.name.lower(): provider for provider in self.engines()}
        if offered.keys() <= set(names):  # all that /config lists, which leaves the order to Bowen
            return []
        named = [offered[name] for name in dict.fromkeys(names) if name in offered]
        # A stock list such as google,bing,duckduckgo must not put a keyless engine before the paid ones.
        is_stock = not offered.keys() >= set(names)
        return [provider.name for provider in named if not (is_stock and provider.adapter.keyless)]


class SearxngConfigView(SearxngFacade):
    async def get(self, request: Request) -> Response:
        engines = [
            {"name": each.name, "shortcut": each.name, "enabled": True, "categories": _CATEGORIES}
            for each in self.engines()
        ]
        return Response({"instance_name": "Bowen", "version": VERSION, "categories": _CATEGORIES, "engines": engines})


def _page(query: str, results: list[dict[str, Any]], unresponsive: list[tuple[str, str]]) -> dict[str, Any]:
    return {
        "query": query,
        "number_of_results": len(results),
        "results": results,
        "answers": [],  # LangChain would return an answer in place of the results
        "corrections": [],
        "infoboxes": [],
        "suggestions": [],
        "unresponsive_engines": unresponsive,
    }


def _result(result: Result, rank: int, category: str) -> dict[str, Any]:
    return {
        "url": result.url,
        "title": result.title,
        "content": result.snippet,
        "engine": result.providers[0],
        "engines": result.providers,
        "score": result.score,
        "category": category,
        "publishedDate": result.published and f"{result.published}T00:00:00",
        "positions": [rank],
        "template": "default.html",
        "parsed_url": list(urlparse(result.url)),
        "thumbnail": "",
        "img_src": "",
    }


def _unresponsive(reply: SearchReply) -> list[tuple[str, str]]:
    failed = {each.provider: each.outcome.value for each in reply.attempts if each.outcome not in _NO_FAULT}
    return [(name, outcome) for name, outcome in failed.items() if name not in reply.providers]
