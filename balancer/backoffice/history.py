"""Who changed, exported or erased what. The entries are `balancer.models.Change` rows, and hold no secret.

Every save and delete of a setting, key, client, user or group is recorded, under the actor that `acting_as` names,
or else under the system user who runs the process. A breaker is recorded only inside `acting_as`, which leaves out
the transitions that searches and scheduled checks make.
"""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from auditlog.models import LogEntry
from auditlog.registry import auditlog
from auditlog.signals import pre_log
from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.db.models.signals import pre_save

from balancer.models import (
    SETTINGS,
    AlertChannel,
    App,
    Breaker,
    Change,
    Client,
    ClientPolicy,
    Grant,
    Person,
    Scene,
    Sink,
    Team,
)
from providers.encryption import SealedField
from providers.models import ApiKey, Provider

_PEOPLE = (User, Group, Team, Person, Grant)
_WATCHED = (Provider, ApiKey, Scene, Client, ClientPolicy, AlertChannel, Sink, *SETTINGS, *_PEOPLE)
_SECRET = frozenset({"password", "token_hash"})
_LEFT_OUT = frozenset({"id", "fingerprint", "old_token_hash", "created_at", "last_login", "date_joined"})
_LEFT_OUT |= {"signed_in_at", "roles_confirmed_at", "revision", "resource"}

_acting: ContextVar[tuple[object, str] | None] = ContextVar("acting", default=None)


@contextmanager
def acting_as(user_or_name: object, address: str = "") -> Iterator[None]:
    """Attributes changes made in the block to this actor: a user, or anything whose `str` is a name. May nest."""
    outer = _acting.get()
    token = _acting.set((user_or_name, address or (outer[1] if outer else "")))
    try:
        yield
    finally:
        _acting.reset(token)


def record_event(event: str, subject: models.Model | type[models.Model], **facts: object) -> Change:
    """Record something that no saved row shows, such as `record_event("clear_cache", CacheSettings)`.

    `balancer.models.change.EVENTS` names the events. Operators read the facts, so pass no query and no secret.
    """
    row = subject if isinstance(subject, models.Model) else None
    change: Change = Change.objects.create(
        content_type=ContentType.objects.get_for_model(subject),
        object_pk=str(row.pk) if row else "",
        object_repr=str(row or subject._meta.verbose_name_plural),
        action=LogEntry.Action.ACCESS,
        additional_data={"event": event, "facts": facts},
    )
    return change


def hidden(value: str) -> str:
    """What a history entry shows in place of a secret. django-auditlog's own mask would reveal half of it."""
    return "" if value in ("", "None") else "(hidden)"


def connect() -> None:
    for model in _WATCHED:
        fields = [field for field in model._meta.fields if field.name not in _LEFT_OUT]
        pre_save.connect(_settle_numbers, model)
        auditlog.register(
            model,
            include_fields=[field.name for field in fields],
            mask_fields=[field.name for field in fields if isinstance(field, SealedField) or field.name in _SECRET],
            mask_callable=f"{__name__}.hidden",
            m2m_fields={field.name for field in model._meta.many_to_many},
        )
    auditlog.register(Breaker, include_fields=["held", "state", "standing"])
    # Only operators' updates are logged, since anyone can register an app and history entries are never deleted.
    auditlog.register(App, include_fields=["enabled"])
    for sender in (Breaker, App):
        pre_log.connect(_by_an_operator, sender)
    for kind in (LogEntry, Change):
        pre_save.connect(_name_the_actor, kind)


def _settle_numbers(instance: models.Model, **_: Any) -> None:
    """Converts float fields to float. django-auditlog compares text, so it would log 60 over 60.0 as a change."""
    for field in instance._meta.fields:
        if isinstance(field, models.FloatField):
            setattr(instance, field.name, field.to_python(getattr(instance, field.name)))


def _by_an_operator(action: int, **_: Any) -> bool:
    return _acting.get() is not None and action == LogEntry.Action.UPDATE


def _name_the_actor(instance: LogEntry, raw: bool, **_: Any) -> None:
    if raw:  # an entry loaded from a dump already has its actor
        return
    actor, address = _acting.get() or (_system_user(), "")
    instance.actor_email, instance.remote_addr = str(actor)[:254], address or None


def _system_user() -> str:
    with suppress(KeyError, OSError, ImportError):  # a container's user may have no name
        return f"command line ({getpass.getuser()})"
    return "command line"
