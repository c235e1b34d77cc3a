import asyncio
from datetime import UTC, datetime

import pytest

from balancer.audit.refusals import ROWS_A_MINUTE
from balancer.backoffice.rollups import stats
from tests.support.observed import sample

pytestmark = pytest.mark.fake_clock

START = datetime.now(UTC).replace(second=0)


async def test_refusals_past_a_rate_are_counted_and_not_stored_in_full(world):
    world.set_time(START)
    await world.add("tavily")
    await world.token("loop", rate_limit="1/h")
    await world.token("other", rate_limit="1/h")
    before = sample("bowen_search_errors_total", reason="rate_limited")

    await world.many(1500, 50, query="潮" * 2000, client="loop")
    await world.many(2, client="other")
    await asyncio.sleep(6)

    *in_full, summary = [row for row in world.rows() if (row.client, row.outcome) == ("loop", "refused")]
    assert [len(row.query) for row in in_full] == [2000] * 10
    assert (summary.query, summary.options) == ("", {"refused_calls": 1489})
    assert summary.error == "rate_limited: 1,489 more calls were refused, and only counted."
    assert all(row.query for row in world.rows() if row.client == "other")
    assert sample("bowen_search_errors_total", reason="rate_limited") - before == 1500
    assert stats("day").by_client["loop"].searches == 1500

    world.skip(60)
    await world.many(1, query="a minute later", client="loop")
    assert world.rows()[-1].query == "a minute later"


async def test_counts_are_stored_at_an_orderly_stop(world):
    world.set_time(START)
    await world.many(ROWS_A_MINUTE + 3)  # no provider is set up
    await world.restart()
    assert (world.rows()[-1].options, stats("day").totals.failed) == ({"refused_calls": 3}, ROWS_A_MINUTE + 3)


async def test_a_call_that_a_provider_saw_always_has_its_row(world):
    world.set_time(START)
    tavily = await world.add("tavily", latency=0.1)
    tavily.behaviour.fault = "outage"
    await world.many(ROWS_A_MINUTE + 5, ROWS_A_MINUTE + 5)
    assert sum(bool(row.query) for row in world.rows()) == ROWS_A_MINUTE + 5
