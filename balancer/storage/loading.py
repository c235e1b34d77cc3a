"""Reads the rows into the immutable configuration.

A row that cannot be loaded is switched off and named among the `problems`. It is never used without the limit or the
proxy that it was given, and never keeps another row from loading.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from django.conf import settings
from django.utils.crypto import salted_hmac

from balancer.core.config import (
    Caching,
    Config,
    KeyConfig,
    ProviderConfig,
    RankerConfig,
    Routing,
    SceneConfig,
    copy_fields,
)
from balancer.core.policy import Policy
from balancer.core.text import split_list
from balancer.models import (
    AuditSettings,
    CacheSettings,
    PolicySettings,
    RankingSettings,
    RoutingSettings,
    Scene,
)
from balancer.storage.problems import BAD_ROW, KEY, POLICY, PRIVATE_SCENE, PROVIDER, RANKER, describe
from balancer.storage.provider_digest import provider_digest
from providers.adapter import Adapter
from providers.encryption import WrongEncryptionKey
from providers.models import ApiKey, Provider, Vault
from providers.registry import ADAPTERS
from providers.units import parse_rate
from providers.values import Endpoint


def load_config() -> Config:
    rows = Provider.objects.prefetch_related("keys")
    providers = tuple(provider_config(row, adapter) for row in rows if (adapter := row.adapter))
    problems = [problem for provider in providers for problem in provider.problems]
    undeclared = (row for row in rows if row.enabled and row.kind in ADAPTERS and not row.adapter)
    problems += [describe(PROVIDER, ValueError(), name=row.name) for row in undeclared]
    scenes = Scene.objects.all()
    private = {row.name for row in rows if row.private}
    problems += [PRIVATE_SCENE % {"name": row.name} for row in scenes if row.lists_only(private)]
    ranking_row = RankingSettings.load()
    try:
        ranking = _ranker(ranking_row)
    except BAD_ROW as error:
        ranking = RankerConfig()
        problems.append(describe(RANKER, error))
    try:
        policy = PolicySettings.load().compiled("install")
    except BAD_ROW:
        policy = Policy("redact", "redact", unreadable=True)
        problems.append(POLICY)
    audit = AuditSettings.load()
    return Config(
        providers=providers,
        scenes={row.name: _scene(row) for row in scenes},
        routing=copy_fields(Routing, RoutingSettings.load()),
        caching=copy_fields(Caching, CacheSettings.load()),
        ranking=ranking,
        privacy=audit.privacy,
        permits_recordings=audit.permits_recordings,
        provider_digest=provider_digest(rows, scenes),
        pepper=Vault.pepper(),
        problems=tuple(problems),
        policy=policy,
        keyless=settings.BOWEN_KEYLESS,
        search_providers=frozenset(row.name for row in rows if _is_search_provider(row)),
        stored_keys=tuple(_stored_keys(rows, ranking_row)),
    )


def _is_search_provider(row: Provider) -> bool:
    """Whether the operator has set it up for any search. If its plug-in is missing, it counts as one."""
    if not row.enabled or row.private:
        return False
    if (adapter := row.adapter) is None:
        return True
    has_key = any(key.enabled for key in row.keys.all())
    return adapter.role == "vendor" and "search" in adapter.operations and (has_key or not adapter.needs_key)


def _stored_keys(providers: Iterable[Provider], ranking: RankingSettings) -> Iterator[str]:
    for key in (key for provider in providers for key in provider.keys.all()):
        with suppress(WrongEncryptionKey):
            yield key.secret
    with suppress(WrongEncryptionKey):
        yield ranking.key


def _ranker(row: RankingSettings) -> RankerConfig:
    calls_out = not Path(row.model).is_dir() if row.ranker == "local" else urlsplit(row.url).hostname != "127.0.0.1"
    if row.ranker == "lexical" or settings.BOWEN_REPLAY or (settings.BOWEN_DEMO and calls_out):
        return RankerConfig()
    key = row.key if row.ranker == "remote" else ""
    return RankerConfig(row.ranker, row.model, row.url, key, row.timeout, row.trusted, row.price)


def provider_config(row: Provider, adapter: Adapter) -> ProviderConfig:
    base_url, problems = (row.base_url or adapter.base_url).rstrip("/"), list[str]()
    try:
        ZoneInfo(row.reset_timezone)
        proxy, zone, keys = row.proxy, row.reset_timezone, _keys(row, adapter, base_url, problems)
        loaded = True
    except BAD_ROW as error:
        proxy, zone, keys, loaded = "", "UTC", [], False
        problems.append(describe(PROVIDER, error, name=row.name))
    forbidden = adapter.role == "public_engine" and settings.BOWEN_KEYLESS == "off"
    # The demo makes no outside call, whatever is typed into its admin.
    forbidden |= settings.BOWEN_DEMO and bool(base_url) and (urlsplit(base_url).hostname != "127.0.0.1" or bool(proxy))
    forbidden |= bool(settings.BOWEN_REPLAY)
    return ProviderConfig(
        id=row.pk,
        name=row.name,
        adapter=adapter,
        enabled=row.enabled and loaded and not forbidden,
        timeout=row.timeout or adapter.timeout,
        max_results=row.max_results,
        priority=row.priority,
        weight=row.weight,
        merge_weight=row.merge_weight,
        price=row.price,
        reset_day=row.reset_day,
        reset_timezone=zone,
        keys=tuple(keys),
        proxy=proxy,
        private=row.private,
        trusted=row.trusted,
        base_url=base_url,
        problems=tuple(problems) if row.enabled else (),
        forbidden=row.enabled and forbidden,
        loaded=loaded or not row.enabled,
        keys_off=sum(not key.enabled for key in _stored(row)),
    )


def _stored(row: Provider) -> Iterable[ApiKey]:
    return row.keys.all() if row.pk else ()  # a provider that is being tried out is not saved yet


def _keys(row: Provider, adapter: Adapter, base_url: str, problems: list[str]) -> list[KeyConfig]:
    spacing, accounts = _spacing(row.rate_limit or adapter.rate_limit), defaultdict[str, dict[ApiKey, str]](dict)
    enabled = [key for key in _stored(row) if key.enabled]
    if not (adapter.needs_key or enabled):
        install_id = salted_hmac("install_id", row.kind, algorithm="sha256").hexdigest()[:32]
        endpoint = Endpoint(base_url, "", row.options, install_id)
        return [KeyConfig(0, endpoint, "", row.keyless_scope, spacing, row.monthly_limit, row.free_credits)]
    for key in enabled:
        try:
            _spacing(key.rate_limit)
            secret = key.secret
        except BAD_ROW as error:
            problems.append(describe(KEY, error, id=key.pk, name=row.name))
        else:
            accounts[key.scope][key] = secret
    return [config for scope, shared in accounts.items() for config in _account(row, base_url, spacing, scope, shared)]


def _account(
    provider: Provider, base_url: str, default_spacing: float, scope: str, keys: dict[ApiKey, str]
) -> list[KeyConfig]:
    """The keys of one account, each with the strictest limits that are set on any of them."""
    spacing = max(_spacing(key.rate_limit) for key in keys) or default_spacing
    limit = _least((key.monthly_limit for key in keys), provider.monthly_limit)
    free = _least((key.free_credits for key in keys), provider.free_credits)
    set_on = next((key.pk for key in keys if limit is not None and key.monthly_limit == limit), None)
    shared = (scope, spacing, limit, free, set_on)
    return [
        KeyConfig(key.pk, Endpoint(base_url, secret, provider.options), key.mask, *shared)
        for key, secret in keys.items()
    ]


def _least(values: Iterable[int | None], default: int | None) -> int | None:
    return min((value for value in values if value is not None), default=default)


def _spacing(rate_limit: str) -> float:
    rate = parse_rate(rate_limit)
    return rate.seconds / rate.calls if rate else 0.0


def _scene(row: Scene) -> SceneConfig:
    return SceneConfig(row.name, tuple(split_list(row.providers)), tuple(split_list(row.keywords)), row.include_answer)
