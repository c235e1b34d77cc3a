"""Callers: clients, teams and people, with their limits and permissions."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from balancer.core.policy import Policy
from balancer.core.read_only import read_only
from balancer.core.sign_in import SignInRules
from balancer.core.traceparent import TraceParent
from providers.units import Rate

ANONYMOUS = "anonymous"
LOCAL = "local"  # the client for stdio and CLI calls, which anyone with access to the data folder can make
# The numbers that limit a caller. A team sets each for its members under the same name, after `member_`.
LIMITS = ("max_in_flight", "daily_limit", "monthly_limit", "run_limit", "monthly_budget")
_NO_PROVIDER = "none that its team allows"  # matches no provider; an empty set would allow them all


@dataclass(frozen=True, slots=True)
class ClientConfig:
    """What one caller may do: a client, or a person through one of their apps."""

    name: str
    id: int = 0
    enabled: bool = True
    is_admin: bool = False
    expires_at: float = math.inf
    rates: tuple[Rate, ...] = ()  # its own and its team's; neither is always the stricter, so both hold
    daily_limit: int | None = None
    monthly_limit: int | None = None
    run_limit: int | None = None
    max_in_flight: int | None = None
    monthly_budget: float | None = None
    allowed_providers: frozenset[str] = frozenset()  # empty allows all
    private_providers: frozenset[str] = frozenset()
    lapsed_providers: frozenset[str] = frozenset()  # the private providers that a person gets back at their next login
    operations: frozenset[str] = frozenset()  # empty allows all
    policies: tuple[Policy, ...] = ()  # applied in addition to the install-wide policy
    toolset: str = ""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    team: "TeamConfig | None" = None
    person: str = ""  # for a person, the user name; `id` is then the person's id, and all their apps share one `name`
    app: str = ""  # the name of the person's app in the audit

    @property
    def ledger_name(self) -> str:
        return f"person-{self.id}" if self.person else str(self.id)

    def cache_scope(self, shared: bool) -> tuple[object, ...]:
        """The caller's part of the cache key. Only callers with equal scopes share results, cached or in flight."""
        if shared and not (self.team and self.team.own_cache):
            owner: tuple[object, ...] = ()
        elif self.team:
            owner = ("team", self.team.id)
        else:
            owner = ("client", self.name, self.id)
        return owner, sorted(self.allowed_providers)

    @property
    def has_budget(self) -> bool:
        return self.monthly_budget is not None or bool(self.team and self.team.monthly_budget is not None)

    def may_use(self, provider: str) -> bool:
        return not self.allowed_providers or provider in self.allowed_providers

    def advice_on(self, provider: str) -> str:
        """What to add to the refusal of a provider, if the caller can do something about it."""
        return " Your access to it has lapsed: log in to Bowen again." if provider in self.lapsed_providers else ""

    def may_call(self, operation: str) -> bool:
        return not self.operations or operation in self.operations


@dataclass(frozen=True, slots=True)
class TeamConfig:
    name: str
    id: int
    member: ClientConfig  # the limits and rules that apply to each member
    monthly_budget: float | None = None
    own_cache: bool = False

    def including(self, own: ClientConfig) -> ClientConfig:
        """A member's effective config: its own merged with the team's. Where both have a rule, the stricter wins."""
        each = self.member
        limits: dict[str, Any] = {
            name: min((limit for limit in (getattr(own, name), getattr(each, name)) if limit is not None), default=None)
            for name in LIMITS
        }
        allowed = own.allowed_providers or each.allowed_providers
        if own.allowed_providers and each.allowed_providers:
            allowed = own.allowed_providers & each.allowed_providers or frozenset({_NO_PROVIDER})
        return replace(
            own,
            team=self,
            enabled=own.enabled and each.enabled,
            rates=tuple(dict.fromkeys((*own.rates, *each.rates))),
            allowed_providers=allowed,
            private_providers=own.private_providers | each.private_providers,
            policies=(*each.policies, *own.policies),
            **limits,
        )


@read_only
class Caller:
    client: ClientConfig
    interface: str
    end_user: str = ""
    run: str = ""
    address: str = ""
    recording: str = ""  # `recording` and `replay` come from headers, and apply to all the caller's calls
    replay: bool = False
    trace_parent: TraceParent | None = None
    # The zeros that a tool was sent and took as omitted, by name. Older recordings took them as values.
    placeholders: tuple[tuple[str, float], ...] = ()
    marks_stale: bool = True  # whether its interface can say that a reply is stale; if not, it gets none
    whole_pages: bool = False  # its interface stands in for an API in which a URL's fragment selects nothing
    misspelt_providers: str = ""  # the name, such as `provider`, under which it gave a facade its providers


@dataclass(frozen=True, slots=True)
class Clients:
    by_name: Mapping[str, ClientConfig] = field(default_factory=dict)
    # Each value is the client and the time at which the token expires.
    by_token_hash: Mapping[str, tuple[ClientConfig, float]] = field(default_factory=dict)
    problems: tuple[str, ...] = ()  # a sentence for each row that could not be loaded
    teams: Mapping[int, TeamConfig] = field(default_factory=dict)  # by id
    sign_in: SignInRules = field(default_factory=SignInRules)
    tokens_required: bool = False  # the install has had a token for searching, or sign-in

    def named(self, name: str) -> ClientConfig:
        """Looks up a client that needs no token, such as `anonymous`. Without a stored row, it has no limits."""
        return self.by_name.get(name) or ClientConfig(name)

    def holding(self, token: str, now: float) -> ClientConfig | None:
        client, until = self.by_token_hash.get(hash_token(token), (None, 0.0))
        return client if client and client.enabled and now < min(until, client.expires_at) else None


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
