"""Draws questions from the audit, leaving out any that was not meant for the providers to be compared."""

import random
from collections.abc import Collection
from functools import cache
from uuid import UUID

from balancer.backoffice.compare.questions import Question
from balancer.core.callers import ClientConfig
from balancer.core.trials import TRIAL_DOORS
from balancer.gateway import Gateway
from balancer.models import Person, SearchLog
from balancer.models.owners import Kind, Owners
from balancer.models.search_log import POLICY_OPTION
from balancer.upstream.ranker_call import RANKER

_ROWS_READ = 5000
_OF_PEOPLE = ("app:", "token:")
# With one of these, the query alone is not the question that was asked.
_NEEDS_MORE = frozenset({"queries", "history", "include_domains", "passthrough"})


def draw(gateway: Gateway, providers: Collection[str], topic: str, count: int) -> dict[Question, UUID | None]:
    """Up to `count` different questions, at random from the latest searches, each with its audit row's id."""
    sieve, found = _Sieve(gateway, providers), dict[str, SearchLog]()
    barred = set[str]()
    rows = SearchLog.objects.filter(operation__in=("search", "context", "answer")).exclude(query="")
    for row in rows.defer("attempts", "urls")[:_ROWS_READ]:
        text = row.query.casefold()
        if not sieve.permits(row):
            barred.add(text)
        elif _is_plain(row, topic):
            found.setdefault(text, row)
    usable = [row for text, row in found.items() if text not in barred]
    return {Question(row.query): row.pk for row in random.sample(usable, min(count, len(usable)))}


def _is_plain(row: SearchLog, topic: str) -> bool:
    """Whether the row is a caller's own search on this topic, and its query says all of it."""
    is_hash = row.query.startswith("hash:")
    is_whole = not (is_hash or _NEEDS_MORE & row.options.keys())
    is_real = row.door not in TRIAL_DOORS and row.outcome != SearchLog.Outcome.REFUSED
    return is_whole and is_real and row.options.get("topic", "general") == topic


class _Sieve:
    """Judges rows by today's settings. A client or provider that cannot be identified counts against its row."""

    def __init__(self, gateway: Gateway, providers: Collection[str]) -> None:
        self._gateway, self._providers = gateway, providers
        self._owners = {kind: Owners(kind) for kind in (Kind.PROVIDER, Kind.CLIENT, Kind.USER)}
        self._public = {each.name for each in gateway.config.providers if not each.private}
        self._private = {each.name for each in gateway.config.providers if each.private}
        self._person = cache(self._load_person)

    def permits(self, row: SearchLog) -> bool:
        if row.options.get(POLICY_OPTION):
            return False
        names = {*row.called.split(","), row.provider, *row.options.get("providers", ())} - {"", RANKER}
        if not self._public.issuperset(self._label(Kind.PROVIDER, name, row) for name in names):
            return False
        client = self._client(row)
        if client is None or self._gateway.screen_of(client).find(row.query):
            return False
        return all(
            client.may_use(name) and (name not in self._private or name in client.private_providers)
            for name in self._providers
        )

    def _label(self, kind: Kind, name: str, row: SearchLog) -> str:
        return self._owners[kind].label_in_row(name, row.owners, row.created_at, row.client)

    def _client(self, row: SearchLog) -> ClientConfig | None:
        clients = self._gateway.clients
        if row.client.startswith(_OF_PEOPLE):
            return self._person(self._label(Kind.USER, row.end_user, row))
        if self._owners[Kind.CLIENT].is_built_in(row.client):
            return clients.named(row.client)
        return clients.by_name.get(self._label(Kind.CLIENT, row.client, row))

    def _load_person(self, name: str) -> ClientConfig | None:
        if not (person := Person.objects.filter(user__username=name).first()):
            return None
        if not person.team_id:
            return ClientConfig(name)
        team = self._gateway.clients.teams.get(person.team_id)
        return team.including(ClientConfig(name)) if team else None
