"""A call that names a private provider reaches no other, whatever becomes of that one."""

import pytest

from balancer.core.errors import SearchError
from balancer.models import Client, RankingSettings, Scene, Team
from bowen.demo.simulators import SIMULATORS
from providers.models import ApiKey, Provider

pytestmark = pytest.mark.fake_clock

ASKED = {"query": "project heron merger terms", "providers": ["wiki"]}
CALLS = [
    *(("search", ASKED | {"mode": mode}) for mode in ("first", "merge", "smart", "free", "answer")),
    ("search", ASKED | {"page": 3, "max_results": 20}),
    ("search", ASKED | {"read_top": 2, "rerank": True, "fallback": True}),
    ("search", ASKED | {"topic": "images"}),
    ("search", ASKED | {"providers": ["WIKI"]}),
    ("batch", {"searches": [ASKED, ASKED | {"mode": "merge"}]}),
    ("context", ASKED),
]


@pytest.fixture
async def outside(world):
    """Every other simulator, one of which stands for a reranking service."""
    await world.add("http", name="wiki", private=True)
    others = [await world.add(kind) for kind in ("tavily", "brave", "firecrawl")]
    others.append(await world.add("llm", options={"models": ["m"]}))
    ranker = world.simulators["ranker"] = SIMULATORS["tavily"]()
    await world.change(RankingSettings.load(), ranker="remote", url="http://ranker.sim/search")
    return [*others, ranker]


async def strike(world, trouble):
    sim, row = world.simulators["wiki"], Provider.objects.get(name="wiki")
    if trouble == "slow":
        sim.behaviour.latency = 8
    elif trouble == "off":
        await world.change(row, enabled=False)
    elif trouble == "keyless":
        ApiKey.objects.filter(provider=row).delete()
    elif trouble == "deleted":
        row.delete()
    else:
        sim.behaviour.fault = trouble
    await world.sync()


@pytest.mark.parametrize(
    "trouble", [None, "outage", "invalid", "spent", "throttled", "stall", "slow", "empty", "off", "keyless", "deleted"]
)
async def test_no_other_provider_sees_the_query(world, outside, trouble):
    headers = {"Authorization": f"Bearer {await world.token(private_providers=['wiki'])}"}
    await strike(world, trouble)

    replies = [await world.http.post(f"/api/v1/{route}", json=body, headers=headers) for route, body in CALLS]

    assert [sim.call_count for sim in outside] == [0] * len(outside)
    if trouble is None:
        assert [reply.status_code for reply in replies] == [200, 200, 200, 400, 200, 200, 200, 503, 200, 200, 200]
    # The same calls without that name do reach them all, so the check above can fail.
    for route, body in CALLS[:7]:
        await world.http.post(f"/api/v1/{route}", json=body | {"providers": []}, headers=headers)
    assert all(sim.call_count for sim in (outside[0], outside[3], outside[4]))


async def test_it_serves_only_those_who_list_it_and_name_it(world, outside):
    wiki = world.simulators["wiki"]
    await world.token("stranger")
    await world.token("member", team=Team.objects.create(name="legal", private_providers=["wiki"]))

    await world.change(Scene.objects.get(name="auto"), providers=["wiki", "brave"])

    for mode in ("first", "merge", "smart"):
        await world.search(client="member", mode=mode)
    assert wiki.call_count == 0
    assert (await world.search(client="member", **ASKED)).results

    with pytest.raises(SearchError) as refused:  # although the reply is now in the cache
        await world.search(client="stranger", **ASKED)
    assert (refused.value.status, wiki.call_count) == (403, 1)
    assert (await world.search(ASKED["query"], client="stranger")).results[0].providers[0] != "wiki"


async def test_a_call_may_name_a_public_provider_beside_it(world, outside):
    await world.token(private_providers=["wiki"])
    await strike(world, "outage")
    reply = await world.search(client="app", providers=["wiki", "brave"])
    assert ({result.providers[0] for result in reply.results}, outside[0].call_count) == ({"brave"}, 0)


async def test_a_client_that_loses_it_is_refused_at_once(world, outside):
    await world.token(private_providers=["wiki"])
    await world.search(client="app", **ASKED)
    await world.change(Client.objects.get(name="app"), private_providers=[])
    with pytest.raises(SearchError, match="may not use"):
        await world.search(client="app", **ASKED)
