"""SearXNG's JSON API. It answers in JSON whatever `format` and Accept say."""

from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlparse

from pydantic import Field

from balancer.core.config import ProviderConfig
from balancer.core.errors import SearchError
from balancer.core.field_types import Items, Word
from balancer.core.reply import Result, SearchReply
from balancer.core.request import MAX_PAGE, Derived, Request, parse
from balancer.pipeline import search
from balancer.status import VERSION
from mcpapi.compat.facades.facade import Facade
from providers.errors import Outcome
from providers.values import Topic

# SearXNG's categories, mapped to Bowen's topics. When several are asked for, the first here wins.
_TOPICS: Mapping[str, Topic] = {
    "general": "general",
    "web": "general",
    "news": "news",
    "images": "images",
    "science": "academic",
}
_PAPER_ENGINES = ("arxiv", "crossref", "google scholar", "openalex", "pubmed", "semantic scholar")
_SAFE_SEARCH = {"0": "off", "1": "moderate", "2": "strict"}
_ANY_LANGUAGE = ("all", "auto", "default")
_NO_FAULT = (Outcome.OK, Outcome.EMPTY, Outcome.LOST, Outcome.PROBING, Outcome.SKIPPED)

Names = Annotated[tuple[Annotated[str, Word], ...], Items]


class SearxngOptions(Request):
    pageno: Annotated[int, Field(ge=1)] = 1
    categories: Names = ()
    engines: Names = ()
    language: Names = ()  # some apps send a list, or one code and a comma
    safesearch: Annotated[str, Word] = ""

    @property
    def only_language(self) -> str | None:
        """Bowen can filter by one language only, and one of several would leave out the others."""
        codes = {code for code in self.language if code}
        return codes.pop() if len(codes) == 1 and codes.isdisjoint(_ANY_LANGUAGE) else None

    @property
    def category(self) -> str | None:
        """The category that all `engines` share, such as images for `bing images`, or else one of `categories`."""
        of_engines = {"science" if name in _PAPER_ENGINES else name.partition(" ")[2] for name in self.engines}
        if len(of_engines) == 1 and of_engines <= _TOPICS.keys():
            return of_engines.pop()
        return next((name for name in _TOPICS if name in self.categories), None)


class SearxngFacade(Facade):
    interface = "searxng"
    takes_providers = False
    field_names = {"query": "q", "timeout": "timeout_limit", "safe_search": "safesearch"}
    default_count = 10

    def parse_body(self, body: bytes) -> dict[str, str]:
        try:
            return dict(parse_qsl(body.decode(), errors="strict", max_num_fields=1000))
        except ValueError:
            raise SearchError.bad_input(None, "The body must be a URL-encoded form in UTF-8.") from None

    def engines(self) -> list[ProviderConfig]:
        offered = (pool.config for pool in self.gateway.pools.offering("search", "answer"))
        return [provider for provider in offered if self.caller.client.may_use(provider.name)]


class SearxngSearchView(SearxngFacade):
    async def get(self) -> object:
        given = dict(self.params.items()) | dict(self.fields().items())
        options = parse(SearxngOptions, given).request
        asked = self.search_request(
            {
                "query": given.get("q"),
                # Set even for page 1, so that a provider without pagination prefetches results for later pages.
                "page": min(options.pageno, MAX_PAGE),
                "providers": Derived(self._preferred(options.engines), list(options.engines)),
                "topic": self._topic(options.category),
                "time_range": given.get("time_range"),
                "language": options.only_language,
                "safe_search": _SAFE_SEARCH.get(options.safesearch, options.safesearch),
                "timeout": given.get("timeout_limit"),
            }
        )
        past_the_end = _page(asked.request.query, [], [])  # it tells a client that there are no more
        if options.pageno > asked.request.page:
            return past_the_end
        try:
            reply = await search(self.gateway, asked, self.caller)
        except SearchError as error:
            if error.field == "page":  # such as answer mode, which has only one page
                return past_the_end
            raise
        first_rank = (asked.request.page - 1) * asked.request.max_results + 1
        results = [_result(each, rank, asked.request.topic) for rank, each in enumerate(reply.results, first_rank)]
        return _page(reply.query, results, _unresponsive(reply))

    post = get

    def _topic(self, category: str | None) -> Derived | None:
        """The category's topic. The client's default applies to a web search, or if no provider offers the topic."""
        topic = _TOPICS[category or "general"]
        if topic == "general":
            return None
        is_offered = self.gateway.replay_file is not None or any(
            topic in each.adapter.topics for each in self.engines()
        )
        return Derived(topic if is_offered else None, topic)

    def _preferred(self, names: tuple[str, ...]) -> list[str]:
        """The providers to prefer, given SearXNG engine names. Names that match no provider are ignored."""
        if not names:
            return []
        pools, client = self.gateway.pools, self.caller.client
        known = {name.lower(): name for name in (*client.private_providers, *client.lapsed_providers, *pools.by_name)}
        if pools.names_a_private(client, named_here := [known[name] for name in dict.fromkeys(names) if name in known]):
            # Keep even a disabled private provider, or the query would go to engines that the caller never named.
            return named_here
        offered = {provider.name.lower(): provider for provider in self.engines()}
        if offered.keys() <= set(names):  # naming every engine that /config lists leaves the order to Bowen
            return []
        named = [offered[name] for name in dict.fromkeys(names) if name in offered]
        # A stock list such as google,bing,duckduckgo must not put a keyless engine before the paid ones.
        is_stock = not offered.keys() >= set(names)
        return [provider.name for provider in named if not (is_stock and provider.adapter.role == "public_engine")]


class SearxngConfigView(SearxngFacade):
    async def get(self) -> object:
        engines = [_engine(each) for each in self.engines()]
        categories = [name for name in _TOPICS if any(name in engine["categories"] for engine in engines)]
        return {"instance_name": "Bowen", "version": VERSION, "categories": categories, "engines": engines}


def _engine(provider: ProviderConfig) -> dict[str, Any]:
    adapter = provider.adapter
    return {
        "name": provider.name,
        "shortcut": provider.name,
        "enabled": True,
        "categories": [name for name, topic in _TOPICS.items() if topic in adapter.topics],
        "paging": "search" in adapter.operations,
        "safesearch": "safe_search" in adapter.filters,
        "time_range_support": "time_range" in adapter.filters,
    }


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


def _result(result: Result, rank: int, topic: Topic) -> dict[str, Any]:
    row = {
        "url": result.url,
        "title": result.title,
        "content": result.snippet,
        "engine": result.providers[0],
        "engines": result.providers,
        "score": result.score,
        "category": "science" if topic == "academic" else topic,
        "publishedDate": result.published and f"{result.published}T00:00:00",
        "positions": [rank],
        "template": "default.html",
        "parsed_url": list(urlparse(result.url)),
        "thumbnail": "",
        "img_src": "",
    }
    if image := result.image:
        thumbnail = image.thumbnail or image.url
        row |= {"template": "images.html", "img_src": image.url, "thumbnail_src": thumbnail, "thumbnail": thumbnail}
        row["resolution"] = f"{image.width} x {image.height}" if image.width and image.height else ""
    return row


def _unresponsive(reply: SearchReply) -> list[tuple[str, str]]:
    failed = {each.provider: each.outcome.value for each in reply.attempts if each.outcome not in _NO_FAULT}
    return [(name, outcome) for name, outcome in failed.items() if name not in reply.providers]
