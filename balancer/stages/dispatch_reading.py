"""The last stage of a reading call: gets the pages, with the key pools, failover and costs of a search.

The first provider that works gets every URL. What it cannot read goes to Bowen's own reader, which costs nothing.
If Bowen's reader went first, other providers get only pages they may do better on, such as those that need JavaScript.
Under a policy's domain rules Bowen's own reader always goes first, since only it can refuse a redirect.
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from balancer.context import RequestContext
from balancer.core.attempt import Attempt
from balancer.core.errors import SearchError
from balancer.core.reading_reply import Page, ReadingResults, UnreadPage
from balancer.core.reading_request import ReadingRequest, flaw
from balancer.policy.request_texts import Hit
from balancer.routing.pool import Pool
from balancer.upstream.failover import Failover
from balancer.upstream.operation import AttemptResult
from balancer.upstream.read_operation import ReadOperation
from providers import reading as upstream_types
from providers.direct.addresses import looks_private
from providers.domains import NOT_ALLOWED, REDIRECT_NOT_ALLOWED
from providers.errors import Outcome
from providers.reading import Read, Reading

_ONLY_DIRECT = "a private address is read only by the provider direct, within BOWEN_FETCH_ALLOW"
_WITHHELD = "the policy lets only the provider direct read this URL, and this call cannot use it"

Context = RequestContext[ReadingRequest]


class _Round(NamedTuple):
    """One failover, for some of the URLs."""

    urls: Sequence[str]
    results: Sequence[AttemptResult[Read]]
    attempts: Sequence[Attempt]
    cut_short: bool  # stopped by the deadline, a budget or an overloaded node
    error: SearchError | None  # when no provider worked


async def dispatch_reading(context: Context) -> ReadingResults:
    """Reads the pages. Raises SearchError if no provider worked, but not if they all found a page unreadable."""
    reading, screening = context.request.reading(), context.record.screening
    if rules := screening.screen.domains:
        reading = replace(reading, domains=rules)
    links = [url for url in reading.urls if not flaw(url) and reading.permits(url)]
    withheld = [url for url in links if url in screening.withheld]
    links = [url for url in links if url not in withheld]
    # Only Bowen's own reader gets private URLs: third parties must not see them, and a self-hosted provider would
    # fetch them unchecked.
    private = [url for url in links if looks_private(url)]
    public = [url for url in links if url not in private]
    own = [pool for pool in context.plan.in_turn if pool.config.adapter.role == "own_reader"]
    parts = await asyncio.gather(
        (_read_under_rules if rules else _read_public)(context, reading, public, own),
        _read(context, reading, private, own),
        _read(context, reading, withheld, _direct(own)),
    )
    rounds = [each for part in parts for each in part]
    failures = (failure for each in rounds for result in each.results for failure in result.value.failed)
    if rules and any(each.error == REDIRECT_NOT_ALLOWED for each in failures):
        screening.add(Hit("domains", "redirect", "drop", "results"))
    errors = [each.error for each in rounds if each.error]
    if rounds and len(errors) == len(rounds):
        raise errors[0]
    unasked = {} if own else dict.fromkeys(private, _ONLY_DIRECT)
    unasked |= {} if _direct(own) else dict.fromkeys(withheld, _WITHHELD)
    return _collected(reading, rounds, unasked)


def _direct(pools: Sequence[Pool]) -> list[Pool]:
    return [pool for pool in pools if pool.config.adapter.role == "own_reader"]


async def _read_under_rules(context: Context, reading: Reading, urls: list[str], own: list[Pool]) -> list[_Round]:
    """Reads under domain rules. Bowen's own reader goes first whatever the request names, so the policy still holds."""
    offered = _direct(context.gateway.pools.offering(reading.operation))
    if not (direct := [pool for pool in offered if context.caller.client.may_use(pool.config.name)]):
        return await _read_public(context, reading, urls, own)
    others = [pool for pool in context.plan.in_turn if pool not in direct]
    rounds = await _read(context, reading, urls, direct)
    reads = [result.value for each in rounds for result in each.results]
    done = {page.url for read in reads for page in read.pages}
    if (done and reading.operation != "extract") or context.seconds_left() <= 0:
        return rounds
    for failure in (each for read in reads for each in read.failed):
        if failure.error == REDIRECT_NOT_ALLOWED or (context.plan.own_reader_first and not failure.try_another):
            done.add(failure.url)
    return rounds + await _read(context, reading, [url for url in urls if url not in done], others)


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
    """Reads the URLs with failover along `route`. Returns one round, or none if there are no URLs or no providers."""
    if not (urls and route):
        return []
    operation = ReadOperation(replace(reading, urls=tuple(urls)), context.deadline, route[-1].config.name)
    with context.upstream(operation) as upstream:
        # A crawl is not retried: an interrupted one may have been billed, and may still be running at the provider.
        got = await Failover(upstream, route, single_attempt=reading.operation == "crawl").run()
    error = None if got.results else got.error(upstream, route)
    return [_Round(urls, got.results, upstream.attempts, got.timed_out or bool(got.refusal), error)]


def _collected(reading: Reading, rounds: Sequence[_Round], unasked: Mapping[str, str]) -> ReadingResults:
    """Combines all rounds' pages, with a reason for each unread URL. `unasked` has the reasons for URLs never sent."""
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
        failed += [UnreadPage(url, unasked.get(url) or _cause(url, reading, rounds)) for url in unexplained]
    ordered = [pages[url] for url in reading.urls if url in pages] if is_extract else list(pages.values())
    return ReadingResults(ordered, failed, notes, partial)


def _page(page: upstream_types.Page, provider: str, cost: float) -> Page:
    shared = {name: getattr(page, name) for name in upstream_types.Page.__dataclass_fields__}
    return Page(**shared, total_chars=len(page.content), provider=provider, cost=cost)


def _cause(url: str, reading: Reading, rounds: Sequence[_Round]) -> str:
    """Why a URL has no page, when no provider reported an error for it."""
    if problem := flaw(url):
        return f"this {problem}"
    if not reading.permits(url):
        return NOT_ALLOWED
    for each in rounds:
        if url in each.urls and each.error:
            return each.error.message
    asked = (result.provider.name for each in rounds for result in each.results if result.empty)
    return f"{', '.join(dict.fromkeys(asked))}: no page was found there"
