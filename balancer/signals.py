"""What follows from a saved change, whoever made it. Above all, running processes are told."""

import time
from functools import partial
from typing import Any

from django.db import models
from django.db.models import F
from django.db.models.functions import Greatest
from django.db.models.signals import post_delete, post_save, pre_save

from balancer.core.text import split_list
from balancer.limits.periods import month_at
from balancer.models import (
    AuditSettings,
    Breaker,
    CacheSettings,
    Client,
    RankingSettings,
    Revision,
    RoutingSettings,
    Scene,
    Usage,
)
from providers.models import ApiKey, Provider

_TOPICS: dict[str, tuple[type[models.Model], ...]] = {
    Revision.Topic.CONFIG: (Provider, ApiKey, Scene, RoutingSettings, CacheSettings, RankingSettings, AuditSettings),
    Revision.Topic.CLIENTS: (Client,),
    Revision.Topic.HEALTH: (Breaker,),
}


def connect() -> None:
    for topic, senders in _TOPICS.items():
        for sender in senders:
            for signal in (post_save, post_delete):
                signal.connect(partial(_announce, topic), sender, weak=False)
    post_save.connect(_add_breaker, Provider)
    post_save.connect(_add_breaker, ApiKey)
    pre_save.connect(_carry_usage, ApiKey)
    pre_save.connect(_carry_name, Provider)
    pre_save.connect(_end_lesser_tokens, Client)


def _announce(topic: str, raw: bool = False, **_: Any) -> None:
    if not raw:
        Revision.bump(topic)


def _add_breaker(instance: Provider | ApiKey, created: bool, raw: bool, **_: Any) -> None:
    if created and not raw:
        key = instance if isinstance(instance, ApiKey) else None
        Breaker.objects.create(provider_id=key.provider_id if key else instance.pk, key=key)


def _end_lesser_tokens(instance: Client, raw: bool, **_: Any) -> None:
    """Whoever saw a client's token before it became an admin was never trusted that far."""
    if instance.is_admin and not raw and (before := Client.objects.filter(pk=instance.pk, is_admin=False).first()):
        instance.old_token_hash, instance.old_token_until = "", None
        if instance.token_hash == before.token_hash:
            instance.token_hash = instance.token_hint = ""


def _carry_name(instance: Provider, raw: bool, **_: Any) -> None:
    """Clients and scenes name providers, and follow one that is renamed."""
    before = None if raw else Provider.objects.filter(pk=instance.pk).exclude(name=instance.name).first()
    if before is None:
        return

    def renamed(names: list[str]) -> list[str]:
        return [instance.name if name == before.name else name for name in names]

    for scene in Scene.objects.all():
        if before.name in (names := split_list(scene.providers)):
            scene.providers = ", ".join(renamed(names))
            scene.save()
    for client in Client.objects.all():
        given = client.defaults.get("providers") or []
        usual = split_list(given) if isinstance(given, str) else given
        if before.name in (*client.allowed_providers, *usual):
            client.allowed_providers = renamed(client.allowed_providers)
            client.defaults |= {"providers": renamed(usual)} if usual else {}
            client.save()


def _carry_usage(instance: ApiKey, raw: bool, **_: Any) -> None:
    """A key that joins or leaves an account takes this month's count along, or its limit would start afresh."""
    before = None if raw else ApiKey.objects.filter(pk=instance.pk).first()
    if before is None or before.scope == instance.scope:
        return
    period = month_at(time.time(), instance.provider.reset_timezone, instance.provider.reset_day).name
    if old := Usage.objects.filter(scope=before.scope, period=period).first():
        new, _created = Usage.objects.get_or_create(scope=instance.scope, period=period)
        counts = {"used": old.used, "drawn": old.drawn}
        # Several keys may bring the same account's count, which must not add up.
        carried = {name: Greatest(name, count) if before.account else F(name) + count for name, count in counts.items()}
        Usage.objects.filter(pk=new.pk).update(**carried)
