"""Perplexity's Search API, which LiteLLM's search endpoint also speaks."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import Field

from balancer.core.errors import SearchError
from balancer.core.field_types import Items, Number, Text
from balancer.core.reply import Result
from balancer.core.request import Request, parse
from mcpapi.compat.facades.facade import Facade, notes_field

MAX_QUERIES = 5

_CHARS_A_TOKEN = 4
_SECONDS_TO_CUT = 5.0
_AMERICAN_DATE = re.compile(r"(\d\d?)/(\d\d?)/(\d{4})")

Tokens = Annotated[int, Field(ge=1, le=10**8), Number]


class PerplexityOptions(Request):
    search_domain_filter: Annotated[tuple[Text, ...], Items] = ()
    search_language_filter: Annotated[tuple[Text, ...], Items] = ()
    max_tokens: Tokens | None = None
    max_tokens_per_page: Tokens | None = None


class PerplexitySearchView(Facade):
    interface = "perplexity"
    takes_providers = False
    default_count = 10
    field_names = {
        "include_domains": "search_domain_filter",
        "exclude_domains": "search_domain_filter",
        "language": "search_language_filter",
        "time_range": "search_recency_filter",
        "start_date": "search_after_date_filter",
        "end_date": "search_before_date_filter",
    }

    def error_body(self, error: SearchError, message: str) -> object:
        return {"error": {"message": message, "type": error.code, "code": error.status}}

    async def post(self) -> object:
        given = self.fields()
        options = parse(PerplexityOptions, given).request
        query = given.get("query")
        queries = query if isinstance(query, list) and query else [query]
        if len(queries) > MAX_QUERIES:
            raise SearchError.bad_input("query", f"may list {MAX_QUERIES} queries at most")
        shared = _shared_fields(given, options)
        if given.get("search_mode") == "academic" and self._can_search_papers():
            shared["topic"] = "academic"
        requests = [self.search_request({**shared, "query": each}) for each in queries]
        replies = await self.search_each(requests)
        by_url: dict[str, dict[str, Any]] = {}
        for result in (result for reply in replies for result in reply.results):
            by_url.setdefault(result.url, _result(result, options.max_tokens_per_page))
        rows = list(by_url.values())
        if options.max_tokens:  # only the snippets count toward it
            snippets, room = [row["snippet"] for row in rows], options.max_tokens * _CHARS_A_TOKEN
            words = " ".join(each.query for each in replies)
            # This cut is part of no call, so a reranking service would be outside the audit and the budgets.
            ranking = self.gateway.ranking.local_only()
            kept, _ = await ranking.share_out(snippets, range(len(rows)), words, room, _SECONDS_TO_CUT)
            rows = [row | {"snippet": snippet} for row, snippet in zip(rows, kept, strict=True)]
        notes = [*_widened(given, options, shared), *dict.fromkeys(note for reply in replies for note in reply.notes)]
        return {"object": "search", "id": replies[0].id, "results": rows} | notes_field(notes)

    def _can_search_papers(self) -> bool:
        if self.caller.replay or self.gateway.replay_file is not None:  # a replay needs no provider
            return True
        return any(self.caller.client.may_use(pool.config.name) for pool in self.gateway.pools.searching("academic"))


def _widened(given: Mapping[str, Any], options: PerplexityOptions, shared: Mapping[str, Any]) -> Iterator[str]:
    """A note for each filter that Bowen has no exact form of."""
    if given.get("search_mode") not in (None, "", "web") and "topic" not in shared:
        yield "search_mode was not applied: no provider here has that mode, so the web was searched."
    if len(options.search_language_filter) > 1:
        yield "search_language_filter was not applied: it can name one language only."
    if given.get("search_recency_filter") == "hour":
        yield "search_recency_filter was widened from an hour to a day."
    for name in ("last_updated_after_filter", "last_updated_before_filter"):
        if given.get(name):
            yield f"{name} counts as the date of publication."


def _shared_fields(given: Mapping[str, Any], options: PerplexityOptions) -> dict[str, Any]:
    domains, languages = options.search_domain_filter, options.search_language_filter
    recency = given.get("search_recency_filter")
    return {
        "max_results": given.get("max_results"),
        "country": given.get("country"),
        "include_domains": [domain for domain in domains if not domain.startswith("-")],
        "exclude_domains": [domain[1:] for domain in domains if domain.startswith("-")],
        "language": languages[0] if len(languages) == 1 else None,  # Bowen can filter by one language only
        "time_range": "day" if recency == "hour" else recency,
        "start_date": _iso(given.get("search_after_date_filter") or given.get("last_updated_after_filter")),
        "end_date": _iso(given.get("search_before_date_filter") or given.get("last_updated_before_filter")),
    }


def _iso(day: object) -> object:
    match = _AMERICAN_DATE.fullmatch(day.strip()) if isinstance(day, str) else None
    return f"{match[3]}-{match[1]:0>2}-{match[2]:0>2}" if match else day


def _result(result: Result, tokens: int | None) -> dict[str, Any]:
    return {
        "title": result.title,
        "url": result.url,
        "snippet": result.snippet[: tokens and tokens * _CHARS_A_TOKEN],
        "date": result.published,
        "last_updated": None,
    }
