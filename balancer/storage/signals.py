"""Tells running processes of every saved change, whoever made it."""

from functools import partial
from typing import Any

from django.db import models
from django.db.models.signals import post_delete, post_save

from balancer.models import AuditSettings, Breaker, CacheSettings, Client, Revision, RoutingSettings, Scene
from providers.models import ApiKey, Provider

_TOPICS: dict[str, tuple[type[models.Model], ...]] = {
    Revision.Topic.CONFIG: (Provider, ApiKey, Scene, RoutingSettings, CacheSettings, AuditSettings),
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


def _announce(topic: str, raw: bool = False, **_: Any) -> None:
    if not raw:
        Revision.bump(topic)


def _add_breaker(instance: Provider | ApiKey, created: bool, raw: bool, **_: Any) -> None:
    if created and not raw:
        key = instance if isinstance(instance, ApiKey) else None
        Breaker.objects.create(provider_id=key.provider_id if key else instance.pk, key=key)
