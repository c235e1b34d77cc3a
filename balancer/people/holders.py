"""Looks up who holds a token, and works out what the current rules let them do."""

import math
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from django.conf import settings

from balancer.core.callers import ClientConfig, Clients
from balancer.models import Person, SignInSettings, Token
from balancer.people.claims import has_too_many_groups
from balancer.people.sign_in import NotAdmitted, person_of_token
from pagetext.characters import one_line

PERSONAL_TOKEN = "token:personal"  # in place of an app's name

_APP_CLAIMS = ("azp", "client_id", "appid", "cid")


class Holder(NamedTuple):
    person_id: int
    name: str
    app: str
    expires_at: float
    team_id: int | None
    groups: tuple[str, ...] | None  # None for a user who logs in with a password
    signed_in_at: float
    is_superuser: bool

    def as_client(self, clients: Clients, now: float) -> tuple[ClientConfig | None, float]:
        """The holder's client configuration, or None if they are not admitted, and the time until which that holds."""
        rules, until = clients.sign_in, self.expires_at
        if self.groups is None:
            admitted = rules.passwords_for_all or self.is_superuser or not settings.BOWEN_OIDC_ISSUER
        else:
            admitted, until = rules.admits(self.groups), min(until, self.signed_in_at + rules.max_age)
        client = ClientConfig(f"person:{self.person_id}", self.person_id, person=self.name, app=self.app)
        if self.team_id:
            team = clients.teams.get(self.team_id)  # a new team may not be loaded yet
            admitted, client = admitted and bool(team), team.including(client) if team else client
        if not (admitted and client.enabled and now < until):
            return None, math.inf
        private_until = math.inf if self.groups is None else self.signed_in_at + rules.role_age
        if now < private_until:
            return client, min(until, private_until)
        return replace(client, private_providers=frozenset(), lapsed_providers=client.private_providers), until


def resource_url() -> str:
    """The resource URL (audience) that OAuth tokens are issued for."""
    return f"{settings.BOWEN_PUBLIC_URL}/mcp"


def holder_of(person: Person, app: str = "", expires_at: float = math.inf) -> Holder | None:
    """The Holder for this person, or None if they are disabled or their issuer is not the configured one."""
    user = person.user
    if not (person.enabled and user.is_active and person.issuer in ("", settings.BOWEN_OIDC_ISSUER)):
        return None
    groups = tuple(person.groups) if person.issuer else None
    signed_in_at = person.signed_in_at.timestamp() if person.signed_in_at else -math.inf
    return Holder(person.pk, user.username, app, expires_at, person.team_id, groups, signed_in_at, user.is_superuser)


def may_search(person: Person) -> bool:
    """Whether the sign-in rules admit this person right now. Their team is not checked."""
    holder = holder_of(person)
    rules = Clients(sign_in=SignInSettings.load().rules())
    return bool(holder and holder._replace(team_id=None).as_client(rules, time.time())[0])


def load_holder(token_hash: str) -> Holder | None:
    usable = Token.objects.filter(kind__in=(Token.Kind.ACCESS, Token.Kind.PERSONAL))
    if not (token := usable.select_related("grant__person__user", "grant__app").filter(hash=token_hash).first()):
        return None
    grant, app = token.grant, token.grant.app
    if app and not (settings.BOWEN_OAUTH and app.enabled and grant.resource == resource_url()):
        return None
    return holder_of(grant.person, f"app:{app.name}" if app else PERSONAL_TOKEN, token.expires_at.timestamp())


def load_issuers_holder(claims: Mapping[str, Any]) -> Holder | None:
    """The Holder for the verified claims of an access token from the issuer, or None if they are not admitted."""
    try:
        person = person_of_token(claims)
    except NotAdmitted:
        return None
    app = one_line(str(next(filter(None, map(claims.get, _APP_CLAIMS)), "unnamed")))[:100]
    holder = holder_of(person, f"app:{app}", float(claims["exp"]))
    if not holder or has_too_many_groups(claims, SignInSettings.load().groups_claim):
        return holder
    # The token is the issuer's word too, as of when it was signed.
    return holder._replace(signed_in_at=max(holder.signed_in_at, float(claims.get("iat", time.time()))))
