"""The whole search under seeded random faults, cancellations and crashes."""

import asyncio
import itertools
import random
from datetime import UTC, datetime

import pytest

from balancer.core.errors import SearchError
from balancer.models import Breaker
from tests.support.replies import served

pytestmark = pytest.mark.fake_clock

FAULTS = [None] * 6 + ["throttled", "outage", "stall", "garbage", "empty", "refused", "invalid"]


@pytest.mark.parametrize("seed", range(8))
async def test_no_sequence_of_faults_exceeds_a_limit_loses_a_row_or_outlasts_its_cause(world, seed):
    world.set_time(datetime(2026, 3, 10, tzinfo=UTC))  # so that the hours skipped below stay in one billing month
    draw = random.Random(seed)
    tavily = await world.add("tavily", 3, monthly_limit=25, rate_limit="4/s", timeout=2)
    brave = await world.add("brave", 2, timeout=2)
    for behaviour in tavily.keys.values():
        behaviour.credits = 1000
    behaviours = [*tavily.keys.values(), *brave.keys.values()]

    async def one_search():
        fields = {"mode": draw.choice(["first", "first", "merge"]), "search_depth": draw.choice(["basic", "advanced"])}
        search = world.search(draw.choice([None, None, "tides"]), timeout=draw.choice([0.5, 8]), **fields)
        try:
            await asyncio.wait_for(search, draw.choice([0.2, 60, 60, 60]))
        except (SearchError, TimeoutError) as error:
            assert getattr(error, "status", 0) != 500

    for _ in range(25):
        for behaviour in behaviours:
            behaviour.fault, behaviour.latency = draw.choice(FAULTS), draw.choice([0.01, 0.1, 1.5])
        await asyncio.gather(*(one_search() for _ in range(8)))
        world.skip(draw.choice([0, 0, 40, 3700]))
        if draw.random() < 0.15:  # as a crash would: whatever it had drawn and not spent is gone
            world.gateway.runtime.ledger._accounts.clear()
    await asyncio.sleep(3)

    assert len(world.rows()) == 200
    assert max(row.latency_ms for row in world.rows()) <= 8001
    for key, behaviour in tavily.keys.items():
        assert 1000 - behaviour.credits <= 25
        times = [call.at for call in tavily.calls if call.key == key]
        assert all(later - earlier >= 0.25 for earlier, later in itertools.pairwise(times))
    pools = world.gateway.pools.by_name.values()
    assert not any(key.score.in_flight or pool.watchers for pool in pools for key in pool.keys.values())

    for behaviour in behaviours:
        behaviour.fault, behaviour.latency = None, 0.01
    world.skip(32 * 86400)
    assert served(await world.many(60, 4, mode="merge")) == 60
    await world.sync()
    assert set(Breaker.objects.values_list("state", flat=True)) == {"closed"}
