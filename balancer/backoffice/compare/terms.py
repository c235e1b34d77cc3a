"""Settles a comparison before it starts: which providers take part, and the most that it can cost."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from django.utils.translation import gettext as _

from balancer.core.callers import ClientConfig
from balancer.core.config import ProviderConfig
from balancer.core.context_request import ContextRequest, context_defaults
from balancer.core.errors import SearchError
from balancer.core.request import Parsed, parse
from balancer.gateway import Gateway
from balancer.routing.plan import is_engine
from balancer.routing.prices import is_unpriced, is_unpriced_ranker
from balancer.upstream.search_operation import SearchOperation

MAX_PROVIDERS = 10
TOPICS = ("general", "news", "academic")

# A client's defaults that would make the call more than one plain search.
_NOT_IN_A_COMPARISON = ("scene", "page", "rerank", "queries", "recording", "replay")

Options = Mapping[str, str]  # the request's `topic` and `search_depth`, where they are chosen


@dataclass(frozen=True, slots=True)
class Terms:
    providers: Mapping[int, str]  # each one's name, by its id
    options: Options
    prices: Mapping[int, float]  # the most that one question costs with each, in US dollars
    notes: Sequence[str]  # on the providers that were left out

    @property
    def per_question(self) -> float:
        return round(sum(self.prices.values()), 6)

    def most_cost(self, questions: int) -> float:
        """Rounded up to a cent."""
        return math.ceil(round(100 * questions * self.per_question, 4)) / 100


def on_offer(gateway: Gateway, client: ClientConfig) -> list[ProviderConfig]:
    """The providers that this client may compare, in the order in which searches use them."""
    pools = gateway.pools.nameable_by(client, "search")
    return [pool.config for pool in sorted(pools, key=lambda pool: (is_engine(pool), pool.config.priority))]


def usual(offered: Sequence[ProviderConfig]) -> list[ProviderConfig]:
    """Those to compare when none is named. Keyless engines get questions unasked only if there is nothing else."""
    public = [each for each in offered if not each.private]
    return [each for each in public if each.adapter.role == "vendor"] or public


def settle(gateway: Gateway, client: ClientConfig, names: Sequence[str], options: Options) -> Terms:
    """The terms for the named providers, or for the usual ones. Raises SearchError if no comparison is possible."""
    offered = {each.name.lower(): each for each in on_offer(gateway, client)}
    if unknown := [name for name in names if name.lower() not in offered]:
        known = {"name": unknown[0], "names": ", ".join(each.name for each in offered.values()) or "–"}
        raise SearchError.bad_input(None, _("“%(name)s” cannot be compared. These can: %(names)s.") % known)
    if is_unpriced_ranker(gateway.config.ranking):
        raise SearchError.bad_input(None, _("The ranking service has no price, so no cap could be kept. Set one."))
    wanted = [offered[name] for name in dict.fromkeys(map(str.lower, names))] or usual(list(offered.values()))
    chosen, notes = list[ProviderConfig](), list[str]()
    for each in wanted:
        topic = request_for(client, each, "?", options).request.topic
        if topic not in each.adapter.topics:
            notes.append(_("%(name)s is left out: it has no topic %(topic)s.") % {"name": each.name, "topic": topic})
        elif is_unpriced(each):
            notes.append(_("%s is left out: it has no price. Set one, 0 if it is free.") % each.name)
        else:
            chosen.append(each)
    if not 2 <= len(chosen) <= MAX_PROVIDERS:
        needs = _("A comparison needs from 2 to %d providers.") % MAX_PROVIDERS
        raise SearchError.bad_input(None, " ".join([*notes, needs]))
    prices = {each.id: most_cost(gateway, each, request_for(client, each, "?", options)) for each in chosen}
    return Terms({each.id: each.name for each in chosen}, options, prices, notes)


def request_for(client: ClientConfig, provider: ProviderConfig, text: str, options: Options) -> Parsed[ContextRequest]:
    defaults = {
        name: value for name, value in context_defaults(client.defaults).items() if name not in _NOT_IN_A_COMPARISON
    }
    alone = {"query": text, "providers": [provider.name], "fallback": False, "mode": "first"}
    return parse(ContextRequest, {**options, **alone}, defaults)


def credit_price(provider: ProviderConfig) -> float:
    return provider.adapter.price if provider.price is None else provider.price


def most_cost(gateway: Gateway, provider: ProviderConfig, asked: Parsed[ContextRequest]) -> float:
    """The price of this call without free credits: the search, and a ranking service if there is one."""
    query = asked.request.upstream_query(datetime.fromtimestamp(gateway.runtime.clock(), UTC).date(), {})
    credits = SearchOperation(query, None, wants_answer=False, prefetch=False).credits(provider)
    ranker = gateway.config.ranking
    ranking = (ranker.price or 0) if ranker.ranker == "remote" else 0
    return round(credits * credit_price(provider) + ranking, 6)
