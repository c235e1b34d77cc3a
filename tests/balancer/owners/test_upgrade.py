"""Rows from before ids were kept get their owners from the history."""

from datetime import UTC, datetime, timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from balancer.backoffice.filters import filter_searches
from balancer.backoffice.rollups import roll_up
from balancer.backoffice.sealing.chain import seal
from balancer.backoffice.sealing.verify import verify
from balancer.backoffice.spend import report
from balancer.models import Change, Client, OwnerName, Person, SearchLog, Team
from balancer.models.owners import Owners
from providers.models import Provider
from tests.support.audit_rows import store
from tests.support.owners import rename

read_the_history = import_module("balancer.migrations.0020_owners_from_history").read_the_history

START = datetime(2026, 3, 10, 9, tzinfo=UTC)
HOUR = timedelta(hours=1)


def add_all():
    provider = Provider.objects.create(name="one", kind="tavily")
    user = Person.objects.create(user=User.objects.create(username="one")).user
    return provider, Client.objects.create(name="one"), Team.objects.create(name="one"), user


def search(at, name, cost):
    fields = {"provider": name, "called": f",{name},", "options": f'{{"team": "{name}"}}', "cost": cost}
    store(at=at, client=name, **fields), store(at=at, client="app:Editor", end_user=name, **fields)


def a_release_had(reused_after, *, deleting=False):
    """The name "one" cost $1 a search, and $2 once it was "two". Its next holder's cost $4."""
    first = add_all()
    Change.objects.update(timestamp=START)
    for each in first:
        rename(each, "two")
        if deleting:
            each.delete()
    Change.objects.filter(timestamp__gt=START).update(timestamp=START + 2 * HOUR)
    add_all()
    Change.objects.filter(timestamp__gt=START + 2 * HOUR).update(timestamp=START + reused_after)
    OwnerName.objects.all().delete()
    search(START + HOUR, "one", 1), search(START + 3 * HOUR, "two", 2), search(START + reused_after + HOUR, "one", 4)
    roll_up()


def spend(by):
    return {line.name: line.spend for line in report(by).lines if line.name not in ("", "app:Editor")}


@pytest.mark.parametrize("deleting", [False, True])
@pytest.mark.parametrize("reused_after", [4 * HOUR, 48 * HOUR], ids=["the same day", "another day"])
def test_old_rows_keep_their_owners_and_their_seals(db, reused_after, deleting):
    a_release_had(reused_after, deleting=deleting)
    seal()

    read_the_history(apps, None)

    assert spend("client") == spend("end_user") == {"two": 3, "one": 4}
    assert spend("provider") == spend("team") == {"two": 6, "one": 8}
    for column, rows in {"client": 1, "end_user": 1, "provider": 2}.items():
        assert [filter_searches(**{column: name}).count() for name in ("two", "one")] == [2 * rows, rows]
    assert [Owners(kind).deleted for kind in OwnerName.Kind] == [{"two"} if deleting else set()] * 4
    assert Owners("user").by_label["one"] == str(Person.objects.get(user__username="one").pk)
    assert not verify().findings


def test_a_day_whose_rows_are_gone_stays_with_the_holder_at_its_start(db):
    a_release_had(4 * HOUR)
    SearchLog.objects.filter(cost=1).delete()
    read_the_history(apps, None)
    assert spend("client") == {"two": 7}


def test_an_id_that_the_database_gave_twice_has_two_owners(db):
    Client.objects.create(pk=7, name="old").delete()
    Client.objects.create(pk=7, name="new")
    OwnerName.objects.all().delete()
    store(client="old")
    read_the_history(apps, None)
    assert (list(spend("client")), Owners("client").labels["7"]) == (["old"], "new")
