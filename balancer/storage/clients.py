"""Reads clients and teams into the immutable configuration. An invalid one is disabled and listed as a problem."""

import math
from typing import Any

from django.db.models import Q

from balancer.core.callers import LIMITS, ClientConfig, Clients, TeamConfig, hash_token
from balancer.core.policy import Policy
from balancer.models import Client, SignInSettings, Team, TokenRequirement
from balancer.storage.problems import BAD_ROW, CLIENT, TEAM, describe
from providers.units import parse_rate


def load_clients(token: str = "") -> Clients:
    """All the clients or, given a token, only those that have or had it."""
    rows = Client.objects.select_related("policy")
    if token:
        rows = rows.filter(Q(token_hash=hash_token(token)) | Q(old_token_hash=hash_token(token)))
    clients = list(rows)  # read before the teams, so that every client's team is loaded
    problems: list[str] = []
    by_name, by_token_hash, teams = {}, {}, _teams(problems)
    for row in clients:
        try:
            client = teams[row.team_id].including(_client(row)) if row.team_id else _client(row)
        except BAD_ROW as error:
            # Keep it as disabled: if it were left out, a client that needs no token would run with no limits.
            client = ClientConfig(row.name, row.pk, enabled=False)
            problems.append(describe(CLIENT, error, id=row.pk))
        by_name[row.name] = client
        if row.old_token_hash and row.old_token_until:
            by_token_hash[row.old_token_hash] = (client, row.old_token_until.timestamp())
        if row.token_hash:
            by_token_hash[row.token_hash] = (client, math.inf)
    rules = SignInSettings.load().rules()
    return Clients(by_name, by_token_hash, tuple(problems), teams, rules, TokenRequirement.objects.exists())


def _client(row: Client) -> ClientConfig:
    return ClientConfig(
        name=row.name,
        id=row.pk,
        enabled=row.enabled,
        is_admin=row.is_admin,
        expires_at=row.expires_at.timestamp() if row.expires_at else math.inf,
        operations=frozenset(row.operations),
        policies=(row.policy.compiled("client"),) if hasattr(row, "policy") else (),
        toolset=row.toolset,
        defaults=dict(row.defaults),
        **_limits(row),
    )


def _teams(problems: list[str]) -> dict[int, TeamConfig]:
    teams = {}
    for row in Team.objects.all():
        try:
            member = _member(row)
        except BAD_ROW as error:
            member = ClientConfig("", enabled=False)
            problems.append(describe(TEAM, error, name=row.name))
        teams[row.pk] = TeamConfig(row.name, row.pk, member, row.monthly_budget, row.own_cache)
    return teams


def _member(row: Team) -> ClientConfig:
    policy = row.compiled("team")
    return ClientConfig("", policies=() if policy == Policy("off", "off") else (policy,), **_limits(row, "member_"))


def _limits(row: Client | Team, prefix: str = "") -> dict[str, Any]:
    """The limits and providers that both a client and a team set. A team's limits have a prefix."""
    rate = parse_rate(getattr(row, f"{prefix}rate_limit"))
    return {
        "rates": (rate,) if rate else (),
        "allowed_providers": frozenset(row.allowed_providers),
        "private_providers": frozenset(row.private_providers),
        **{name: getattr(row, prefix + name) for name in LIMITS},
    }
