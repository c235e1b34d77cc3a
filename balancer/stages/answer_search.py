"""Lets a plain model serve a search: in mode `answer`, and for `include_answer`."""

from collections.abc import Awaitable, Sequence
from dataclasses import replace
from itertools import groupby

from balancer.answers.citations import citations_in
from balancer.answers.passages import nothing_found, passage_text
from balancer.answers.prompt import Question
from balancer.context import Next, NextSearch, SearchContext
from balancer.core.context_reply import ContextReply, ReplySource
from balancer.core.context_request import ContextRequest
from balancer.core.errors import SearchError
from balancer.core.reply import Result, SearchResults
from balancer.core.request import SearchRequest
from balancer.routing.pool import Pool
from balancer.routing.prices import pass_over_unpriced
from balancer.routing.writers import writers_in_order
from balancer.stages.rank_evidence import best_passages
from balancer.stages.write_answer import ask_models, citation_notes, for_evidence

Gather = Next[ContextRequest, ContextReply]

_EVIDENCE_CHARS = ContextRequest.model_fields["max_chars"].default
# A search's fields that mean something else for evidence.
_OWN_FIELDS = ("max_chars", "read_top", "include_answer")


def answer_in_turn(context: SearchContext, call_next: NextSearch, *, gather: Gather) -> Awaitable[SearchResults]:
    """Tries the plan's models and gateways in their one order. `gather` finds a model's evidence."""
    if context.plan.mode == "answer" and any(map(_is_model, context.plan.in_turn)):
        return _in_turn(context, call_next, gather)
    return call_next(context)


def _is_model(pool: Pool) -> bool:
    return pool.config.adapter.only_writes


async def _in_turn(context: SearchContext, call_next: NextSearch, gather: Gather) -> SearchResults:
    failures: list[SearchError] = []
    for are_models, pools in groupby(context.plan.in_turn, _is_model):
        part = context.with_plan(replace(context.plan, in_turn=list(pools)), context.deadline)
        try:
            return await (_from_evidence(part, gather) if are_models else call_next(part))
        except SearchError as error:
            if error.status < 500:
                raise
            failures.append(error)
            if context.seconds_left() <= 0:
                break
    last, message = failures[-1], "; ".join(dict.fromkeys(each.message for each in failures))
    raise SearchError(last.status, last.code, message, attempts=context.record.attempts, retry_after=last.retry_after)


async def _from_evidence(context: SearchContext, gather: Gather) -> SearchResults:
    request = context.request
    fields = {name: getattr(request, name) for name in SearchRequest.model_fields if name not in _OWN_FIELDS}
    evidence = await gather(context.with_request(for_evidence(context, ContextRequest.model_construct(**fields))))
    said_anyway = request.notes(context.details)
    found = SearchResults(
        results=[_result(each) for each in evidence.sources],
        providers=evidence.providers,
        notes=[note for note in evidence.notes if note not in said_anyway],
        partial=evidence.partial,
        cached=evidence.cached,
        stale=evidence.stale,
    )
    if evidence.weak or not evidence.sources:
        return replace(found, answer=nothing_found(request.query))
    answered = await _answered(context, found, evidence.sources)
    return replace(answered, providers=[answered.providers[-1], *evidence.providers])


def _result(source: ReplySource) -> Result:
    score = max(each.score for each in source.passages)
    about = source.title, source.url, passage_text(source), source.published
    return Result(*about, score, source.providers, private=source.private)


def add_answer(context: SearchContext, call_next: NextSearch) -> Awaitable[SearchResults]:
    """Has a model sum up the results, if an answer is wanted and their provider gave none."""
    request = context.request
    if (request.include_answer or request.mode == "answer") and request.page == 1 and request.topic != "images":
        return _with_summary(context, call_next)
    return call_next(context)


async def _with_summary(context: SearchContext, call_next: NextSearch) -> SearchResults:
    found, gateway, request = await call_next(context), context.gateway, context.request
    client, runtime, notes = context.caller.client, gateway.runtime, list(found.notes)
    named, others = writers_in_order(request.providers, client, gateway.pools, runtime.rng, runtime.clock())
    # A caller who ruled out the other paid providers does not expect to pay a model.
    route = list(filter(_is_model, named + others if request.fallback and request.mode != "free" else named))
    if found.answer or not (found.results and route):
        return found
    evidence, sources = await best_passages(context, found.results, [request.query], _EVIDENCE_CHARS)
    if evidence.weak or not sources:
        return replace(found, notes=[*notes, "No answer was written, because no result seems to hold one."])
    # Each source takes its result's number, which is what the reader of the answer sees.
    sources = [replace(source, n=each.document + 1) for source, each in zip(sources, evidence.sources, strict=True)]
    deadline = context.record.started + (request.timeout or gateway.config.routing.long_deadline)
    try:
        plan = replace(context.plan, in_turn=pass_over_unpriced(route, client, gateway.config, notes))
        notes = [note for note in notes if "could not apply include_answer" not in note]
        return await _answered(context.with_plan(plan, deadline), replace(found, notes=notes), sources)
    except SearchError as error:
        return replace(found, notes=[*found.notes, f"No answer was written. {error.message}"], partial=True)


async def _answered(context: SearchContext, found: SearchResults, sources: Sequence[ReplySource]) -> SearchResults:
    written = await ask_models(context, Question(context.request.query, (), sources))
    return replace(
        found,
        answer=written.text,
        model=written.model,
        providers=[*found.providers, written.provider],
        notes=[*found.notes, *written.notes, *citation_notes(citations_in(written.text, sources))],
        cached=found.cached and written.cached,
    )
