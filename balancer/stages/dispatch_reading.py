"""The last stage of a reading call: gets the pages, with the key pools, failover and costs of a search.

Each reader gets the pages that those before it could not read, and a vendor only those that it may see.
Under a policy's domain rules Bowen's own reader always goes first, since only it can refuse a redirect.
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from balancer.context import RequestContext
from balancer.core.attempt import Attempt
from balancer.core.errors import SearchError
from balancer.core.reading_reply import ReadingResults, ReplyPage, UnreadPage
from balancer.core.reading_request import ReadingRequest, url_problem
from balancer.policy.request_texts import PolicyHit
from balancer.policy.url_credentials import holds_credential
from balancer.routing.disclosure import Audience, LinkToRead, QueryText, why_withheld
from balancer.routing.pool import Pool
from balancer.routing.reading_plan import is_own_reader
from balancer.upstream.failover import Failover
from balancer.upstream.operation import AttemptResult
from balancer.upstream.read_operation import ReadOperation
from providers import reading as upstream_types
from providers.direct.guard import resolves_privately
from providers.domains import NOT_ALLOWED, REDIRECT_NOT_ALLOWED
from providers.errors import Outcome
from providers.hosts import host_of
from providers.reading import Read, Reading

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
    reading, screening = context.details.added_to(context.request.reading()), context.record.screening
    if rules := screening.screen.domains:
        reading = replace(reading, domains=rules)
    links = [url for url in reading.urls if not url_problem(url) and reading.permits(url)]
    call = _ReadingCall(context, reading)
    rounds = await call.read(links)
    failures = (failure for each in rounds for result in each.results for failure in result.value.failed)
    if rules and any(each.error == REDIRECT_NOT_ALLOWED for each in failures):
        screening.add(PolicyHit("domains", "redirect", "drop", "results"))
    errors = [each.error for each in rounds if each.error]
    if rounds and len(errors) == len(rounds):
        raise errors[0]
    return _collected(reading, rounds, call.withheld, call.audience)


class _ReadingCall:
    def __init__(self, context: Context, reading: Reading) -> None:
        self._context, self._reading = context, reading
        self.audience = replace(context.plan.audience, redacted_urls=frozenset(context.record.screening.withheld))
        self.withheld: dict[str, str] = {}  # by URL, why a vendor did not get it

    async def read(self, urls: list[str]) -> list[_Round]:
        """Reads the URLs. Those that different readers may see are read side by side."""
        readers = self._readers()
        by_route: dict[tuple[Pool, ...], list[str]] = {}
        for url in urls:
            route = tuple(pool for pool in readers if self._may_see(pool, LinkToRead(url)))
            if route and self._context.plan.sparing:  # a vendor would not get most failures anyway
                self.withheld.pop(url, None)
            by_route.setdefault(route, []).append(url)
        parts = await asyncio.gather(*(self._read_along(route, some) for route, some in by_route.items()))
        return [each for part in parts for each in part]

    def _readers(self) -> list[Pool]:
        """The plan's readers. Under domain rules Bowen's own goes first, whatever the call names."""
        readers = list(self._context.plan.in_turn)
        if self._reading.domains:
            offered = filter(is_own_reader, self._context.gateway.pools.offering(self._reading.operation))
            readers[:0] = [pool for pool in offered if not why_withheld(self.audience, pool.config, QueryText())]
        return list(dict.fromkeys(readers))

    def _may_see(self, pool: Pool, link: LinkToRead) -> bool:
        if reason := why_withheld(self.audience, pool.config, link):
            self.withheld[link.url] = reason
        return not reason

    async def _read_along(self, route: Sequence[Pool], urls: list[str]) -> list[_Round]:
        """Gives Bowen's own reader, and the vendors before and after it, one failover each."""
        rounds: list[_Round] = []
        for is_own, group in groupby(route, is_own_reader):
            pools = list(group)
            if not (sent := urls if is_own else await self._at_public_addresses(urls, pools)):
                continue
            rounds.append(await self._fail_over(sent, pools, route[-1]))
            urls = self._left(urls, rounds[-1], sparing=is_own and self._context.plan.sparing)
            if not is_own:
                for again in await self._past_obstacles(rounds[-1], pools, route[-1]):
                    rounds.append(again)
                    urls = self._left(urls, again, sparing=False)
            if not urls or self._context.seconds_left() <= 0:
                break
        return rounds

    async def _past_obstacles(self, after: _Round, pools: list[Pool], last: Pool) -> list[_Round]:
        """Gives a page for which one vendor got a challenge, or the like, to the vendors that were not tried."""
        tried = {attempt.provider for attempt in after.attempts}
        others = [pool for pool in pools if pool.config.name not in tried]
        urls = self._left(after.urls, after, sparing=True)
        if not (tried and urls and others and self._context.seconds_left() > 0):
            return []
        again = await self._fail_over(urls, others, last)
        return [again, *await self._past_obstacles(again, others, last)]

    async def _at_public_addresses(self, urls: list[str], vendors: Sequence[Pool]) -> list[str]:
        """Looks the hosts up, which is put off until a vendor is about to get them."""
        hosts, seconds = list(set(map(host_of, urls))), self._context.seconds_left()
        found = await asyncio.gather(*(resolves_privately(host, seconds) for host in hosts))
        is_private = dict(zip(hosts, found, strict=True))
        links = [LinkToRead(url, is_private[host_of(url)]) for url in urls]
        return [link.url for link in links if all(self._may_see(pool, link) for pool in vendors)]

    async def _fail_over(self, urls: list[str], pools: Sequence[Pool], last: Pool) -> _Round:
        reading = replace(self._reading, urls=tuple(urls))
        with self._context.upstream(ReadOperation(reading, self._context.deadline, last.config.name)) as upstream:
            # A crawl is not retried: an interrupted one may have been billed, and may still be running at the provider.
            got = await Failover(upstream, pools, single_attempt=reading.operation == "crawl").run()
        for result in got.results:
            if result.provider.private:
                self.audience.sources.remember(page.url for page in result.value.pages if page.url not in urls)
        error = None if got.results else got.error(upstream, pools)
        return _Round(urls, got.results, upstream.attempts, got.timed_out or bool(got.refusal), error)

    def _left(self, urls: Sequence[str], after: _Round, *, sparing: bool) -> list[str]:
        """The URLs for the next reader."""
        reads = [result.value for result in after.results]
        done = {page.url for read in reads for page in read.pages}
        if done and self._reading.operation != "extract":
            return []
        failures = [failure for read in reads for failure in read.failed]
        done |= {each.url for each in failures if each.error == REDIRECT_NOT_ALLOWED}
        worth_paying = {each.url for each in failures if each.try_another}
        return [url for url in urls if url not in done and (url in worth_paying or not sparing)]


def _collected(
    reading: Reading, rounds: Sequence[_Round], withheld: Mapping[str, str], audience: Audience
) -> ReadingResults:
    """Combines all rounds' pages, with the reasons for each unread URL."""
    is_extract = reading.operation == "extract"
    pages: dict[str, ReplyPage] = {}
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
                is_private = result.provider.private or _has_private_text(page.url, audience)
                pages.setdefault(page.url, _page(page, name, paid / len(read.pages), is_private=is_private))
            for failure in read.failed:
                causes.setdefault(failure.url, []).append(f"{name}: {failure.error}")
            if read.pages:
                notes += read.notes
                partial |= read.partial
    for url, why in causes.items():
        why += [each.error.message for each in rounds if each.error and url in each.urls]
        why += [withheld[url]] if url in withheld else []
    failed = [UnreadPage(url, "; ".join(why)) for url, why in causes.items() if url not in pages]
    if is_extract or not pages:
        unexplained = (url for url in reading.urls if url not in pages and url not in causes)
        failed += [UnreadPage(url, _cause(url, reading, rounds, withheld)) for url in unexplained]
    ordered = [pages[url] for url in reading.urls if url in pages] if is_extract else list(pages.values())
    return ReadingResults(ordered, failed, notes, partial)


def _has_private_text(url: str, audience: Audience) -> bool:
    """Whether the URL is one that no outside reader may get, so that the page's text is private too."""
    is_secret = holds_credential(url) or url in audience.redacted_urls
    return is_secret or audience.is_private(url) or audience.sources.gave(url)


def _page(page: upstream_types.Page, provider: str, cost: float, *, is_private: bool) -> ReplyPage:
    shared = {name: getattr(page, name) for name in upstream_types.Page.__dataclass_fields__ if name != "outline"}
    shared["private"] |= is_private
    made = ReplyPage(**shared, total_chars=len(page.content), provider=provider, cost=cost)
    return made if page.outline is None else made.with_outline(page.outline)


def _cause(url: str, reading: Reading, rounds: Sequence[_Round], withheld: Mapping[str, str]) -> str:
    """Why a URL has no page, when no provider reported an error for it."""
    if problem := url_problem(url):
        return f"this {problem}"
    if not reading.permits(url):
        return NOT_ALLOWED
    for each in rounds:
        if url in each.urls and each.error:
            return each.error.message
    if url in withheld and not any(url in each.urls for each in rounds):
        return withheld[url]
    asked = (result.provider.name for each in rounds for result in each.results if result.empty)
    return f"{', '.join(dict.fromkeys(asked))}: no page was found there"
