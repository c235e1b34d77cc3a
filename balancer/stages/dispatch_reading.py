"""The last stage of a reading call: gets the pages, with the key pools, failover and costs of a search.

The first provider that works gets every URL. What it cannot read goes to Bowen's own reader, which costs nothing.
When that one went first, the others get only the pages that they may do better on, such as those that need JavaScript.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from balancer.context import RequestContext
from balancer.core.attempt import Attempt
from balancer.core.errors import SearchError
from balancer.core.reading_reply import Page, ReadingResults, UnreadPage
from balancer.core.reading_request import ReadingRequest, flaw
from balancer.routing.pool import Pool
from balancer.upstream.failover import Failover
from balancer.upstream.operation import AttemptResult
from balancer.upstream.read_operation import ReadOperation
from providers import reading as upstream_types
from providers.direct.addresses import looks_private
from providers.errors import Outcome
from providers.reading import Read, Reading

_ONLY_DIRECT = "a private address is read only by the provider direct, within BOWEN_FETCH_ALLOW"

Context = RequestContext[ReadingRequest]


class _Round(NamedTuple):
    """One failover, for some of the URLs."""

    urls: Sequence[str]
    results: Sequence[AttemptResult[Read]]
    attempts: Sequence[Attempt]
    cut_short: bool  # time, a budget or the node's room ran out
    error: SearchError | None  # when no provider worked


async def dispatch_reading(context: Context) -> ReadingResults:
    """Reads the pages. Raises SearchError if no provider worked, but not if they all found a page unreadable."""
    reading = context.request.reading()
    links = [url for url in reading.urls if not flaw(url)]
    # An intranet's addresses are not for third parties, and a self-hosted provider would not check them.
    private = [url for url in links if looks_private(url)]
    public = [url for url in links if url not in private]
    own = [pool for pool in context.plan.in_turn if pool.config.adapter.keyless]
    both = await asyncio.gather(_read_public(context, reading, public, own), _read(context, reading, private, own))
    rounds = [*both[0], *both[1]]
    errors = [each.error for each in rounds if each.error]
    if rounds and len(errors) == len(rounds):
        raise errors[0]
    return _collected(reading, rounds, has_own=bool(own))


async def _read_public(context: Context, reading: Reading, urls: list[str], own: list[Pool]) -> list[_Round]:
    route = context.plan.in_turn
    rounds = await _read(context, reading, urls, own if own and context.plan.own_reader_first else route)
    results = [result for each in rounds for result in each.results]
    read = {page.url for result in results for page in result.value.pages}
    if not results or (read and reading.operation != "extract") or context.seconds_left() <= 0:
        return rounds
    asked = {result.provider.name for result in results}
    if others := [pool for pool in own if pool.config.name not in asked]:
        return rounds + await _read(context, reading, [url for url in urls if url not in read], others)
    worth_paying = {each.url for result in results for each in result.value.failed if each.try_another} - read
    others = [pool for pool in route if pool.config.name not in asked]
    return rounds + await _read(context, reading, [url for url in urls if url in worth_paying], others)


async def _read(context: Context, reading: Reading, urls: list[str], route: Sequence[Pool]) -> list[_Round]:
    """One round, or none if there is nothing to read or nobody to ask."""
    if not (urls and route):
        return []
    operation = ReadOperation(replace(reading, urls=tuple(urls)), context.deadline, route[-1].config.name)
    with context.upstream(operation) as upstream:
        # A crawl that broke off may have been billed, and may still be running there.
        got = await Failover(upstream, route, single_attempt=reading.operation == "crawl").run()
    error = None if got.results else got.error(upstream, route)
    return [_Round(urls, got.results, upstream.attempts, got.timed_out or bool(got.refusal), error)]


def _collected(reading: Reading, rounds: Sequence[_Round], *, has_own: bool) -> ReadingResults:
    """The pages of all the rounds, and the cause for each URL that gave none."""
    is_extract = reading.operation == "extract"
    pages: dict[str, Page] = {}
    causes: dict[str, list[str]] = {}
    notes: list[str] = []
    partial = any(each.cut_short for each in rounds)
    for each in rounds:
        paid = sum(attempt.cost for attempt in each.attempts if attempt.outcome is Outcome.OK)
        for result in each.results:
            read, name = result.value, result.provider.name
            if read.pages and pages and not is_extract:
                continue  # a probe crawled the same site
            for page in read.pages:
                pages.setdefault(page.url, _page(page, name, paid / len(read.pages)))
            for failure in read.failed:
                causes.setdefault(failure.url, []).append(f"{name}: {failure.error}")
            if read.pages:
                notes += read.notes
                partial |= read.partial
    failed = [UnreadPage(url, "; ".join(why)) for url, why in causes.items() if url not in pages]
    if is_extract or not pages:
        unexplained = (url for url in reading.urls if url not in pages and url not in causes)
        failed += [UnreadPage(url, _cause(url, rounds, has_own=has_own)) for url in unexplained]
    ordered = [pages[url] for url in reading.urls if url in pages] if is_extract else list(pages.values())
    return ReadingResults(ordered, failed, notes, partial)


def _page(page: upstream_types.Page, provider: str, cost: float) -> Page:
    shared = {name: getattr(page, name) for name in upstream_types.Page.__dataclass_fields__}
    return Page(**shared, total_chars=len(page.content), provider=provider, cost=cost)


def _cause(url: str, rounds: Sequence[_Round], *, has_own: bool) -> str:
    """Why a URL that no provider complained of gave no page."""
    if problem := flaw(url):
        return f"this {problem}"
    if looks_private(url) and not has_own:
        return _ONLY_DIRECT
    for each in rounds:
        if url in each.urls and each.error:
            return each.error.message
    asked = (result.provider.name for each in rounds for result in each.results if result.empty)
    return f"{', '.join(dict.fromkeys(asked))}: no page was found there"
