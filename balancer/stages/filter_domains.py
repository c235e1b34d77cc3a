"""Applies the policy's domain rules to results. Both stages run outside the cache, since callers share its entries."""

from typing import Any

from balancer.context import Next, NextSearch, RequestContext, S, SearchContext, T
from balancer.core.reply import SearchResults
from balancer.policy.request_texts import PolicyHit
from balancer.results.domains import DomainFilter

_MAX_DOMAINS_SENT = 20


async def filter_results(context: SearchContext, call_next: NextSearch) -> SearchResults:
    """Drops the results that the rules forbid, before any of their pages is read."""
    request, operators = context.request, context.details.operators
    if not (rules := context.record.screening.screen.domains):
        return await call_next(context)
    names_sites = request.include_domains or (operators and operators.sites)
    if not names_sites and 0 < len(rules.only) <= _MAX_DOMAINS_SENT:
        # Send a short allowlist to the providers, since few results of an unrestricted search would be on it.
        context = context.with_request(request.model_copy(update={"include_domains": rules.only}))
    domains = DomainFilter(rules)
    found = domains.results(await call_next(context))
    _note_hits(context, domains)
    return found


async def filter_recorded(context: RequestContext[S], call_next: Next[S, T]) -> T:
    """Applies the current domain rules to a recorded reply, since they may have changed since it was recorded."""
    reply, record = await call_next(context), context.record
    if not (record.recording and (rules := record.screening.screen.domains)):
        return reply
    domains = DomainFilter(rules)
    kept: T = domains.reply(reply)
    _note_hits(context, domains)
    return kept


def _note_hits(context: RequestContext[Any], domains: DomainFilter) -> None:
    for rule in sorted(domains.broken):
        context.record.screening.add(PolicyHit(rule, "", "drop", "results"))
