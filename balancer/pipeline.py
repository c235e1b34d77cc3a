"""The course of every call, from any interface to the providers and back.

Each chain lists the stages of one operation, outermost first. A request goes down the list, and its reply comes back
up. `balancer/stages/` has the stages. The last stage of each chain calls the providers through `balancer/upstream/`,
which holds failover and hedging. Every function here raises SearchError when the call fails.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from balancer.audit.rows import new_id
from balancer.context import CallRecord, Next, RequestContext, S
from balancer.core.answer_reply import AnswerEvent, AnswerReply, events_of
from balancer.core.answer_request import AnswerRequest
from balancer.core.callers import Caller
from balancer.core.context_reply import ContextReply
from balancer.core.context_request import ContextRequest
from balancer.core.reading_reply import MapReply, ReadingReply
from balancer.core.reading_request import CrawlRequest, ExtractRequest, MapRequest
from balancer.core.reply import Result, SearchReply
from balancer.core.request import Parsed, SearchRequest
from balancer.gateway import Gateway
from balancer.policy.request_texts import Screening
from balancer.routing.disclosure import Audience
from balancer.routing.plan import Plan
from balancer.routing.pool import Pool
from balancer.stages.admit import admit, shed_load
from balancer.stages.answer_search import add_answer, answer_in_turn
from balancer.stages.audit import audit
from balancer.stages.build_reply import build_map_reply, build_pages_reply, build_search_reply
from balancer.stages.cache import derive_key, read_cache, write_cache
from balancer.stages.check_fields import check_fields
from balancer.stages.coalesce import coalesce
from balancer.stages.dispatch_reading import dispatch_reading
from balancer.stages.dispatch_search import dispatch_search
from balancer.stages.filter_domains import filter_recorded, filter_results
from balancer.stages.fit_budget import fit_pages, fit_search
from balancer.stages.page_cache import page_cache
from balancer.stages.paginate import paginate
from balancer.stages.parse_operators import parse_operators
from balancer.stages.rank_evidence import rank_evidence
from balancer.stages.read_pages import read_for_evidence, read_top
from balancer.stages.replay import replay
from balancer.stages.report import report_admission, report_results
from balancer.stages.rerank import rerank
from balancer.stages.route import limit_to_one_attempt, route_reading, route_search
from balancer.stages.screen import enforce, screen
from balancer.stages.search_each_query import search_each_query
from balancer.stages.select_sections import add_outlines, select_sections
from balancer.stages.trace import trace
from balancer.stages.write_answer import write_answer


def chain(*stages: Callable[..., Any]) -> Next[Any, Any]:
    """Joins stages into one function of the context, by giving each the rest as its `call_next`."""
    first, *others = stages
    if not others:
        return first
    call_next = chain(*others)
    return lambda context: first(context, call_next)


# What every call passes first.
ENTRY = (
    shed_load,  # refuse it if this node can take no call
    screen,  # remove text that the policy's rules match, before anything can store or send it
    trace,  # on the way back: OpenTelemetry spans, if tracing is on
    audit,  # on the way back: the audit row, metrics and a log line
    enforce,  # refuse what the policy blocks, and an operation that the client may not call
    admit,  # apply the client's rate limit, quotas and concurrency limit
)

RECORDING = (
    filter_recorded,  # on the way back: apply the policy's domain rules to a recorded reply
    replay,  # answer from a recording; on the way back, record the reply
)

# The results of one query.
RESULTS = (
    parse_operators,  # parse `site:` and the query's other operators into `details.operators`
    filter_results,  # on the way back: drop what the policy's domain rules forbid
    paginate,  # for a later page, runs the stages below until it has enough results
    derive_key,  # compute the cache key, which `coalesce` uses too
    read_cache,  # answer from the cache; if every provider fails, from an expired entry
    coalesce,  # join an identical search that is in flight
    write_cache,  # on the way back: store the results
    rerank,  # on the way back: reorder the results by relevance, if asked
    dispatch_search,  # call the providers, with failover, and merge their results
)

# Reads the pages of a search's results. That search is already admitted and audited, so this has no ENTRY.
RESULT_PAGES = chain(page_cache, coalesce, dispatch_reading)

# The best passages for a question.
EVIDENCE = (
    route_search,
    rank_evidence,  # on the way back: the best passages of all the pages, as the reply
    partial(read_for_evidence, read=RESULT_PAGES),  # on the way back: read the results' pages
    search_each_query,
    *RESULTS,
)

SEARCH: Next[SearchRequest, SearchReply] = chain(
    *ENTRY,
    *RECORDING,
    check_fields,  # refuse a misspelt field
    partial(route_search, with_models=True),  # which providers, in what order, by when
    fit_search,  # on the way back: cut the texts to max_chars
    build_search_reply,  # on the way back: add the id, notes and attempts
    add_answer,  # on the way back: have a model sum up the results, if asked and their provider did not
    partial(read_top, read=RESULT_PAGES),  # on the way back: read the first results' pages
    partial(answer_in_turn, gather=chain(*EVIDENCE)),  # in mode answer: a model in its turn, with evidence
    *RESULTS,
)

CONTEXT: Next[ContextRequest, ContextReply] = chain(*ENTRY, *RECORDING, check_fields, *EVIDENCE)

ANSWER: Next[AnswerRequest, AnswerReply] = chain(
    *ENTRY,
    *RECORDING,
    check_fields,
    write_answer,  # make a follow-up question whole; on the way back, ask a model and check what it wrote
    *EVIDENCE,
)

EXTRACT: Next[ExtractRequest, ReadingReply] = chain(
    *ENTRY,
    *RECORDING,
    check_fields,
    route_reading,
    fit_pages,
    build_pages_reply,
    select_sections,  # on the way back: keep the section that is asked for, and find its outline
    partial(page_cache, revalidate=True),
    dispatch_reading,
)
CRAWL: Next[CrawlRequest, ReadingReply] = chain(
    *ENTRY,
    report_admission,  # a crawl that runs as a job is stored here
    *RECORDING,
    check_fields,
    route_reading,
    fit_pages,
    build_pages_reply,
    add_outlines,
    dispatch_reading,
)
MAP: Next[MapRequest, MapReply] = chain(
    *ENTRY, *RECORDING, check_fields, route_reading, build_map_reply, dispatch_reading
)

# `context` from one provider, for a comparison. Only the pages may come from the cache.
ONE_PROVIDER: Next[ContextRequest, ContextReply] = chain(
    *ENTRY,
    route_search,
    limit_to_one_attempt,
    rank_evidence,
    partial(read_for_evidence, read=RESULT_PAGES),
    report_results,
    parse_operators,
    filter_results,
    dispatch_search,
)

# The admin's test of a key, which brings its own plan, and uses no cache or recording.
KEY_TEST: Next[SearchRequest, SearchReply] = chain(*ENTRY, build_search_reply, dispatch_search)


async def search(gateway: Gateway, asked: Parsed[SearchRequest], caller: Caller) -> SearchReply:
    """Searches the web."""
    return await SEARCH(_start(gateway, asked, caller, "search"))


async def context(gateway: Gateway, asked: Parsed[ContextRequest], caller: Caller) -> ContextReply:
    """Searches, reads the pages, and gives the passages that answer the question best."""
    return await CONTEXT(_start(gateway, asked, caller, "context"))


async def context_from_one(
    gateway: Gateway, asked: Parsed[ContextRequest], caller: Caller
) -> tuple[ContextReply, list[Result]]:
    """Like `context`, but it calls only the first provider, once, and also returns all that provider's results."""
    results: list[Result] = []
    reply = await ONE_PROVIDER(_start(gateway, asked.with_details(on_results=results.extend), caller, "context"))
    return reply, results


async def answer(gateway: Gateway, asked: Parsed[AnswerRequest], caller: Caller) -> AnswerReply:
    """Has a model answer from the passages that `context` would give, and checks its citations."""
    return await ANSWER(_start(gateway, asked, caller, "answer"))


async def stream_answer(
    gateway: Gateway, asked: Parsed[AnswerRequest], caller: Caller
) -> AsyncGenerator[AnswerEvent, None]:
    """Like `answer`, as events while the model writes. Closing the generator stops the model."""
    events = asyncio.Queue[AnswerEvent | None]()  # the limit on an answer's length bounds it
    call = gateway.runtime.spawn(answer(gateway, asked.with_details(listener=events.put_nowait), caller))
    call.add_done_callback(lambda _: events.put_nowait(None))
    started = False
    try:
        while (event := await events.get()) is not None:
            started = True
            yield event
        for event in [call.result()] if started else events_of(call.result()):
            yield event
    finally:
        if not call.cancel() and not call.cancelled():
            call.exception()  # or asyncio would log an error that came after the caller left


async def extract(gateway: Gateway, asked: Parsed[ExtractRequest], caller: Caller) -> ReadingReply:
    """Reads the given pages."""
    return await EXTRACT(_start(gateway, asked, caller, "extract"))


async def crawl(gateway: Gateway, asked: Parsed[CrawlRequest], caller: Caller) -> ReadingReply:
    """Reads a page, and the pages of its site that it leads to."""
    return await CRAWL(_start(gateway, asked, caller, "crawl"))


async def map_site(gateway: Gateway, asked: Parsed[MapRequest], caller: Caller) -> MapReply:
    """Lists a site's URLs."""
    return await MAP(_start(gateway, asked, caller, "map"))


async def search_with_pool(gateway: Gateway, asked: Parsed[SearchRequest], caller: Caller, pool: Pool) -> SearchReply:
    """Makes one call with the given pool instead of a routed one, such as one that holds only the key to be tested."""
    call = _start(gateway, asked, caller, "search")
    deadline = call.record.started + pool.config.timeout + 1
    plan = Plan([pool], single_attempt=True, audience=Audience(named=frozenset({pool.config.name})))
    return await KEY_TEST(call.with_plan(plan, deadline))


def _start(gateway: Gateway, asked: Parsed[S], caller: Caller, operation: str) -> RequestContext[S]:
    now = gateway.runtime.clock()
    if caller.client.person:  # a signed-in person is always the end user, whatever a header says
        caller = replace(caller, end_user=caller.client.person)
    screening = Screening(gateway.screen_of(caller.client))
    record = CallRecord(new_id(now), operation, now, asyncio.get_running_loop().time(), screening)
    if caller.trace_parent:
        record.trace_id = caller.trace_parent.trace_id
    return RequestContext(gateway, caller, asked.request, asked.details, record)
