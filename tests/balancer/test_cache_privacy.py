"""Who shares the cache, how long it keeps text, and when it may serve an expired reply."""

import asyncio

import pytest

from balancer.core.errors import SearchError
from balancer.models import AuditSettings, CacheSettings, Client, Scene, Team
from providers.models import Provider
from tests.support.people import access_token, search, switch_on_oauth
from tests.support.replies import tool_call

pytestmark = pytest.mark.fake_clock


@pytest.fixture
async def tavily(world):
    """With clients `a1` and `a2` in one team, `b1` in another, and `x` and `y` in none."""
    first, second = Team.objects.create(name="a"), Team.objects.create(name="b")
    for name, team in {"a1": first, "a2": first, "b1": second, "x": None, "y": None}.items():
        Client.objects.create(name=name, team=team)
    return await world.add("tavily", latency=0.5)


async def is_cached_for(world, first, second):
    await world.search("tides", client=first)
    return (await world.search("tides", client=second)).cached


@pytest.mark.parametrize(("first", "second"), [("a1", "b1"), ("a1", "x"), ("x", "y"), ("anonymous", "local")])
async def test_a_stranger_cannot_tell_that_a_query_was_asked(world, tavily, first, second):
    assert not await is_cached_for(world, first, second)


async def test_a_team_shares_its_entries(world, tavily):
    assert await is_cached_for(world, "a1", "a2")


async def test_two_people_with_no_team_share_nothing(world, tavily, settings):
    switch_on_oauth(settings)
    ada, lars = access_token("ada"), access_token("lars")
    assert [(await search(world, each)).json()["cached"] for each in (ada, lars, ada)] == [False, False, True]


async def test_another_team_does_not_join_a_search_in_flight(world, tavily):
    await asyncio.gather(*(world.search("tides", client=name) for name in ("a1", "a2", "b1")))
    assert tavily.call_count == 2


async def test_shared_shares_entries_across_the_install(world, tavily):
    await world.change(CacheSettings.load(), shared=True)
    assert await is_cached_for(world, "a1", "x")


async def test_own_cache_keeps_a_team_out_of_a_shared_cache(world, tavily):
    await world.change(CacheSettings.load(), shared=True)
    await world.change(Team.objects.get(name="a"), own_cache=True)
    assert not await is_cached_for(world, "a1", "x")


@pytest.mark.parametrize("privacy", ["hashed", "none"])
async def test_without_full_privacy_an_entry_is_deleted_when_it_expires(world, tavily, privacy):
    await world.change(AuditSettings.load(), privacy=privacy)
    await world.search("tides")
    before = world.gateway.cache.bytes
    world.skip(301)
    assert (before > 0, world.gateway.cache.bytes) == (True, 0)


async def test_leaving_full_privacy_empties_the_cache(world, tavily):
    await world.search("tides")
    await world.change(AuditSettings.load(), privacy="none")
    assert len(world.gateway.cache) == 0


async def test_a_new_order_shows_in_the_next_search(world, tavily):
    await world.add("brave")
    await world.search("tides")
    await world.change(Provider.objects.get(name="brave"), priority=-1)
    assert (await world.search("tides")).provider == "brave"


async def test_a_changed_provider_shows_in_the_next_search(world, tavily):
    await world.search("tides")
    await world.change(Provider.objects.get(name="tavily"), max_results=2)
    assert len((await world.search("tides")).results) == 2


async def test_a_changed_scene_shows_in_the_next_search(world, tavily):
    await world.add("brave")
    await world.add("exa")
    await world.search("tides", mode="smart", scene="auto")
    await world.change(Scene.objects.get(name="auto"), providers="exa, brave")
    assert "exa" in (await world.search("tides", mode="smart", scene="auto")).providers


async def test_a_new_price_keeps_the_cache(world, tavily):
    await world.search("tides")
    await world.change(Provider.objects.get(name="tavily"), price=0.5)
    assert (await world.search("tides")).cached


async def after_an_outage(world, tavily, ask):
    await ask()
    tavily.behaviour.fault = "outage"
    world.skip(7200)
    return await ask()


@pytest.mark.parametrize(
    "fields",
    [
        {"topic": "news"},
        {"time_range": "day"},
        {"start_date": "2020-01-01"},
        {"query": "tides after:2020-01-01"},
        {"mode": "smart", "scene": "news_realtime"},
    ],
    ids=str,
)
async def test_a_search_for_what_is_new_gets_no_stale_reply(world, tavily, fields):
    [reply] = await after_an_outage(world, tavily, lambda: world.many(1, **{"query": "tides", **fields}))
    assert isinstance(reply, SearchError)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/compat/searxng/search?q=tides&time_range=day", None),
        ("/compat/searxng/search?q=tides", None),
        ("/compat/openwebui/search", {"query": "tides"}),
        ("/compat/perplexity/search", {"query": "tides"}),
    ],
)
async def test_a_facade_that_cannot_mark_a_stale_reply_gets_none(world, tavily, path, body):
    reply = await after_an_outage(world, tavily, lambda: world.http.request("POST" if body else "GET", path, json=body))
    assert reply.status_code == 502


async def test_the_tavily_tool_whose_text_has_no_notes_gets_no_stale_reply(world, tavily):
    call = tool_call({"query": "tides"}, name="search")
    reply = await after_an_outage(world, tavily, lambda: world.http.post("/api/mcp", json=call))
    assert reply.json()["result"]["isError"]


async def test_the_tavily_facade_marks_a_stale_reply(world, tavily):
    body = {"query": "tides"}
    reply = await after_an_outage(world, tavily, lambda: world.http.post("/compat/tavily/search", json=body))
    assert "120 minutes ago" in reply.json()["notes"][0]


async def test_a_later_page_from_an_expired_entry_is_marked_each_time(world):
    brave = await world.add("brave")
    await world.search("tides", page=2, max_results=20)
    world.skip(7200)
    await world.search("tides", page=1, max_results=20)  # only the first page is fresh again
    brave.behaviour.fault = "outage"
    assert [(await world.search("tides", page=2, max_results=20)).stale for _ in range(2)] == [True, True]
