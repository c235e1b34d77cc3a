"""Runs a search against one provider, and cleans and filters the hits that it returns."""

import asyncio
import re
from dataclasses import replace
from typing import NamedTuple

from balancer.core.config import ProviderConfig
from balancer.core.operators import Operators
from balancer.core.reply import NextCall
from balancer.results.clean import clean
from balancer.results.filters import Filters
from balancer.upstream.operation import AttemptResult, Operation
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.values import Endpoint, Found, Hit, Query

_CITATION = re.compile(r"\[(\d{1,3})\]")


class Listing(NamedTuple):
    """One provider's reply, and those of its hits that may be returned."""

    found: Found
    hits: dict[str, Hit]
    surplus: dict[str, Hit]
    next_call: NextCall | None


class SearchOperation(Operation[Listing]):
    def __init__(self, typed: Query, operators: Operators | None, *, wants_answer: bool, prefetch: bool) -> None:
        """With `wants_answer`, providers that can write a summary are asked for one. This adds no note for the others.

        With `prefetch`, a provider without pagination is asked for its maximum of results, if that costs no more.
        """
        self.query = operators.applied_to(typed) if operators else typed
        self.profile = typed.search_depth
        self._typed, self._wants_answer, self._prefetch = typed, wants_answer, prefetch
        self._days = (operators.first_day, operators.last_day) if operators else (None, None)

    def credits(self, provider: ProviderConfig) -> float:
        return provider.adapter.credits(self._query_for(provider))

    def timeout(self, provider: ProviderConfig) -> float:
        if "answer" not in provider.adapter.operations or not provider.keys:
            return provider.timeout
        # The extra 0.1 s lets the last model's own timeout fire first, so that the error names that model.
        return provider.timeout * provider.adapter.turns(provider.keys[0].endpoint.options) + 0.1

    def may_hedge(self, provider: ProviderConfig) -> bool:
        return "answer" not in provider.adapter.operations

    async def run(self, provider: ProviderConfig, endpoint: Endpoint, send: Send) -> AttemptResult[Listing]:
        query = self._query_for(provider)
        if "answer" in provider.adapter.operations:
            send = _timed(send, provider.timeout)
        found = await provider.adapter.search(query, endpoint, send)
        cited = _last_cited(found) if found.answer else 0
        count = min(self.query.max_results, provider.max_results)
        wanted = self.query if count == self.query.max_results else replace(self.query, max_results=count)
        hits, surplus, filtered = clean(found.hits, Filters(wanted, *self._days), cited)
        if cited and (len(hits) < cited or list(hits.values())[cited - 1].url != found.hits[cited - 1].url):
            found.notes.append("max_results or a filter left out sources, so the answer's numbers may not match them.")
        if len(hits) == count < self.query.max_results:
            found.notes.append(f"{provider.name} is set to give at most {provider.max_results} results.")
        elif filtered and len(hits) < count:
            found.notes.append(f"The filters left out {filtered} of {provider.name}'s {len(found.hits)} results.")
        answered = bool(found.answer) and "answer" in provider.adapter.operations
        listing = Listing(found, hits, surplus, _next_call(provider, query, len(found.hits)))
        return AttemptResult(provider, listing, not (hits or answered), found.credits, found.cost)

    def _query_for(self, provider: ProviderConfig) -> Query:
        adapter = provider.adapter
        query = self.query if adapter.parsed_operators else self._typed
        if query.max_results > provider.max_results:
            query = replace(query, max_results=provider.max_results)
        # A filter that only Bowen applies leaves few of the hits, so it too is worth a longer list.
        wants_more = self._prefetch or adapter.lists_with_endings(query)
        if wants_more and adapter.last_page(query) == 1 and "search" in adapter.operations:
            deepest = replace(query, max_results=max(query.max_results, _depth(provider, query)))
            query = deepest if adapter.credits(deepest) == adapter.credits(query) else query
        if self._wants_answer and not query.include_answer and "include_answer" in provider.adapter.filters:
            query = replace(query, include_answer=True)
        return query


def _depth(provider: ProviderConfig, query: Query) -> int:
    return min(provider.max_results, provider.adapter.most_hits(query))


def _next_call(provider: ProviderConfig, asked: Query, got: int) -> NextCall | None:
    """The call that would bring more from this provider: its next page or, without pagination, a longer list."""
    adapter = provider.adapter
    # A paid provider that gave half a page or less has run out. A keyless engine sets its own page size.
    expected = min(asked.max_results, adapter.most_hits(asked))
    if not got or (adapter.needs_key and 2 * got <= expected) or "search" not in adapter.operations:
        return None
    if (last_page := adapter.last_page(asked)) > 1:
        return (asked.page + 1, asked.max_results) if asked.page < last_page else None
    depth = _depth(provider, asked)
    return (1, depth) if max(got, asked.max_results) < depth else None


def _last_cited(found: Found) -> int:
    numbers = map(int, _CITATION.findall(found.answer or ""))
    return max((number for number in numbers if number <= len(found.hits)), default=0)


def _timed(send: Send, seconds: float) -> Send:
    async def send_in_time(call: Call) -> Reply:
        try:
            async with asyncio.timeout(seconds):
                return await send(call)
        except TimeoutError:
            raise ProviderError(Outcome.TIMEOUT, f"no reply in {seconds:g} s") from None

    return send_in_time
