"""Serves pages from the cache, revalidates older copies with their sites, and stores the pages that are read."""

from collections.abc import Mapping
from dataclasses import replace

from balancer.cache.section import Lookup
from balancer.context import Next, RequestContext
from balancer.core import metrics
from balancer.core.errors import SearchError
from balancer.core.reading_reply import ReadingResults, ReplyPage, UnreadPage
from balancer.core.reading_request import ExtractRequest

Context = RequestContext[ExtractRequest]


async def page_cache(
    context: Context, call_next: Next[ExtractRequest, ReadingResults], *, revalidate: bool = False
) -> ReadingResults:
    """Passes on only the URLs that the cache cannot serve.

    With `revalidate`, even a fresh copy is checked, unless the request has an `offset`: that must continue the
    same text.
    """
    request, record, cache = context.request, context.record, context.gateway.cache
    owner = context.caller.client.cache_scope(context.gateway.config.caching.shared)
    scope: tuple[object, ...] = (request.format, context.details.passthrough, owner)
    if rules := record.screening.screen.domains:  # a page read under other rules may have come by a forbidden redirect
        scope += (rules.digest,)
    keys = {url: cache.key(url, scope) for url in request.urls if url not in record.screening.withheld}
    copies = await _copies(context, keys) if request.cache else {}

    def is_usable(copy: Lookup[ReplyPage]) -> bool:
        return not copy.value.must_revalidate and (context.plan.accepts_stale or (copy.fresh and not revalidate))

    pages = {url: copy.value for url, copy in copies.items() if request.offset or is_usable(copy)}
    record.saved += sum(page.cost for page in pages.values())
    if not (missing := tuple(url for url in request.urls if url not in pages)):
        return ReadingResults(list(pages.values()), cached=True)
    if record.cache_counters:  # these pages are read for a search, which is no longer a full cache hit
        record.cache_counters.append(metrics.CACHE_MISSES)

    validators = {url: (copies[url].value.etag, copies[url].value.last_modified) for url in missing if url in copies}
    validators = {url: pair for url, pair in validators.items() if any(pair)}
    rest = context.with_request(request.model_copy(update={"urls": missing})).with_details(validators=validators)
    readers = sorted(pool.config.name for pool in context.plan.in_turn), context.plan.sparing
    try:
        read = await call_next(rest.with_key(cache.key(missing, scope, validators, readers)))
    except SearchError as error:
        if not pages:
            raise
        read = ReadingResults(failed=[UnreadPage(url, error.message) for url in missing], partial=True)
    for page in read.pages:
        pages[page.url] = replace(copies[page.url].value, storable=page.storable) if page.unchanged else page
        if page.url not in keys:
            continue
        if not page.storable:
            await cache.pages.forget(keys[page.url])
        elif cache.may_store(keys[page.url]):
            kept = pages[page.url]
            await cache.pages.put(keys[page.url], kept, private=context.plan.audience.private or kept.private)
    return replace(read, pages=[pages[url] for url in request.urls if url in pages])


async def _copies(context: Context, keys: Mapping[str, str]) -> dict[str, Lookup[ReplyPage]]:
    """The cached pages, by URL, that came from a provider which this call may use."""
    usable = {pool.config.name for pool in context.plan.in_turn}
    section = context.gateway.cache.pages
    found = {url: await section.get(key, lambda page: page.provider in usable) for url, key in keys.items()}
    return {url: copy for url, copy in found.items() if copy}
