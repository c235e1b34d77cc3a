"""Holds what comes back to the policy's domain rules. Both stages stand outside the cache, which callers share."""

from typing import Any, TypeVar

from balancer.context import Next, RequestContext, S
from balancer.core.reply import SearchResults
from balancer.core.request import SearchRequest
from balancer.policy.request_texts import Hit
from balancer.results.domains import DomainFilter

T = TypeVar("T")

_MAX_DOMAINS_SENT = 20


async def filter_results(
    context: RequestContext[SearchRequest], call_next: Next[SearchRequest, SearchResults]
) -> SearchResults:
    """Drops the results that the rules forbid, before any of their pages is read."""
    request = context.request
    if not (rules := context.record.screening.screen.domains):
        return await call_next(context)
    names_sites = request.include_domains or (request.operators and request.operators.sites)
    if not names_sites and 0 < len(rules.only) <= _MAX_DOMAINS_SENT:
        # The whole web's best results would seldom be on a short list, so providers are asked for those that are.
        context = context.with_request(request.model_copy(update={"include_domains": rules.only}))
    domains = DomainFilter(rules)
    found = domains.results(await call_next(context))
    _note_hits(context, domains)
    return found


async def filter_recorded(context: RequestContext[S], call_next: Next[S, T]) -> T:
    """A recorded reply was made under the rules of its own day, so today's are applied to it."""
    reply, record = await call_next(context), context.record
    if not (record.recording and (rules := record.screening.screen.domains)):
        return reply
    domains = DomainFilter(rules)
    kept: T = domains.reply(reply)
    _note_hits(context, domains)
    return kept


def _note_hits(context: RequestContext[Any], domains: DomainFilter) -> None:
    for rule in sorted(domains.broken):
        context.record.screening.add(Hit(rule, "", "drop", "results"))
