"""Ranks the passages of all the results together, and replies with the best that fit `max_chars`."""

from collections.abc import Sequence

from balancer.context import Next, RequestContext, SearchContext
from balancer.core.context_reply import ContextReply, ReplyPassage, ReplySource
from balancer.core.context_request import ContextRequest
from balancer.core.reply import Result, SearchResults
from balancer.ranking.service import Quote, SourceText
from pagetext.ranking.evidence import Evidence

_SHARE_FOR_RANKING = 0.2  # of the call's time


async def rank_evidence(
    context: RequestContext[ContextRequest], call_next: Next[ContextRequest, SearchResults]
) -> ContextReply:
    request, record = context.request, context.record
    context.gateway.ranking.warm_up()
    ranking_starts = context.deadline - _SHARE_FOR_RANKING * context.seconds_left()
    found = await call_next(context.with_plan(context.plan, ranking_starts))
    evidence, sources = await best_passages(context, found.results, request.all_queries, request.max_chars)
    return ContextReply(
        id=record.id,
        query=request.query,
        text=evidence.text,
        sources=sources,
        weak=evidence.weak,
        ranker=evidence.ranker,
        cached=found.cached,
        partial=found.partial,
        notes=[*request.notes(context.details), *context.plan.notes, *found.notes, *evidence.notes],
        cost_usd=record.cost,
        attempts=record.attempts,
        providers=found.providers,
        stale=found.stale,
    )


async def best_passages(
    context: SearchContext, results: Sequence[Result], queries: list[str], max_chars: int
) -> tuple[Evidence, list[ReplySource]]:
    documents = [
        # A page that is shorter than its snippet is usually only a paywall's notice.
        SourceText(each.url, each.title, max(each.content or "", each.snippet, key=len), each.published, rank)
        for rank, each in enumerate(results, 1)
    ]
    evidence = await context.ranking_for(results).evidence(queries, documents, max_chars, context.seconds_to_cut())
    return evidence, [
        _source(number, results[each.document], documents[each.document], each.passages)
        for number, each in enumerate(evidence.sources, 1)
    ]


def _source(number: int, result: Result, document: SourceText, quotes: tuple[Quote, ...]) -> ReplySource:
    passages = [ReplyPassage(each.text, each.heading, each.score, each.url, each.spans) for each in quotes]
    about = result.url, result.title, result.published, result.providers
    return ReplySource(number, *about, passages, document.text, result.private)
