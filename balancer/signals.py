"""Model signal handlers: they tell running processes to reload, and keep related rows consistent after a change."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any
from zoneinfo import ZoneInfoNotFoundError

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models, transaction
from django.db.models import F
from django.db.models.functions import Greatest
from django.db.models.signals import ModelSignal, post_delete, post_save, pre_save

from balancer.cache.shared import clear_cache
from balancer.core.text import split_list
from balancer.limits.periods import month_at
from balancer.models import (
    SETTINGS,
    App,
    AuditSettings,
    Breaker,
    CacheSettings,
    Client,
    ClientPolicy,
    Grant,
    Person,
    Recording,
    Revision,
    Scene,
    SignInSettings,
    Team,
    Usage,
)
from balancer.models.client import TOKENLESS
from providers.models import ApiKey, Provider

_TOPICS: dict[str, tuple[type[models.Model], ...]] = {
    Revision.Topic.CONFIG: (Provider, ApiKey, Scene, *(each for each in SETTINGS if each is not SignInSettings)),
    Revision.Topic.CLIENTS: (Client, ClientPolicy, Team, SignInSettings),
    Revision.Topic.HEALTH: (Breaker,),
}


def connect() -> None:
    for topic, senders in _TOPICS.items():
        _on(post_save, partial(_announce, topic), *senders)
        _on(post_delete, partial(_announce, topic), *senders)
    _on(post_save, _add_breaker, Provider, ApiKey)
    _on(pre_save, _carry_usage, ApiKey)
    _on(pre_save, _carry_name, Provider)
    _on(pre_save, _carry_month, Provider)
    _on(pre_save, _clear_what_may_not_be_kept, AuditSettings, CacheSettings, Provider)
    _on(pre_save, _end_lesser_tokens, Client)
    _on(pre_save, _carry_recordings, Client)
    _on(post_delete, _delete_recordings, Client)
    _on(pre_save, _carry_team_name, Team)
    _on(post_save, _announce_person, Person)
    _on(post_save, _announce_user, User)
    _on(post_delete, _announce_ended_grant, Grant)
    _on(post_delete, _announce_deleted_person, Person)
    _on(post_save, _announce_switched_app, App)


def _on(signal: ModelSignal, handler: Callable[..., None], *senders: type[models.Model]) -> None:
    """Connects the handler, but not for the rows of a fixture, which must load exactly as they are."""

    def receive(raw: bool = False, **arguments: Any) -> None:
        if not raw:
            handler(**arguments)

    for sender in senders:
        signal.connect(receive, sender, weak=False)


def _announce(topic: str, **_: Any) -> None:
    Revision.bump(topic)


def _clear_what_may_not_be_kept(instance: AuditSettings | CacheSettings | Provider, **_: Any) -> None:
    """Empties the cache when a change forbids what it holds. Redis would keep each entry for its original time."""
    if isinstance(instance, Provider):
        is_stricter = instance.private and Provider.objects.filter(pk=instance.pk, private=False).exists()
    elif isinstance(instance, AuditSettings):
        is_stricter = instance.privacy != "full" and AuditSettings.objects.filter(privacy="full").exists()
    else:
        is_shorter = CacheSettings.objects.filter(ttl__gt=instance.ttl).exists()
        is_stricter = is_shorter and AuditSettings.objects.exclude(privacy="full").exists()
    if is_stricter:
        transaction.on_commit(clear_cache)


def _announce_person(instance: Person, **_: Any) -> None:
    Person.announce(instance.pk)
    # The issuer's tokens for a switched-off person may be cached under a second person, which they once made.
    if settings.BOWEN_JWT_AUDIENCE and not (instance.enabled and instance.user.is_active):
        Revision.bump(Revision.Topic.TOKENS)


def _announce_user(instance: User, update_fields: frozenset[str] | None, **_: Any) -> None:
    if update_fields != frozenset({"last_login"}) and (person := Person.objects.filter(user=instance).first()):
        _announce_person(person)


def _announce_ended_grant(instance: Grant, **_: Any) -> None:
    Person.announce(instance.person_id)


def _announce_deleted_person(instance: Person, **_: Any) -> None:
    Recording.objects.filter(client=f"person:{instance.pk}").delete()
    Revision.bump(Revision.Topic.TOKENS)


def _announce_switched_app(instance: App, **_: Any) -> None:
    if not instance.enabled:
        Revision.bump(Revision.Topic.TOKENS)


def _carry_team_name(instance: Team, **_: Any) -> None:
    """Renames a team in the rules of single sign-on."""
    if before := Team.objects.filter(pk=instance.pk).exclude(name=instance.name).first():
        rules, renamed = SignInSettings.load(), {before.name: instance.name}
        rules.teams = [[group, renamed.get(team, team)] for group, team in rules.teams]
        rules.default_team = renamed.get(rules.default_team, rules.default_team)
        rules.save()


def _add_breaker(instance: Provider | ApiKey, created: bool, **_: Any) -> None:
    if created:
        key = instance if isinstance(instance, ApiKey) else None
        Breaker.objects.create(provider_id=key.provider_id if key else instance.pk, key=key)


def _end_lesser_tokens(instance: Client, **_: Any) -> None:
    """Revokes a client's existing tokens when it becomes an admin, since their holders were not given admin rights."""
    if instance.is_admin and (before := Client.objects.filter(pk=instance.pk, is_admin=False).first()):
        instance.old_token_hash, instance.old_token_until = "", None
        if instance.token_hash == before.token_hash:
            instance.token_hash = instance.token_hint = ""


def _carry_recordings(instance: Client, **_: Any) -> None:
    """Moves a renamed client's recordings to its new name. A tokenless client's recordings stay under the old name."""
    before = Client.objects.filter(pk=instance.pk).exclude(name=instance.name).first()
    if before and before.name not in TOKENLESS:
        if instance.name in TOKENLESS:  # under a tokenless name, anyone could replay the recordings
            _delete_recordings(before)
        else:
            # Remove any that were recorded while an earlier client of that name was being deleted.
            Recording.objects.filter(client=instance.name).delete()
            Recording.objects.filter(client=before.name).update(client=instance.name)


def _delete_recordings(instance: Client, **_: Any) -> None:
    """Deletes a client's recordings, so that a later client of the same name does not inherit them."""
    if instance.name not in TOKENLESS:
        Recording.objects.filter(client=instance.name).delete()


def _carry_name(instance: Provider, **_: Any) -> None:
    """Renames a provider in the clients, teams and scenes that name it."""
    before = Provider.objects.filter(pk=instance.pk).exclude(name=instance.name).first()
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
        if before.name in (*client.allowed_providers, *client.private_providers, *usual):
            client.private_providers = renamed(client.private_providers)
            client.allowed_providers = renamed(client.allowed_providers)
            client.defaults |= {"providers": renamed(usual)} if usual else {}
            client.save()
    for team in Team.objects.all():
        if before.name in (*team.allowed_providers, *team.private_providers):
            team.private_providers = renamed(team.private_providers)
            team.allowed_providers = renamed(team.allowed_providers)
            team.save()


def _carry_usage(instance: ApiKey, **_: Any) -> None:
    """Carries this month's usage over when a key joins or leaves an account. Otherwise its count would restart at 0."""
    before = ApiKey.objects.filter(pk=instance.pk).first()
    if before is None or before.scope == instance.scope:
        return
    period = month_at(time.time(), instance.provider.reset_timezone, instance.provider.reset_day).name
    if old := Usage.objects.filter(scope=before.scope, period=period).first():
        new, _created = Usage.objects.get_or_create(scope=instance.scope, period=period)
        counts = {"used": old.used, "drawn": old.drawn}
        # Several keys leaving one account each carry its whole count, so take the maximum and not the sum.
        carried = {name: Greatest(name, count) if before.account else F(name) + count for name, count in counts.items()}
        Usage.objects.filter(pk=new.pk).update(**carried)


@transaction.atomic
def _carry_month(instance: Provider, **_: Any) -> None:
    """Moves current usage when a new reset day or time zone renames the billing month, or counts would restart."""
    before = Provider.objects.filter(pk=instance.pk).first()
    if before is None:
        return
    now = time.time()
    try:
        old, new = (month_at(now, each.reset_timezone, each.reset_day).name for each in (before, instance))
    except (ZoneInfoNotFoundError, ValueError):  # invalid settings made the provider unusable; this save may fix them
        return
    if old == new:
        return
    rows = Usage.objects.select_for_update().filter(
        scope__in={before.keyless_scope, *(key.scope for key in before.keys.all())}
    )
    if new < old:  # the previous month already has the new name, so first move its usage under its start date
        for row in rows.filter(period=new):
            _move_count(row, f"{new}-{before.reset_day:02}")
    for row in rows.filter(period=old):
        _move_count(row, new)


def _move_count(row: Usage, period: str) -> None:
    target, _created = Usage.objects.get_or_create(scope=row.scope, period=period)
    Usage.objects.filter(pk=target.pk).update(used=F("used") + row.used, drawn=F("drawn") + row.drawn)
    # Unspent quota that running processes have reserved stays in `drawn`, since they will return it to this row.
    Usage.objects.filter(pk=row.pk).update(used=F("used") - row.used, drawn=F("drawn") - row.used)
