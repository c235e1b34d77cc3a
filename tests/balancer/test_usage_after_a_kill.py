"""Usage, the audit and what is left agree after a process is killed."""

import asyncio
import itertools
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from django.db.models import Sum

from balancer.models import SearchLog, Usage
from tests.support.outages import table_unavailable
from tests.support.services import eventually


async def kill(world):
    """Starts a new gateway, and lets the old one store nothing more."""
    old = world.gateway

    async def nothing(**_):
        pass

    old.runtime.ledger.save = nothing
    await world.restart()


def used(scope):
    return sum(row.amount for row in Usage.objects.filter(scope__startswith=scope))


def served(replies):
    return sum(not isinstance(each, Exception) for each in replies)


@pytest.mark.fake_clock
@pytest.mark.parametrize("budget", [None, 10])
async def test_usage_holds_every_audited_call(world, budget):
    await world.add("tavily", price=0.01)
    token = await world.token(monthly_budget=budget)
    await world.many(7, client="app")
    await kill(world)
    limits = (await world.http.get("/api/v1/me", headers={"x-api-key": token})).json()["limits"]
    assert (limits["budget"]["used"], limits["daily"]["used"], used("credits:")) == (0.07, 7, 7)


@pytest.mark.fake_clock
@pytest.mark.parametrize("limit", [{"monthly_budget": 1.5}, {"daily_limit": 150}])
async def test_all_that_is_left_can_be_spent(world, limit):
    await world.add("tavily", price=0.01)
    await world.token(**limit)
    await world.many(1, client="app")
    await kill(world)
    await asyncio.sleep(13)
    assert served(await world.many(160, 8, client="app")) == 149


@pytest.mark.fake_clock
async def test_a_keys_block_counts_as_used_since_calls_may_have_been_in_flight(world):
    await world.add("tavily", monthly_limit=150)
    await world.many(1)
    await kill(world)
    await asyncio.sleep(13)
    assert (used("credits:"), served(await world.many(160, 8))) == (3, 147)


@pytest.mark.fake_clock
async def test_a_process_that_only_paused_gets_its_block_back(world):
    await world.add("tavily", monthly_limit=150)
    await world.many(1)
    paused = world.gateway.runtime.ledger
    resume = paused.save
    await kill(world)
    await asyncio.sleep(13)
    paused._database = world.gateway.database
    await resume(closing=True)
    assert Usage.objects.filter(scope__startswith="credits:").values_list("used", "drawn").get() == (1_000_000,) * 2


@pytest.mark.fake_clock
async def test_spooled_calls_are_charged_once_however_often_they_are_replayed(world, settings):
    await world.add("tavily", price=0.01)
    with table_unavailable(SearchLog):
        await world.many(3)
        files = {file: file.read_bytes() for file in (settings.BOWEN_HOME / "spool").iterdir()}
    await kill(world)
    for count in (1, 3):  # one arrives first, and then all three
        for file in files:
            file.unlink(missing_ok=True)
        for file, content in list(files.items())[:count]:
            file.write_bytes(content)
        await asyncio.sleep(4)
    assert used("dollars") == pytest.approx(SearchLog.objects.aggregate(cost=Sum("cost"))["cost"]) == 0.03


@pytest.mark.database
def test_five_kills_under_load(install):
    install.add("tavily", latency=0.02, price=0.01)
    headers, numbers = {"x-api-key": install.run("token", "app").stdout.strip()}, itertools.count()
    install.sql("UPDATE bowen_balancer_client SET monthly_budget = 50")

    def search_until_killed(url):
        with suppress(httpx.TransportError), httpx.Client(base_url=url, headers=headers, trust_env=False) as http:
            while True:
                http.post("/api/v1/search", json={"query": f"tides {next(numbers)}"})

    for kills in range(1, 6):
        server = install.serve()
        with ThreadPoolExecutor(8) as callers:
            callers.map(search_until_killed, [server.url] * 8)
            try:
                eventually(lambda rows=kills * 40: len(install.audit()) > rows)
            finally:
                server.stop(signal.SIGKILL)

    budget = install.serve().http.get("/api/v1/me", headers=headers).json()["limits"]["budget"]
    assert budget["used"] == pytest.approx(sum(cost for (cost,) in install.audit("cost")))
    eventually(lambda: not install.sql("SELECT scope FROM bowen_balancer_usage WHERE used <> drawn"))
