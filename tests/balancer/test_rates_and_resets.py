"""Limits that two settings share."""

import asyncio
from datetime import UTC, datetime

import pytest

from balancer.core.errors import SearchError
from balancer.limits.periods import month_at
from balancer.models import Team
from providers.models import Provider
from tests.support.credentials import bearer

pytestmark = pytest.mark.fake_clock


async def member(world, *, team, own):
    await world.add("tavily")
    return await world.token(rate_limit=own, team=Team.objects.create(name="lab", member_rate_limit=team))


async def served(world, count):
    return sum(not isinstance(each, SearchError) for each in await world.many(count, client="app"))


@pytest.mark.parametrize(("team", "own"), [("2/min", "100/h"), ("100/h", "2/min")])
async def test_the_shorter_of_a_teams_and_its_clients_rates_holds(world, team, own):
    await member(world, team=team, own=own)
    assert await served(world, 12) == 2


async def test_a_call_that_one_rate_refuses_does_not_count_toward_the_other(world):
    await member(world, team="2/min", own="3/h")
    first = await served(world, 5)
    await asyncio.sleep(61)
    assert (first, await served(world, 5)) == (2, 1)


async def test_the_refusal_names_the_rate_that_is_full(world):
    await member(world, team="2/min", own="100/h")
    await served(world, 2)
    with pytest.raises(SearchError, match="2 times in 60 s"):
        await world.search(client="app")


async def test_a_client_is_told_both_rates(world):
    token = await member(world, team="2/min", own="100/h")
    assert (await world.http.get("/api/v1/me", headers=bearer(token))).json()["rate_limits"] == ["100/3600s", "2/60s"]


async def test_a_source_with_no_key_stays_at_its_monthly_limit_under_another_reset_day(world, monkeypatch):
    world.set_time(datetime(2030, 3, 15, tzinfo=UTC))
    monkeypatch.setattr("balancer.signals.month_at", lambda _now, *rule: month_at(world.now(), *rule))
    wiki = await world.add("mediawiki", monthly_limit=3)
    await world.many(5)
    await world.sync()
    await world.change(Provider.objects.get(name="mediawiki"), reset_day=28)
    await world.sync()
    await world.many(5)
    assert len(wiki.calls) == 3
