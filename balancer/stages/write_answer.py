"""Has a model answer from the evidence that `context` finds, and checks what it wrote."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from balancer.answers.citations import citations_in
from balancer.answers.follow_up import queries_for
from balancer.answers.passages import passage_text, unanswered
from balancer.answers.prompt import Question
from balancer.context import Next, RequestContext, SearchContext
from balancer.core.answer_reply import AnswerReply, AnswerStart, Citation
from balancer.core.answer_request import AnswerRequest
from balancer.core.context_reply import ContextReply
from balancer.core.context_request import MAX_MORE_QUERIES, ContextRequest
from balancer.core.reply import SearchResults
from balancer.routing.plan import Plan, audience_of
from balancer.routing.pool import Pool
from balancer.routing.prices import pass_over_unpriced
from balancer.routing.writers import entrusted, has_model, no_model, writers_in_order
from balancer.upstream.failover import Failover
from balancer.upstream.write_operation import OnText, WriteOperation, Written
from providers.errors import Outcome

R = TypeVar("R", bound=ContextRequest)

_SHARE_FOR_EVIDENCE = 0.5  # of the call's time, at most


async def write_answer(
    context: RequestContext[AnswerRequest], call_next: Next[ContextRequest, ContextReply]
) -> AnswerReply:
    request, record = context.request, context.record
    seconds = request.timeout or context.gateway.config.routing.long_deadline
    context = context.with_plan(_plan(context), record.started + seconds)
    whole, *also = queries_for(request.query, request.history)
    queries = (*request.queries, *also)[:MAX_MORE_QUERIES]
    searched = for_evidence(context, request.model_copy(update={"query": whole, "queries": queries}))
    evidence = await call_next(context.with_request(searched))
    notes = [*evidence.notes, *context.plan.notes]
    if whole != request.query:
        notes.append(f"The question was searched as: {whole}")
    reply = unanswered(replace(evidence, query=request.query, notes=notes))
    if reply.weak:
        return reply
    question = Question(request.query, request.history, evidence.sources)
    written = await ask_models(context, question, request.model, _to_listener(context, evidence))
    citations = citations_in(written.text, evidence.sources)
    return replace(
        reply,
        answer=written.text,
        provider=written.provider,
        model=written.model,
        citations=citations,
        cut_short=written.cut_short,
        usage=written.usage,
        cached=evidence.cached and written.cached,
        notes=[*notes, *written.notes, *citation_notes(citations)],
        cost_usd=record.cost,
        providers=list(dict.fromkeys([written.provider, *evidence.providers])),
    )


def _plan(context: RequestContext[AnswerRequest]) -> Plan:
    """The models and gateways in order. Raises SearchError if there is none, so that no search is paid in vain."""
    gateway, request, client = context.gateway, context.request, context.caller.client
    runtime, notes = gateway.runtime, list[str]()
    named, others = writers_in_order(request.providers, client, gateway.pools, runtime.rng, runtime.clock())
    if not (route := named if named and not request.fallback else named + others):
        raise no_model(client)
    if model := request.model:
        having = [pool for pool in route if has_model(pool.config, model)]
        if not having:
            notes.append("No model has the name that was asked for, so the default one was used.")
        route = having if having and not request.fallback else list(dict.fromkeys(having + route))
    audience = audience_of(client, request.providers, named, gateway.pools)
    route = pass_over_unpriced(entrusted(route, audience, private=False), client, gateway.config, notes)
    return Plan(route, audience=audience, notes=notes)


def for_evidence(context: SearchContext, request: R) -> R:
    """The request for an answer's search: without the models that it names, and with time left for them."""
    pools, routing = context.gateway.pools, context.gateway.config.routing
    models = {pool.config.name for pool in pools.ready("write") if pool.config.adapter.only_writes}
    # A private one stays, so that the search too goes only to the providers that the call names.
    public = {name for name in models if not pools.is_private(name)}
    providers = tuple(name for name in request.providers if public.isdisjoint((name, name.lower())))
    changes: dict[str, Any] = {"providers": providers, "fallback": request.fallback or not providers}
    seconds = context.seconds_left() * _SHARE_FOR_EVIDENCE
    # A gateway searches only where nothing else can, since it is as slow and as dear as the model.
    if can_search := bool(pools.nameable_by(context.caller.client, "search")):
        seconds = min(seconds, routing.deadline)
    if request.mode in (None, "answer"):
        changes["mode"] = "first" if can_search else None
    changes["timeout"] = context.record.elapsed_ms() // 1000 + seconds  # it counts from the start of the call
    return request.model_copy(update=changes)


async def ask_models(
    context: SearchContext, question: Question, model: str | None = None, on_text: OnText | None = None
) -> Written:
    """The cached answer, or that of the first model that may see the evidence and gives one. Raises SearchError."""
    cache, audience = context.gateway.cache, context.plan.audience
    is_private = audience.private or audience.any_private(question.sources)
    route = entrusted(context.plan.in_turn, audience, private=is_private)
    key = _cache_key(context, question, model)
    if cache.enabled and context.request.cache and (kept := await _cached(context, key, route)):
        return kept
    reasoners = {pool.config.name: pool.unmarked_reasoners for pool in route}
    operation = WriteOperation(question, model, on_text, reasoners, private=is_private)
    with context.upstream(operation) as upstream:
        outcome = await Failover(upstream, route, single_attempt=True).run()
    if not (written := next((each.value for each in outcome.results if not each.empty), None)):
        raise outcome.error(upstream, route)
    if cache.may_store(key) and not written.cut_short:
        cost = sum(each.cost for each in upstream.attempts if each.outcome is Outcome.OK)
        entry = SearchResults([], [written.provider], written.text, written.model, list(written.notes), cost=cost)
        await cache.searches.put(key, entry, private=is_private)
    return written


def _cache_key(context: SearchContext, question: Question, model: str | None) -> str:
    evidence = [(each.n, each.url, each.title, passage_text(each)) for each in question.sources]
    scope = context.caller.client.cache_scope(context.gateway.config.caching.shared)
    choice = (model, context.request.providers)
    return context.gateway.cache.key("answer", question.text, question.history, evidence, choice, scope)


async def _cached(context: SearchContext, key: str, route: Sequence[Pool]) -> Written | None:
    usable = {pool.config.name for pool in route}
    kept = await context.gateway.cache.searches.get(key, lambda found: usable.issuperset(found.providers))
    if not (kept and kept.fresh):
        return None
    entry = kept.value
    context.record.saved += entry.cost
    return Written(entry.answer or "", entry.providers[0], entry.model or "", list(entry.notes), cached=True)


def _to_listener(context: RequestContext[AnswerRequest], evidence: ContextReply) -> OnText | None:
    if not (listener := context.details.listener):
        return None
    started = False

    def on_text(provider: str, model: str, text: str) -> None:
        nonlocal started
        if not started:
            started = True
            listener(AnswerStart(evidence.id, context.request.query, provider, model, evidence.sources))
        listener(text)

    return on_text


def citation_notes(citations: Sequence[Citation]) -> list[str]:
    if not citations:
        return ["The answer cites no source, so nothing in it was checked."]
    if not (count := sum(not each.supported for each in citations)):
        return []
    cause = "a number, name, quotation or piece of code is not in the cited passages"
    return [f"{count} of {len(citations)} citations are unsupported: {cause}."]
