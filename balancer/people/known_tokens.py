"""A per-process cache of people's tokens, so that a search needs no database read."""

import asyncio
from collections.abc import Callable, Container
from dataclasses import dataclass

from django.conf import settings
from django.db import Error

from balancer.core.callers import ClientConfig, Clients, hash_token
from balancer.core.errors import ErrorCode, SearchError
from balancer.models import Token
from balancer.people.holders import Holder, load_holder, load_issuers_holder
from balancer.people.tokens import is_genuine
from balancer.storage.database import DatabaseThread

MAX_TOKENS = 50_000  # each entry has a fixed size, apart from its person's list of groups

_MAX_JWT_CHARS = 16_000
_SECONDS_TO_LOOK_AGAIN = 2.0  # before a token that did not work is looked up again
_TIMEOUT = 12.0
_OWN_KINDS = (Token.Kind.ACCESS.value, Token.Kind.PERSONAL.value)


@dataclass(slots=True)
class _KnownToken:
    holder: Holder | None
    looked_up_at: float
    version: int = -1  # the configuration version that `client` and `until` were computed from
    client: ClientConfig | None = None
    until: float = 0


def is_a_persons(token: str) -> bool:
    """Whether the token has the form of one that people hold, and such tokens are switched on."""
    if token.startswith(_OWN_KINDS):
        return bool(settings.BOWEN_PEOPLE)
    return bool(settings.BOWEN_JWT_AUDIENCE) and token.count(".") == 2 and len(token) <= _MAX_JWT_CHARS


class KnownTokens:
    def __init__(self, database: DatabaseThread, clock: Callable[[], float]) -> None:
        self._database, self._clock = database, clock
        self._entries: dict[str, _KnownToken] = {}  # by hash, oldest first
        self._clients, self._version = Clients(), 0
        self._times_forgotten = 0
        # Limit concurrent lookups, since the usage ledger shares the database thread. The limit on connections
        # bounds the number of requests that wait here.
        self._reading, self._verifying = asyncio.Semaphore(4), asyncio.Semaphore(2)

    def configure(self, clients: Clients) -> None:
        self._clients, self._version = clients, self._version + 1

    def forget(self, people: Container[int] | None) -> None:
        """Drops the cached tokens of these people, or of everyone if `people` is None."""
        self._times_forgotten += 1
        kept = () if people is None else self._entries.items()
        self._entries = {key: each for key, each in kept if each.holder and each.holder.person_id not in (people or ())}

    def holding(self, token: str, now: float) -> ClientConfig | None:
        """The client configuration for a token that is cached and still valid, or else None."""
        entry = self._entries.get(hash_token(token)) if self._entries else None
        return self._client_of(entry, now) if entry else None

    async def look_up(self, token: str, pepper: bytes) -> ClientConfig | None:
        """Like `holding`, but may query the database or the issuer. Raises SearchError if either is unavailable."""
        key, is_own = hash_token(token), token.startswith(_OWN_KINDS)
        if is_own and not is_genuine(token, pepper):
            return None
        try:
            async with asyncio.timeout(_TIMEOUT), self._reading if is_own else self._verifying:
                entry = self._entries.get(key)
                if not (entry and 0 <= self._clock() - entry.looked_up_at < _SECONDS_TO_LOOK_AGAIN):
                    entry = await self._load(key, None if is_own else token)
        except (Error, TimeoutError):
            raise _unavailable("the database or the issuer is unavailable") from None
        return self._client_of(entry, self._clock()) if entry else None

    async def _load(self, key: str, jwt: str | None) -> _KnownToken | None:
        if jwt and not (claims := await asyncio.to_thread(_verified, jwt)):
            return None  # not cached, or forged tokens would evict valid ones
        before = self._times_forgotten
        holder = await (
            self._database.run(load_issuers_holder, claims) if jwt else self._database.run(load_holder, key)
        )
        entry = _KnownToken(holder, self._clock())
        # Cache only if `forget` did not run meanwhile, since the token may have been revoked.
        if before == self._times_forgotten:
            self._entries[key] = entry
            if len(self._entries) > MAX_TOKENS:
                del self._entries[next(iter(self._entries))]
        return entry

    def _client_of(self, entry: _KnownToken, now: float) -> ClientConfig | None:
        if entry.holder and (entry.version != self._version or now >= entry.until):
            entry.version, (entry.client, entry.until) = self._version, entry.holder.as_client(self._clients, now)
        return entry.client


def _verified(token: str) -> dict[str, object] | None:
    from balancer.people.issuer import BadToken, IssuerError, issuer  # only an install with an issuer loads it

    try:
        return issuer().verify(token, settings.BOWEN_JWT_AUDIENCE)
    except BadToken:
        return None
    except IssuerError as error:
        raise _unavailable(f"the issuer cannot be asked: {error}") from None


def _unavailable(cause: str) -> SearchError:
    return SearchError(
        503, ErrorCode.SIGN_IN_UNAVAILABLE, f"The token cannot be checked, since {cause}.", retry_after=5
    )
