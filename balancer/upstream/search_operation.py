"""A search as one provider is asked for it."""

import asyncio
import re
from dataclasses import replace
from typing import NamedTuple

from balancer.core.config import ProviderConfig
from balancer.results.clean import clean
from balancer.upstream.operation import AttemptResult, Operation
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.values import Endpoint, Found, Hit, Query

_CITATION = re.compile(r"\[(\d{1,3})\]")


class Listing(NamedTuple):
    """One provider's reply, and those of its hits that may be returned."""

    found: Found
    hits: dict[str, Hit]


class SearchOperation(Operation[Listing]):
    def __init__(self, query: Query, *, wants_answer: bool) -> None:
        """With `wants_answer`, providers that can write a summary are asked for one, and the others get no note."""
        self.query = query
        self.profile = query.search_depth
        self._wants_answer = wants_answer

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
        hits = clean(found.hits, query, cited)
        if cited and (len(hits) < cited or list(hits.values())[cited - 1].url != found.hits[cited - 1].url):
            found.notes.append("max_results or a filter left out sources, so the answer's numbers may not match them.")
        if len(hits) == query.max_results < self.query.max_results:
            found.notes.append(f"{provider.name} is set to give at most {provider.max_results} results.")
        answered = bool(found.answer) and "answer" in provider.adapter.operations
        return AttemptResult(provider, Listing(found, hits), not (hits or answered), found.credits, found.cost)

    def _query_for(self, provider: ProviderConfig) -> Query:
        query = self.query
        if query.max_results > provider.max_results:
            query = replace(query, max_results=provider.max_results)
        if self._wants_answer and not query.include_answer and "include_answer" in provider.adapter.filters:
            query = replace(query, include_answer=True)
        return query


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
