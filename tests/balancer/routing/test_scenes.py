import pytest

from balancer.core.errors import SearchError
from balancer.models import Scene

pytestmark = pytest.mark.fake_clock

KEYED = ("tavily", "brave", "exa", "firecrawl")


async def add_all(world, *more):
    for kind in (*KEYED, *more):
        await world.add(kind, keys=2, latency=0.2)


def calls(world):
    return {name: len(sim.calls) for name, sim in world.simulators.items() if sim.calls}


@pytest.mark.parametrize(
    ("scene", "pair"),
    [("auto", "tavily brave"), ("tech", "exa firecrawl"), ("deep_qa", "tavily exa"), ("news_realtime", "brave tavily")],
)
async def test_each_scene_calls_exactly_its_pair_at_once(world, scene, pair):
    await add_all(world, "duckduckgo")
    reply = await world.search(mode="smart", scene=scene)
    assert calls(world) == dict.fromkeys(pair.split(), 1)
    assert (reply.providers, reply.scene, reply.latency_ms) == (pair.split(), scene, 200)
    assert bool(reply.answer) == (scene == "deep_qa")


@pytest.mark.parametrize("fault", ["outage", "stall", "garbage", "refused", "empty"])
async def test_when_one_of_the_pair_fails_nothing_more_is_spent(world, fault):
    await add_all(world, "duckduckgo")
    world.simulators["tavily"].behaviour.fault = fault
    assert (await world.search(mode="smart")).providers == ["brave"]
    assert calls(world) == {"tavily": 1, "brave": 1}


async def test_when_both_fail_the_rest_go_one_at_a_time(world):
    await add_all(world)
    for kind in ("tavily", "brave"):
        world.simulators[kind].behaviour.fault = "outage"
    assert "Fell back to exa." in (await world.search(mode="smart")).notes
    assert calls(world) == {"tavily": 1, "brave": 1, "exa": 1}


@pytest.mark.parametrize("fault", ["outage", "invalid", "stall"])
async def test_with_everything_else_down_bings_page_answers_and_says_so(world, fault):
    await add_all(world, "serper", "duckduckgo", "bing_web")
    for kind in (*KEYED, "serper", "duckduckgo"):
        world.simulators[kind].behaviour.fault = "blocked" if (kind, fault) == ("duckduckgo", "invalid") else fault
    reply = await world.search(mode="smart")
    assert (reply.provider, reply.notes[-1]) == ("bing_web", "Fell back to bing_web, a keyless engine.")


async def test_with_no_keys_duckduckgo_is_the_search(world):
    await world.add("duckduckgo")
    await world.add("bing_web")
    await world.search(mode="smart")
    assert calls(world) == {"duckduckgo": 1}


async def test_unconfigured_providers_drop_out_and_named_ones_go_first(world):
    for kind in ("brave", "firecrawl", "serper"):
        await world.add(kind)
    assert (await world.search(mode="smart", scene="tech")).providers == ["firecrawl", "brave"]
    assert (await world.search(mode="smart", scene="tech", providers="serper")).providers == ["serper", "firecrawl"]


async def test_keywords_pick_a_scene_only_on_a_clear_signal(world):
    await world.add("tavily")
    scenes = {
        "Python asyncio traceback": "tech",
        "python报错怎么办": "tech",
        "今天的新闻": "news_realtime",
        "why is the sea salty": "deep_qa",
        "釉和漆的区别": "deep_qa",
        "latest python": "auto",
        "rustic therapist newsletter": "auto",
    }
    assert {query: (await world.search(query, mode="smart")).scene for query in scenes} == scenes


async def test_an_edited_scene_takes_effect(world):
    await add_all(world)
    await world.change(Scene.objects.get(name="tech"), providers="brave, exa", keywords="kiln")
    assert (await world.search("gas kiln", mode="smart")).providers == ["brave", "exa"]
    with pytest.raises(SearchError, match="scene: there is no scene 'pottery'"):
        await world.search(mode="smart", scene="pottery")
