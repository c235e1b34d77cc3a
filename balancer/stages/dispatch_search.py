"""The last stage of a search: calls the providers, and merges their results."""

from collections.abc import Sequence
from datetime import UTC, datetime

from balancer.context import SearchContext
from balancer.core.attempt import Attempt
from balancer.core.config import ProviderConfig
from balancer.core.reply import SearchResults
from balancer.results.clean import clean_image
from balancer.results.merge import RankedList, merge, served_image
from balancer.routing.plan import Plan, is_engine, untried
from balancer.upstream.modes import call_providers
from balancer.upstream.search_operation import SearchOperation
from pagetext.characters import one_line, printable
from providers.errors import Outcome

_MAX_IMAGES = 20
_PASSED_OVER = (Outcome.SKIPPED, Outcome.PROBING)


async def dispatch_search(context: SearchContext) -> SearchResults:
    """Runs the plan. Raises SearchError when no provider replies."""
    request, plan = context.request, context.plan
    query = request.upstream_query(
        datetime.fromtimestamp(context.record.arrived, UTC).date(), context.details.passthrough
    )
    wants_answer = request.include_answer or bool(plan.scene and plan.scene.include_answer)
    is_paging = "page" in request.model_fields_set
    operation = SearchOperation(query, context.details.operators, wants_answer=wants_answer, prefetch=is_paging)
    with context.upstream(operation) as upstream:
        outcome = await call_providers(plan, upstream)
    if not outcome.results:
        raise outcome.error(upstream, plan.in_turn, plan.advice)
    for each in outcome.results:
        if each.provider.private:
            plan.audience.sources.remember(hit.url for hit in (*each.value.hits.values(), *each.value.surplus.values()))

    useful = [each for each in outcome.results if not each.empty] or outcome.results
    lists = [RankedList(each.provider.name, each.provider.merge_weight, each.value.hits) for each in useful]
    answered = next((each.value.found for each in useful if each.value.found.answer), None)
    led = any(not each.empty and each.provider.name == pool.config.name for each in useful for pool in plan.leading)
    expected = [] if led else [pool.config.name for pool in plan.together]
    missing = [name for name in expected if all(each.provider.name != name for each in outcome.results)]
    missing_notes, failed = _describe_missing(missing, upstream.attempts)
    notes = [one_line(note) for each in useful for note in each.value.found.notes]
    results = merge(lists)
    spare = [RankedList(each.provider.name, 1, each.value.surplus) for each in useful if each.value.surplus]
    surplus = [] if plan.mode == "answer" else [*results[query.max_results :], *(merge(spare) if spare else ())]
    next_calls = {each.provider.name: each.value.next_call for each in outcome.results}
    could_go_on = surplus or any(next_calls.values()) or untried(plan, next_calls)
    stood_in = useful[0].provider.name in plan.audience.stand_ins
    images = (clean_image(image) for each in useful for image in each.value.found.images[:_MAX_IMAGES])
    return SearchResults(
        results=results[: query.max_results],
        surplus=surplus,
        next_calls=next_calls,
        has_more=bool(results and could_go_on) and plan.mode != "answer" and not stood_in,
        images=[served_image(image) for image in images if image],
        providers=[each.provider.name for each in useful],
        answer=printable(answered.answer or "") if answered else None,
        model=one_line(answered.model) if answered and answered.model else None,
        notes=[*notes, *missing_notes, *_fallback_notes(plan, useful[0].provider)],
        partial=failed and len(missing) < len(expected),
        cost=sum(each.cost for each in upstream.attempts if each.outcome is Outcome.OK),
    )


def _describe_missing(names: Sequence[str], attempts: Sequence[Attempt]) -> tuple[list[str], bool]:
    """A note on each provider that gave nothing to a merge, and whether any of them failed.

    A skipped provider does not count as failed: it is not expected back soon, so the reply is as complete as it can be.
    """
    last = {attempt.provider: attempt for attempt in attempts}
    notes = [f"No results from {last[name].describe() if name in last else name}." for name in names]
    return notes, any(name not in last or last[name].outcome not in _PASSED_OVER for name in names)


def _fallback_notes(plan: Plan, served_by: ProviderConfig) -> list[str]:
    """A note if the search fell back from the requested provider, or fell back to a keyless engine."""
    intended = [pool.config.name for pool in plan.leading or plan.together or plan.in_turn[:1]]
    name = served_by.name
    if served_by.adapter.role == "public_engine":
        is_fallback = name not in intended or name in plan.audience.stand_ins or not is_engine(plan.in_turn[0])
        return [f"Fell back to {name}, a keyless engine."] if is_fallback else []
    return [f"Fell back to {name}."] if plan.chosen and name not in intended else []
