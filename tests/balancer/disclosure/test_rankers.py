"""What a reranking service may see, and how its calls are audited and paid for."""

import json

import pytest

from balancer.core import faults
from tests.balancer.disclosure.outside import add_ranker, finds, post

pytestmark = [pytest.mark.fake_clock, pytest.mark.usefixtures("sites")]

OPEN = "http://open.test/ok/a"
CUT = {"query": "glaze", "max_chars": 1500}
PRIVATE_PAGES = pytest.mark.parametrize(
    "url", ["http://10.0.0.7/ok/a", "http://office.test/ok/a", "http://open.test/inward/a", "http://wiki.sim/ok/a"]
)


@PRIVATE_PAGES
async def test_it_never_sees_a_private_page_that_is_extracted(world, url):
    await world.add("http", name="wiki", private=True)
    ranker = await add_ranker(world)
    reply = await post(world, "extract", urls=[url], **CUT)
    assert (reply["truncated"], ranker.bodies) == (True, [])


@PRIVATE_PAGES
@pytest.mark.parametrize(("route", "fields"), [("context", {}), ("search", {"read_top": 1})])
async def test_it_never_sees_a_private_page_among_a_searchs_results(world, url, route, fields):
    await world.add("http", name="wiki", private=True)
    finds(await world.add("brave", options={"llm_context": False}), url)
    ranker = await add_ranker(world)
    replies = [await post(world, route, query="glaze", max_chars=4000, **fields) for _ in ("fresh", "cached")]
    assert (["Kiln note" in str(each) for each in replies], ranker.bodies) == ([True, True], [])


async def test_it_serves_no_client_that_has_allowed_providers(world):
    ranker = await add_ranker(world)
    reply = await post(world, "extract", await world.token(allowed_providers=["direct"]), urls=[OPEN], **CUT)
    assert (reply["truncated"], ranker.bodies) == (True, [])


async def test_a_trusted_one_sees_a_private_page_for_any_client(world):
    ranker = await add_ranker(world, trusted=True)
    token = await world.token(allowed_providers=["direct"])
    await post(world, "extract", token, urls=["http://office.test/ok/a"], **CUT)
    assert "office.test" in ranker.bodies[0]


async def test_a_trusted_one_sees_a_private_providers_query(world):
    await world.add("http", name="wiki", private=True)
    ranker = await add_ranker(world, trusted=True)
    await world.token(private_providers=["wiki"])
    await world.search("heron", client="app", providers=["wiki"], rerank=True)
    assert "heron" in ranker.bodies[0]


async def test_it_is_in_the_audits_called(world):
    await add_ranker(world)
    await post(world, "extract", urls=[OPEN], **CUT)
    assert world.rows()[0].called == ",direct,ranker,"


@pytest.mark.parametrize(
    ("route", "fields"), [("search", {"rerank": True}), ("search", {"read_top": 1, "max_chars": 4000}), ("context", {})]
)
async def test_its_price_is_in_the_cost(world, route, fields):
    finds(await world.add("brave", price=0.005), OPEN)
    await add_ranker(world, price=0.002)
    reply = await post(world, route, query="glaze", **fields)
    assert reply["cost_usd"] == float(world.rows()[0].cost) == 0.007


async def test_a_call_that_it_turns_away_costs_nothing(world):
    (await add_ranker(world, price=0.002)).status = 500
    await post(world, "extract", urls=[OPEN], **CUT)
    assert world.rows()[0].cost == 0


async def test_it_is_not_called_past_a_budget(world):
    ranker = await add_ranker(world, price=0.002)
    token = await world.token(monthly_budget=0.005)
    for _ in range(4):
        await post(world, "extract", token, urls=[OPEN], **CUT)
    assert len(ranker.bodies) == 2


async def test_with_no_price_it_is_passed_over_while_a_budget_applies(world):
    await add_ranker(world)
    reply = await post(world, "extract", await world.token(monthly_budget=5), urls=[OPEN], **CUT)
    assert reply["notes"] == [
        "Ranked by words, without the remote ranker: a budget applies, and ranking.price is not set."
    ]


async def test_no_price_under_a_budget_is_a_fault(world):
    await add_ranker(world)
    await world.route(monthly_budget=5)
    assert [(each.kind, each.detail) for each in faults.current()] == [("no_price", "ranking.price")]


@pytest.mark.parametrize("max_chars", range(1500, 1580, 10))
async def test_its_attempt_keeps_a_reply_within_max_chars(world, max_chars):
    await add_ranker(world)
    reply = await post(world, "extract", urls=[OPEN], query="glaze", max_chars=max_chars)
    assert len(json.dumps(reply, ensure_ascii=False)) <= max_chars
