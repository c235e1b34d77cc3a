"""Who a request comes from. Every token is checked here. The middleware puts an Access in each request's scope."""

import base64
import math
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.parse import unquote

import structlog
from django.conf import settings
from django.http.request import split_domain_port

from balancer.audit import refused_access
from balancer.core import metrics
from balancer.core.callers import ANONYMOUS, Caller, ClientConfig, Clients
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.request import RecordingChoice, parse
from balancer.core.traceparent import TraceParent, parse_traceparent
from balancer.gateway import Gateway
from balancer.models.anonymous import anonymous_mode
from balancer.people.known_tokens import is_a_persons
from balancer.storage.clients import load_clients
from mcpapi.asgi import Scope

_FORWARDING = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via")
_HOW = "Send a client token as 'Authorization: Bearer <token>'. 'bowen token NAME' makes one."
_WHY_AUTO = "Searching without one ended with this install's first token or sign-in; see BOWEN_ANONYMOUS."
_WHY_LOCAL = "Only a caller on Bowen's own machine needs none: at a loopback address, by HTTP/1.1, and with no proxy."

_LOG_EVERY = 10.0

log = structlog.get_logger(__name__)


class Sender(NamedTuple):
    """Who a request counts against in the queue and body limits, before its route has authenticated the caller."""

    name: str  # the client's name, or else the caller's IP address
    has_token: bool


@dataclass(slots=True)
class Access:
    gateway: Gateway
    headers: Mapping[str, str]  # names in lower case
    address: str
    on_loopback: bool  # whether Bowen listens only on a loopback address
    http_version: str
    path_token: str = ""

    @staticmethod
    def of(scope: Scope) -> "Access":
        access: Access = scope["bowen"]
        return access

    @property
    def forwarded(self) -> bool:
        return not self.headers.keys().isdisjoint(_FORWARDING)

    @property
    def trace_parent(self) -> TraceParent | None:
        return parse_traceparent(self.headers.get("traceparent"))

    def token(self, *, basic: bool = False) -> str:
        """The token in the path or headers. With `basic`, also the password of Basic authentication."""
        if self.path_token:
            return self.path_token
        scheme, _, value = self.headers.get("authorization", "").strip().partition(" ")
        if scheme.lower() == "basic":
            # Basic credentials may be meant for a reverse proxy, so X-API-Key takes precedence.
            return self.headers.get("x-api-key", "").strip() or (basic and _password(value)) or scheme
        bearer = value.strip() if scheme.lower() == "bearer" else f"{scheme} {value}".strip()
        return bearer or self.headers.get("x-api-key", "").strip()

    async def client(self, token: str) -> ClientConfig:
        """The holder of the token, or the anonymous client where that is allowed. Raises SearchError."""
        gateway = self.gateway
        if not token:
            return self._anonymous()
        if client := self.known_holder(token) or await self._person(token):
            return client
        await gateway.catch_up()  # the token may have just been created; the wait also slows guessing
        return self._holder(token, gateway.clients, _HOW)

    def known_holder(self, token: str) -> ClientConfig | None:
        """The token's holder, if this process knows it. It neither waits nor logs."""
        gateway, now = self.gateway, self.gateway.runtime.clock()
        return gateway.clients.holding(token, now) or gateway.people.holding(token, now)

    async def _person(self, token: str) -> ClientConfig | None:
        gateway = self.gateway
        return await gateway.people.look_up(token, gateway.config.pepper) if is_a_persons(token) else None

    def stored_client(self, token: str, advice: str) -> ClientConfig:
        """Reads the token's holder from the database, so a revocation applies at once. Blocks. Raises SearchError."""
        return self._holder(token, load_clients(token), advice)

    async def client_name(self, token: str) -> str | None:
        """The name of the client that `client` would give, or None. It logs nothing. Raises SearchError."""
        client = (self.known_holder(token) or await self._person(token)) if token else self._anonymous()
        return client.name if client and client.enabled else None

    def sender(self) -> Sender:
        client = self.known_holder(token) if (token := self.token(basic=True)) else None
        return Sender(client.name, True) if client else Sender(f"address {self.address}", False)

    async def caller(self, interface: str, token: str | None = None) -> Caller:
        client = await self.client(self.token() if token is None else token)
        end_user, run = self.header("x-bowen-user"), self.header("x-bowen-run")
        return Caller(client, interface, end_user, run, self.address, *self.recording(), self.trace_parent)

    def recording(self, *fields: Mapping[str, Any]) -> tuple[str, bool]:
        """The recording name from `fields`, or else from the headers, and whether any of them asks for a replay.

        Raises SearchError.
        """
        if not fields and "x-bowen-recording" not in self.headers and "x-bowen-replay" not in self.headers:
            return "", False
        name, replay = "", False
        headers = {"recording": self.header("x-bowen-recording"), "replay": self.header("x-bowen-replay")}
        for given in (*fields, headers):
            if given.get("recording") or given.get("replay"):
                choice = parse(
                    RecordingChoice, {each: given.get(each) for each in RecordingChoice.model_fields}
                ).request
                name, replay = name or choice.recording or "", replay or choice.replay
        return name, replay

    def header(self, *names: str) -> str:
        """The value of the first of these headers that is set, percent-decoded so that it can hold any character."""
        return next((unquote(self.headers[name]) for name in names if self.headers.get(name)), "")

    def _holder(self, token: str, clients: Clients, advice: str) -> ClientConfig:
        now = self.gateway.runtime.clock()
        if client := clients.holding(token, now):
            return client
        wrong_tokens.note(self.address, now)
        if is_a_persons(token):
            advice = "Sign in to Bowen again."
        raise _unauthorized(ErrorCode.INVALID_TOKEN, f"The token is wrong, expired or revoked. {advice}")

    def _anonymous(self) -> ClientConfig:
        clients = self.gateway.clients
        mode, client = anonymous_mode(clients.tokens_required), clients.named(ANONYMOUS)
        if mode == "off" and settings.BOWEN_ANONYMOUS == "auto":
            raise _unauthorized(ErrorCode.TOKEN_REQUIRED, f"{_HOW} {_WHY_AUTO}")
        if mode == "local" and not self._is_local():
            raise _unauthorized(ErrorCode.TOKEN_REQUIRED, f"{_HOW} {_WHY_LOCAL}")
        if mode == "off" or not client.enabled:
            raise _unauthorized(ErrorCode.TOKEN_REQUIRED, _HOW)
        if self.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            raise SearchError(403, ErrorCode.FORBIDDEN, f"Another site's page may not search without a token. {_HOW}")
        return client

    def _is_local(self) -> bool:
        """Whether nothing suggests a proxy. One that adds no header often passes its Host on, or speaks HTTP/1.0."""
        if not self.on_loopback or settings.BOWEN_PUBLIC_URL or self.forwarded:
            return False
        return self.http_version == "1.1" and _is_loopback(self.headers.get("host", ""))


@lru_cache(maxsize=64)
def _is_loopback(host: str) -> bool:
    name = split_domain_port(host)[0]
    try:
        return ip_address(name.strip("[]")).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")


def _unauthorized(code: ErrorCode, message: str) -> SearchError:
    """A 401 error. With OAuth on, its WWW-Authenticate header tells an MCP client where to sign in."""
    error = SearchError(401, code, message)
    if settings.BOWEN_OAUTH:
        metadata = f"{settings.BOWEN_PUBLIC_URL}/.well-known/oauth-protected-resource/mcp"
        cause = 'error="invalid_token", ' if code == ErrorCode.INVALID_TOKEN else ""
        error.extra_headers["WWW-Authenticate"] = f'Bearer {cause}resource_metadata="{metadata}", scope="search"'
    return error


def _password(credentials: str) -> str:
    try:
        user, _, password = base64.b64decode(credentials).decode().partition(":")
    except ValueError:
        return ""
    return password or user


class WrongTokens:
    def __init__(self) -> None:
        self._lock = threading.Lock()  # management views run in threads
        self._logged_at, self._not_logged = -math.inf, 0

    def note(self, address: str, now: float) -> None:
        metrics.WRONG_TOKENS.inc()
        refused_access.note("token", address)
        with self._lock:
            self._not_logged += 1
            if 0 <= now - self._logged_at < _LOG_EVERY:
                return
            count, self._logged_at, self._not_logged = self._not_logged, now, 0
        log.warning("A wrong, expired or revoked token was refused", address=address, since_last_line=count)


wrong_tokens = WrongTokens()
