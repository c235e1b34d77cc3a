"""Sets up the demo: providers, each a simulated server on loopback, and a month of made-up history."""

import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.utils import timezone

from balancer.backoffice.sealing.chain import seal
from balancer.backoffice.sealing.verify import verify
from balancer.limits.periods import month_at
from balancer.models import Breaker, Client, RoutingSettings, Sink, Usage
from balancer.models.client import CONSOLE
from bowen.demo.history import DAYS, invent_history
from bowen.demo.policy import set_policies
from bowen.demo.simulators import SIMULATORS, SimulatorHost, almanac
from bowen.demo.simulators.model import ModelSimulator
from bowen.demo.simulators.simulator import Behaviour
from bowen.demo.simulators.web import SimulatedSite
from providers.models import ApiKey, Provider
from providers.registry import KEYLESS_ENGINES

# For each provider: its priority, its usual latency in seconds, and each key's fault (None for a working key).
_CAST = {
    "tavily": (0, 0.12, (None, None, "invalid")),
    "brave": (1, 0.08, (None, "spent")),
    "exa": (2, 0.2, (None,)),
    "firecrawl": (3, 0.3, (None,)),
    **{kind: (10 * place, 0.15, ()) for place, kind in enumerate(KEYLESS_ENGINES) if kind in SIMULATORS},
}


class _AnyMadeUpKey(dict[str, Behaviour]):
    """A simulator's keys. Any key containing "simulated" is also accepted, so that a visitor can make one up."""

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or "simulated" in str(key)


@transaction.atomic
def set_stage(host: SimulatorHost) -> None:
    sound = defaultdict(list)
    for kind, (priority, latency, faults) in _CAST.items():
        simulator = SIMULATORS[kind]()
        simulator.record, simulator.behaviour.latency = False, latency
        simulator.find_pages = almanac.finder(kind)
        simulator.keys = _AnyMadeUpKey()
        fields = {"kind": kind, "priority": priority, "base_url": host.start(simulator)}
        provider, _ = Provider.objects.update_or_create(name=kind, defaults=fields)
        for fault in faults:
            secret = simulator.new_key()
            simulator.keys[secret].fault = fault  # type: ignore[assignment]
            label = f"Simulated, always {fault}" if fault else "Simulated"
            key = provider.add_keys([secret], label=label, source="demo").added[0]
            if fault:
                _put_out_of_use(key, fault)
            else:
                sound[kind].append(key)
    ApiKey.objects.update(created_at=timezone.now() - timedelta(days=DAYS))  # credit forecasts depend on a key's age
    invent_history(time.time(), sound)
    _set_limits(lasting=[sound["tavily"][0], *sound["brave"]], short=sound["exa"][0])
    set_policies()
    _add_a_private_wiki(host)
    _add_a_model(host)
    sink = Sink(name="simulated-siem")
    sink.url = host.start(SimulatedSite())  # the simulated site accepts any request, so it can act as the sink
    sink.save()
    seal()
    verify()


def _add_a_private_wiki(host: SimulatorHost) -> None:
    wiki = SIMULATORS["http"]()
    wiki.record = False
    provider = Provider.objects.create(
        name="wiki", kind="http", private=True, base_url=host.start(wiki), **wiki.provider_fields
    )
    provider.add_keys([wiki.new_key()], label="Simulated", source="demo")
    Client.objects.create(name=CONSOLE, private_providers=["wiki"])


def _add_a_model(host: SimulatorHost) -> None:
    model = ModelSimulator()
    model.record, model.pace = False, 0.02
    Provider.objects.create(name="model", kind="model", base_url=host.start(model), **model.provider_fields)


def _put_out_of_use(key: ApiKey, fault: str) -> None:
    """Puts a faulty key on cooldown, as real searches during the month would have done."""
    reset = datetime.fromtimestamp(month_at(time.time()).end, UTC)
    breaker = Breaker.objects.get(key=key)
    if fault == Breaker.Cooldown.SPENT:
        breaker.set_cooldown(fault, "Simulated: no credit is left.", reset)
    else:
        breaker.set_cooldown(fault, "Simulated: the key is not valid.", timezone.now() + timedelta(hours=1))
    breaker.save()


def _set_limits(lasting: list[ApiKey], short: ApiKey) -> None:
    """Sets limits and budgets. The `short` key is forecast to run out halfway to its reset, whatever today's date."""
    now = time.time()
    month = month_at(now)
    used = sum(row.amount for row in Usage.objects.filter(scope=short.scope, period=month.name))
    short.monthly_limit = round(used + max(20, used * (month.end - now) / max(now - month.start, 86400) / 2))
    short.save(update_fields=["monthly_limit"])
    for key in lasting:
        key.monthly_limit = 2000
        key.save(update_fields=["monthly_limit"])
    RoutingSettings.objects.update_or_create(pk=RoutingSettings.load().pk, defaults={"monthly_budget": 50})
    for name, limits in {"research-agent": {"monthly_budget": 20}, "support-bot": {"daily_limit": 500}}.items():
        Client.objects.update_or_create(name=name, defaults=limits)
