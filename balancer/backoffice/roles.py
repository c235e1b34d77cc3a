"""The roles and permission checks shared by the admin and the management API.

The roles are ordinary groups of Django permissions, so most checks are `may(user, "change", Provider)`. The other
functions hold the rules that a permission on a model cannot express.
"""

from typing import Any, Protocol

from auditlog.context import disable_auditlog
from django.contrib.auth.models import Group, Permission
from django.db import models

from balancer.models import (
    SETTINGS,
    Alert,
    AlertChannel,
    App,
    Breaker,
    CacheSettings,
    Change,
    Client,
    ClientPolicy,
    Comparison,
    Person,
    RankingSettings,
    RollUp,
    RoutingSettings,
    Scene,
    Seal,
    SearchLog,
    Sink,
    Team,
    Usage,
)
from providers.declared.adapter import Declared
from providers.models import ApiKey, Provider

CLEAR_CACHE = "bowen_balancer.clear_cache"
USE_PLAYGROUND = "bowen_balancer.use_playground"
VIEW_DASHBOARD = "bowen_balancer.view_rollup"


class Actor(Protocol):
    """A Django user, or an admin token, which counts as a superuser."""

    def has_perm(self, perm: str) -> bool: ...


def permission(action: str, model: type[models.Model]) -> str:
    return f"{model._meta.app_label}.{action}_{model._meta.model_name}"


def _all(actions: str, *kinds: type[models.Model]) -> frozenset[str]:
    return frozenset(permission(action, kind) for action in actions.split() for kind in kinds)


_EDITED = (Provider, ApiKey, Scene, Client, ClientPolicy, Team, AlertChannel)
_TUNED = (Breaker, RoutingSettings, CacheSettings, RankingSettings, Person, App)
_VIEWER = _all("view", *_EDITED, *_TUNED, *SETTINGS, Sink, Usage, Alert, RollUp)

ROLES = {
    "viewer": _VIEWER,
    "operator": _VIEWER
    | _all("add change delete", *_EDITED)
    | _all("change", *_TUNED)
    | _all("view", Change)
    | {CLEAR_CACHE, USE_PLAYGROUND},
    "auditor": _VIEWER | _all("view", Seal, SearchLog, Change),
}


def may(actor: Actor, action: str, model: type[models.Model]) -> bool:
    """Whether the actor may view, add, change or delete rows of this model."""
    return actor.has_perm(permission(action, model))


def may_read_queries(actor: Actor) -> bool:
    return may(actor, "view", SearchLog)


def may_read_comparison(actor: Actor, comparison: Comparison) -> bool:
    """A report holds queries. Without the audit's permission, users see only those of questions that they gave."""
    is_own = comparison.author_id is not None and comparison.author_id == getattr(actor, "pk", None)
    return may_read_queries(actor) or (is_own and not comparison.drawn and actor.has_perm(USE_PLAYGROUND))


def may_manage_keys(actor: Actor) -> bool:
    return may(actor, "change", ApiKey)


def may_grant_access(actor: Actor) -> bool:
    """Whether the actor may make users, groups and admin tokens, any of which can grant every right."""
    return bool(getattr(actor, "is_superuser", False))


def may_touch_client(actor: Actor, client: Client) -> bool:
    """Whether the actor may modify this stored client: only superusers may modify an admin client.

    Check the model's own permission as well.
    """
    return not client.is_admin or may_grant_access(actor)


def may_read_terms(actor: Actor, policy: models.Model) -> bool:
    """A policy's terms are confidential: only those who may change that policy see them."""
    is_out_of_reach = isinstance(policy, ClientPolicy) and not may_touch_client(actor, policy.client)
    return may(actor, "change", type(policy)) and not is_out_of_reach


def locked_fields(actor: Actor, model: type[models.Model], row: Any = None) -> frozenset[str]:
    """The fields that this actor may not set, even with the permission to add or change the row."""
    if model is Provider and not may_manage_keys(actor):
        locked = {"base_url", "kind", "proxy", "request", "response"}  # they decide where its keys are sent
        locked.add("trusted")  # it decides where private text is sent
        locked |= {"private"} if row and row.private else set()
        return frozenset(locked | {"options"} if row and isinstance(row.adapter, Declared) else locked)
    if model is Client and not may_grant_access(actor):
        return frozenset({"is_admin"})
    if model is Person and not may_grant_access(actor):
        return frozenset({"subject"})  # whoever has this subject at the identity provider signs in as this person
    if model is RankingSettings and not may_grant_access(actor):
        # The ranking service sees queries, and private text once it is trusted. `model` can load a file.
        return frozenset({"url", "key", "model", "trusted"})
    return frozenset()


def create_roles(**_: Any) -> None:
    """Creates the role groups after each migration. It only adds permissions, so a superuser's extra grants stay."""
    rows = Permission.objects.values_list("content_type__app_label", "codename", "pk")
    ids = {f"{app}.{codename}": pk for app, codename, pk in rows}
    with disable_auditlog():
        for name, permissions in ROLES.items():
            Group.objects.get_or_create(name=name)[0].permissions.add(*(ids[each] for each in permissions & ids.keys()))
