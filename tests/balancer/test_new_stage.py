"""What happens to a stage that a contributor adds to the search pipeline."""

import pytest

from balancer import pipeline
from balancer.stages.build_reply import build_search_reply
from balancer.stages.cache import derive_key
from balancer.stages.route import route_search

pytestmark = pytest.mark.fake_clock


async def add_a_word(context, call_next):
    request = context.request.model_copy(update={"query": f"{context.request.query} today"})
    return await call_next(context.with_request(request))


def insert(monkeypatch, stage, position):
    results = (*pipeline.RESULTS[:position], stage, *pipeline.RESULTS[position:])
    monkeypatch.setattr(pipeline, "SEARCH", pipeline.chain(*pipeline.ENTRY, route_search, build_search_reply, *results))


async def test_a_stage_above_the_cache_key_may_change_the_request(world, monkeypatch):
    await world.add("tavily", latency=0.5)
    insert(monkeypatch, add_a_word, pipeline.RESULTS.index(derive_key))

    replies = await world.many(2, 2)

    assert len({reply.results[0].title for reply in replies}) == 2
    assert all("today" in reply.results[0].title for reply in replies)


async def test_a_stage_that_drops_the_cache_key_fails_rather_than_mix_up_searches(world, monkeypatch):
    tavily = await world.add("tavily", latency=0.5)
    insert(monkeypatch, add_a_word, pipeline.RESULTS.index(derive_key) + 1)

    errors = await world.many(2, 2)

    assert ([error.code for error in errors], tavily.call_count) == (["internal_error"] * 2, 0)
    assert all("No cache key" in str(error.__context__) for error in errors)
