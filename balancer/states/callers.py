"""Judges every caller of the install, from the database."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from balancer.core.callers import ANONYMOUS, LOCAL, ClientConfig, Clients
from balancer.core.trials import TRIAL_DOORS
from balancer.models import Client, Grant, Person, SearchLog
from balancer.models.anonymous import anonymous_mode
from balancer.routing.pools import Pools
from balancer.states.judge import Judge
from balancer.states.refusals import Refusal
from balancer.states.sources import StoredStates
from balancer.storage.clients import load_clients

EXPIRY_SHOWN = timedelta(days=7)  # after this, an expired client counts as switched off

_SEARCHING = ("search", "context", "answer")
_LATELY = timedelta(days=1)


class Verdicts(NamedTuple):
    served: int
    refused: dict[Refusal, list[str]]  # the names of the callers that each refusal stops


class StoredCallers:
    """A snapshot of the clients and teams, with a judge for them. Reuse it for all rows of a list."""

    def __init__(self, states: StoredStates) -> None:
        facts = states.facts
        pools = Pools(lambda meter: facts.used(meter.scope, meter.period.name), lambda _scope: 0, random.Random(0))
        pools.configure(states.config)
        pools.adopt(facts.health)
        self.judge, self.clients = Judge(states.config, pools, facts), load_clients()

    def of_client(self, name: str) -> Refusal | None:
        client = self.clients.named(name)
        return self.judge.refusal(client) if searches(client) else None

    def of_person(self, person_id: int, team_id: int | None) -> Refusal | None:
        """What stops a person who is signed in. With `person_id` 0, what stops a member who has used nothing."""
        return self.judge.refusal(replace(self._member(team_id), id=person_id))

    @cached_property
    def verdicts(self) -> Verdicts:
        served, refused = 0, defaultdict[Refusal, list[str]](list)
        judged = [*((name, self.of_client(name)) for name in _client_names(self.clients)), *self._people()]
        tokenless = _tokenless(self.clients)
        in_use = list(filter(_searched_lately, tokenless))
        judged += [(name, self.of_client(name)) for name in (in_use if in_use or judged else tokenless[:1])]
        for name, refusal in judged:
            if refusal:
                refused[refusal].append(name)
            else:
                served += 1
        return Verdicts(served, dict(refused))

    def _people(self) -> Iterator[tuple[str, Refusal | None]]:
        """Each person who has a way to search. All of a team fare alike, unless it limits each member's use."""
        if not settings.BOWEN_PEOPLE:
            return
        connected = Exists(Grant.objects.filter(person=OuterRef("pk"))) | ~Q(issuer="")
        people = Person.objects.filter(connected, enabled=True, user__is_active=True)
        members = defaultdict(list)
        for team_id, pk, name in people.values_list("team_id", "pk", "user__username"):
            members[team_id].append((pk, name))
        for team_id, each in members.items():
            member, for_all = self._member(team_id), self.of_person(0, team_id)
            is_limited = {member.daily_limit, member.monthly_limit, member.monthly_budget} != {None}
            for pk, name in each:
                yield name, self.judge.refusal(replace(member, id=pk)) if is_limited and not for_all else for_all

    def _member(self, team_id: int | None) -> ClientConfig:
        team = self.clients.teams.get(team_id or 0)
        person = ClientConfig("person", person="?")
        return team.including(person) if team else person


def searches(client: ClientConfig) -> bool:
    """Whether it is meant to search. A client may be kept to reading pages."""
    return any(map(client.may_call, _SEARCHING))


def _client_names(clients: Clients) -> Iterator[str]:
    """The clients that are meant to search with a token. An admin token counts only while it is used for that."""
    rows = Client.objects.filter(enabled=True).exclude(expires_at__lt=timezone.now() - EXPIRY_SHOWN)
    for name, is_admin in rows.exclude(token_hash="").values_list("name", "is_admin"):
        if searches(clients.named(name)) and (not is_admin or _searched_lately(name)):
            yield name


def _tokenless(clients: Clients) -> list[str]:
    """The callers that need no token. They count while they are in use, or if the install has no other."""
    names = [LOCAL] if anonymous_mode(clients.tokens_required) == "off" else [ANONYMOUS, LOCAL]
    switched_off = Client.objects.filter(name__in=names, enabled=False).values_list("name", flat=True)
    return [name for name in names if name not in switched_off]


def _searched_lately(name: str) -> bool:
    rows = SearchLog.objects.filter(client=name, created_at__gt=timezone.now() - _LATELY)
    return rows.exclude(door__in=TRIAL_DOORS).exists()
