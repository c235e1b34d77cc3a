"""Who is searching."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from balancer.core.policy import Policy
from balancer.core.traceparent import TraceParent
from providers.units import Rate

ANONYMOUS = "anonymous"
LOCAL = "local"  # stdio and the terminal: whoever can open the data folder


@dataclass(frozen=True, slots=True)
class ClientConfig:
    name: str
    id: int = 0
    enabled: bool = True
    is_admin: bool = False
    expires_at: float = math.inf
    rate: Rate | None = None
    daily_limit: int | None = None
    monthly_limit: int | None = None
    run_limit: int | None = None
    max_in_flight: int | None = None
    monthly_budget: float | None = None
    allowed_providers: frozenset[str] = frozenset()  # empty allows all
    operations: frozenset[str] = frozenset()  # empty allows all
    policies: tuple[Policy, ...] = ()  # those that hold for it beside the install's
    toolset: str = ""
    defaults: Mapping[str, Any] = field(default_factory=dict)

    def may_use(self, provider: str) -> bool:
        return not self.allowed_providers or provider in self.allowed_providers

    def may_call(self, operation: str) -> bool:
        return not self.operations or operation in self.operations


@dataclass(frozen=True, slots=True)
class Caller:
    client: ClientConfig
    interface: str
    end_user: str = ""
    run: str = ""
    address: str = ""
    recording: str = ""  # this and `replay` are from headers, and apply to each of its calls
    replay: bool = False
    trace_parent: TraceParent | None = None


@dataclass(frozen=True, slots=True)
class Clients:
    by_name: Mapping[str, ClientConfig] = field(default_factory=dict)
    by_token_hash: Mapping[str, tuple[ClientConfig, float]] = field(default_factory=dict)  # and its last moment
    problems: tuple[str, ...] = ()  # a sentence for each row that could not be loaded

    def named(self, name: str) -> ClientConfig:
        """A client that needs no token. It has no limits until an operator gives it a row."""
        return self.by_name.get(name) or ClientConfig(name)

    def holding(self, token: str, now: float) -> ClientConfig | None:
        client, until = self.by_token_hash.get(hash_token(token), (None, 0.0))
        return client if client and client.enabled and now < min(until, client.expires_at) else None


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
