"""After any sequence of renames, deletions and reused names, Spend, the dashboard, the audit and the ledger agree."""

import random
from collections import Counter
from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import User

from balancer.backoffice.filters import filter_searches
from balancer.backoffice.rollups import roll_up, stats
from balancer.backoffice.spend import report
from balancer.core.callers import Caller
from balancer.core.request import SearchRequest, parse
from balancer.models import Client, Person, Team, Usage
from balancer.models.owners import Owners
from balancer.models.usage_owners import usage_owners
from balancer.people.holders import holder_of
from balancer.pipeline import search
from providers.models import Provider

pytestmark = [pytest.mark.fake_clock, pytest.mark.processes]  # too long for the quick tests

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)
NAMES = ("a", "b", "c")  # so few that they are reused all the time
PRICE = 0.25
MODELS = {"provider": Provider, "client": Client, "team": Team, "user": User}


class Office:
    """Makes random changes and searches, and counts by id whose each search was."""

    def __init__(self, world, simulator, seed):
        self.world, self.simulator, self.rng = world, simulator, random.Random(seed)
        self.searches = {kind: Counter() for kind in MODELS}
        self.people = []  # as the gateway last loaded them

    def change(self, kind):
        column = "username" if kind == "user" else "name"
        rows = list(MODELS[kind].objects.filter(**{f"{column}__in": NAMES}).order_by("pk"))
        free = [name for name in NAMES if name not in {getattr(row, column) for row in rows}]
        action = self.rng.choice(["add"] * len(free) + ["rename"] * 2 * bool(rows and free) + ["delete"] * bool(rows))
        if action == "add":
            self.add(kind, self.rng.choice(free))
            return
        row = self.rng.choice(rows)
        if action == "rename":
            setattr(row, column, self.rng.choice(free))
            row.save()
            return
        if kind == "team":
            row.clients.update(team=None), row.people.update(team=None)
        row.delete()

    def add(self, kind, name):
        team = self.rng.choice([None, *Team.objects.all()])
        if kind == "provider":
            provider = Provider.objects.create(name=name, kind="tavily", base_url="http://tavily.sim", price=PRICE)
            provider.add_keys([self.simulator.new_key()])
        elif kind == "user":
            Person.objects.create(user=User.objects.create(username=name), team=team)
        else:
            MODELS[kind].objects.create(name=name, **({"team": team} if kind == "client" else {}))

    async def reload(self):
        await self.world.sync()
        holders = [holder_of(person, "app:Editor") for person in Person.objects.all()]
        self.people = [each.as_client(self.world.gateway.clients, self.world.now())[0] for each in holders]

    async def search(self):
        gateway = self.world.gateway
        callers = [*gateway.clients.by_name.values(), *self.people]
        providers = [each for each in gateway.config.providers if each.name in NAMES]
        if not (callers and providers):
            return
        client, provider = self.rng.choice(callers), self.rng.choice(providers)
        asked = parse(SearchRequest, {"query": "tides", "cache": False, "providers": [provider.name]})
        await search(gateway, asked, Caller(client, "test"))
        self.searches["provider"][provider.id] += 1
        self.searches["user" if client.person else "client"][client.id] += 1
        self.searches["team"].update([client.team.id] if client.team else [])


def ledger():
    """Dollars by the name that the Usage page shows. A key's credits go to its provider."""
    owners, spent = usage_owners(), Counter()
    for row in Usage.objects.exclude(scope="dollars").exclude(scope__startswith="searches").exclude(used=0):
        name = owners[row.owner_id].name
        if row.unit == "credits":
            spent["provider", name.rpartition(" ")[0]] += row.amount * PRICE
        else:
            kind, _, label = name.rpartition(":")
            spent[{"": "client", "person": "user"}.get(kind, kind), label] += row.amount
    return spent


@pytest.mark.parametrize("seed", range(6))
async def test_every_figure_follows_its_owner(world, seed):
    world.set_time(NOON)
    office = Office(world, await world.add("tavily"), seed)
    for kind in ("team", "provider", "client", "user"):
        office.add(kind, "a")
    await office.reload()
    for _ in range(50):
        office.change(office.rng.choice(list(MODELS)))
        if office.rng.random() < 0.5:  # or else the search meets the old names, as it may for two seconds
            await office.reload()
        await office.search()
        if office.rng.random() < 0.1:
            roll_up()
    await world.sync()

    day, spent = stats("day", NOON), ledger()
    assert any("#" in label for _kind, label in spent)  # a name was reused
    for kind, searches in office.searches.items():
        labels = Owners(kind).labels
        expected = {labels[str(pk)]: count * PRICE for pk, count in searches.items()}
        by = "end_user" if kind == "user" else kind
        lines = {line.name: line.spend for line in report(by).lines if line.name not in ("", "app:Editor")}
        assert lines == expected == {label: amount for (of, label), amount in spent.items() if of == kind}
        if kind in ("client", "provider"):
            shown = getattr(day, f"by_{kind}")
            assert {name: each.spend for name, each in shown.items() if name != "app:Editor"} == expected
        if kind != "team":
            found = {label: filter_searches(**{by: label}).count() * PRICE for label in labels.values()}
            assert {label: amount for label, amount in found.items() if amount} == expected
    for kind in ("provider", "client", "team"):
        assert all(Owners(kind).labels[str(row.pk)] == row.name for row in MODELS[kind].objects.all())
