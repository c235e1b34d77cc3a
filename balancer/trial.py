"""Runs one test search with a provider's settings, which need not be saved yet, and captures the raw response."""

import copy
import json
from dataclasses import dataclass, field, replace
from functools import reduce

from django.utils.translation import gettext as _

from balancer.core.callers import Caller
from balancer.core.config import KeyConfig, ProviderConfig
from balancer.core.errors import SearchError
from balancer.core.reply import SearchReply
from balancer.core.request import SearchRequest, parse
from balancer.gateway import Gateway
from balancer.models import Breaker
from balancer.pipeline import search_with_pool
from balancer.routing.pools import Pools
from balancer.storage.loading import provider_config
from providers.declared.adapter import Declared
from providers.exchange import Call, Reply, Send
from providers.keys import mask, redact
from providers.models import Provider, Vault, fingerprint
from providers.values import Endpoint

MAX_RAW_CHARS = 20_000


@dataclass
class Trial:
    request: str = ""  # the HTTP request as sent, without headers and with the key masked
    status: int | None = None
    raw: str = ""
    reply: SearchReply | None = None
    error: str = ""
    warnings: list[str] = field(default_factory=list)  # about declared paths that match nothing


def trial_config(row: Provider, key: str = "") -> ProviderConfig:
    """The provider's config with only `key`, or else its stored keys that are not held open. Raises SearchError."""
    row = copy.copy(row)
    row.enabled = True
    if not (row.adapter and "search" in row.adapter.operations):
        raise SearchError.bad_input("kind", _("this kind does not search"))
    config = provider_config(row, row.adapter)
    if not config.enabled:
        raise SearchError.bad_input("base_url", _("this install may not call that address"))
    held = set(Breaker.objects.filter(provider_id=row.pk, held=True).values_list("key_id", flat=True))
    if None in held:
        raise SearchError.bad_input(None, _("This provider is held open, so no call goes to it. Reset it first."))
    if key:
        endpoint = Endpoint((row.base_url or row.adapter.base_url).rstrip("/"), key, row.options)
        scope = f"credits:{fingerprint(key, Vault.pepper())[:24]}"
        config = replace(
            config, keys=(KeyConfig(0, endpoint, mask(key), scope, 0, row.monthly_limit, row.free_credits),)
        )
    if not config.keys:
        raise SearchError.bad_input("key", _("it needs a key, and has none"))
    if not (keys := tuple(each for each in config.keys if each.id not in held)):
        raise SearchError.bad_input(None, _("Its keys are held open. Reset one, or enter a key to try."))
    return replace(config, id=row.pk or 0, keys=keys)


async def try_provider(gateway: Gateway, caller: Caller, config: ProviderConfig, query: str) -> Trial:
    """Runs the test search. The policy, budgets and audit apply as usual, but the result affects no real breaker.

    A key that is turned away is followed by the next, and the trial shows the last exchange.
    """
    trial, adapter = Trial(), copy.copy(config.adapter)

    def without_keys(text: str) -> str:
        return reduce(redact, (each.endpoint.key for each in config.keys), text)

    async def fetch(call: Call, send: Send) -> Reply:
        trial.request, trial.status, trial.raw = without_keys(_described(call)), None, ""
        reply = await config.adapter.fetch(call, send)
        trial.status, trial.raw = reply.status, without_keys(reply.text)[:MAX_RAW_CHARS]
        trial.warnings = adapter.unmatched_paths(reply) if isinstance(adapter, Declared) else []
        return reply

    adapter.fetch = fetch  # type: ignore[method-assign]
    runtime = gateway.runtime
    pools = Pools(runtime.ledger.used, runtime.rates.wait, runtime.rng)
    pools.configure(replace(gateway.config, providers=(replace(config, adapter=adapter),)))
    try:
        request = parse(
            SearchRequest, {"query": query, "topic": min(adapter.topics, key=lambda each: each != "general")}
        )
        trial.reply = await search_with_pool(gateway, request, caller, pools.by_name[config.name])
    except SearchError as error:
        trial.error = error.attempts[-1].detail if error.attempts and error.attempts[-1].detail else error.message
    return trial


def _described(call: Call) -> str:
    """The request as text. Headers are omitted, since they may hold the key in other encodings."""
    params = "&".join(f"{name}={value}" for name, value in (call.params or {}).items())
    body = json.dumps(call.json, ensure_ascii=False, indent=2) if call.json is not None else ""
    return f"{call.method} {call.url}{'?' if params else ''}{params}\n{body}".strip()
