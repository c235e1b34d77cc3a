"""Carries out a plan: calls its providers, and merges what they deliver."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from balancer.core.config import ProviderConfig
from balancer.core.reply import SearchResults
from balancer.core.text import one_line, printable
from balancer.results.clean import clean
from balancer.results.merge import Ranking, merge
from balancer.routing.plan import Plan
from balancer.routing.pool import Pool
from balancer.upstream.failover import Failover
from balancer.upstream.request import AttemptResult, Operation, UpstreamRequest
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.values import Endpoint, Found, Hit, Query

_PASSED_OVER = (Outcome.SKIPPED, Outcome.PROBING)
_KEYLESS_SECONDS = 7.0  # DuckDuckGo's timeout, and then a call to Bing
_KEYLESS_SHARE = 0.35
_CITATION = re.compile(r"\[(\d{1,3})\]")


class Listing(NamedTuple):
    found: Found
    hits: dict[str, Hit]


class SearchOperation(Operation[Listing]):
    def __init__(self, query: Query, *, wants_answer: bool) -> None:
        """With `wants_answer`, a summary is asked of the providers that have one, and not missed from others."""
        self.query = query
        self.profile = query.search_depth
        self._wants_answer = wants_answer

    def credits(self, provider: ProviderConfig) -> float:
        return provider.adapter.credits(self._query_for(provider))

    def timeout(self, provider: ProviderConfig) -> float:
        if "answer" not in provider.adapter.operations or not provider.keys:
            return provider.timeout
        # The spare moment lets the last model's own timeout be the one that is reported.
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


async def find(plan: Plan, upstream: UpstreamRequest[Listing], count: int) -> SearchResults:
    """Raises the errand's failure when no provider delivers."""
    results: list[AttemptResult[Listing]] = []
    route, smart = plan.in_turn, plan.mode == "smart"
    if plan.leading:
        if result := await Failover(upstream, plan.leading, single_try=True).run():
            if not result.empty:
                return _merged(replace(plan, together=[]), upstream, [result], count)
            results.append(result)
        route = [pool for pool in route if pool not in plan.leading]
    if plan.together and not upstream.timed_out:
        with _sparing_time(upstream, route if plan.leading else ()):
            failovers = [Failover(upstream, [pool], alone=False, single_try=smart) for pool in plan.together]
            results += [each for each in await asyncio.gather(*(failover.run() for failover in failovers)) if each]
        route = _not_called(route, upstream)

    async def try_in_turn(pools: list[Pool], *, alone: bool = True) -> None:
        # A gateway's list of models is its retry, and each try can take minutes.
        if pools and not (_settled(results) or upstream.timed_out):
            result = await Failover(upstream, pools, alone=alone, single_try=plan.mode == "answer").run()
            results.extend([result] if result else [])

    if smart and not upstream.timed_out and 0 < len(engines := list(filter(_is_keyless, route))) < len(route):
        with _sparing_time(upstream, route):
            await try_in_turn([pool for pool in route if pool not in engines], alone=False)
        await try_in_turn(engines)
        route = _not_called(route, upstream)  # those behind open breakers are the last hope
    await try_in_turn(route)
    if not results:
        raise upstream.failure()
    return _merged(plan, upstream, results, count)


def _settled(results: list[AttemptResult[Listing]]) -> bool:
    """One provider that finds nothing gets a second opinion, as in any other mode."""
    return bool(results) and (len(results) > 1 or not results[0].empty)


def _not_called(route: list[Pool], upstream: UpstreamRequest[Listing]) -> list[Pool]:
    called = {
        each.provider for each in upstream.attempts if each.outcome is not Outcome.SKIPPED and each.role != "probe"
    }
    return [pool for pool in route if pool.config.name not in called]


def _is_keyless(pool: Pool) -> bool:
    return pool.config.adapter.keyless


@contextmanager
def _sparing_time(upstream: UpstreamRequest[Listing], route: Sequence[Pool]) -> Iterator[None]:
    """Keeps the end of the deadline for the keyless engines, which keyed providers that all hang would use up."""
    deadline = upstream.deadline
    if any(map(_is_keyless, route)):
        upstream.deadline -= min(_KEYLESS_SECONDS, _KEYLESS_SHARE * (deadline - upstream.started))
    yield
    if upstream.deadline < deadline:
        upstream.deadline, upstream.timed_out = deadline, False


def _merged(
    plan: Plan, upstream: UpstreamRequest[Listing], results: list[AttemptResult[Listing]], count: int
) -> SearchResults:
    useful = [each for each in results if not each.empty] or results
    rankings = [Ranking(each.provider.name, each.provider.merge_weight, each.value.hits) for each in useful]
    merged = SearchResults(merge(rankings, count), [each.provider.name for each in useful])
    merged.cost = sum(each.cost for each in upstream.attempts if each.outcome is Outcome.OK)
    for result in useful:
        found = result.value.found
        merged.notes += map(one_line, found.notes)
        if found.answer and not merged.answer:
            merged.answer, merged.model = printable(found.answer), found.model and one_line(found.model)

    delivered = {each.provider.name for each in results}
    missing = [pool.config.name for pool in plan.together if pool.config.name not in delivered]
    last_word = {attempt.provider: attempt for attempt in upstream.attempts}
    for name in missing:
        merged.notes.append(f"No results from {last_word[name].describe() if name in last_word else name}.")
    # A provider that was passed over is not expected back soon, so the reply is as whole as it can be.
    failed = [name for name in missing if name not in last_word or last_word[name].outcome not in _PASSED_OVER]
    merged.partial = bool(failed) and len(missing) < len(plan.together)

    server = useful[0].provider
    intended = [pool.config.name for pool in plan.leading or plan.together or plan.in_turn[:1]]
    # Between keyed providers that the caller did not choose, failover is Bowen's own business.
    if server.name not in intended and (plan.chosen or server.adapter.keyless):
        merged.notes.append(f"Fell back to {server.name}" + (", a keyless engine." if server.adapter.keyless else "."))
    return merged
