"""What a call leaves in the ledger and the audit, when a provider or another call misbehaves."""

import asyncio

import pytest

from balancer.limits.ledger import Meter
from balancer.limits.periods import month_at
from balancer.models import Client, Scene, Usage
from bowen.demo.simulators.messages import json_reply
from providers.adapters.tavily import Tavily
from providers.values import Found, Hit

pytestmark = pytest.mark.fake_clock
HIT = {"title": "Kilns", "url": "https://clay.example/", "content": "Hot."}


async def tavily_tool(world, name, **arguments):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    assert not (await world.http.post("/api/mcp", json=message)).json()["result"]["isError"]


@pytest.mark.parametrize("credits", [1e6, 1e14])
async def test_reported_credits_are_bounded_by_what_the_call_could_cost(world, credits):
    sim = await world.add("tavily", monthly_limit=1000)
    sim.behaviour.canned = [json_reply({"results": [HIT], "usage": {"credits": credits}})]
    await world.many(2)
    await world.sync()
    assert Usage.objects.get(scope__startswith="credits:").amount == 2  # the estimate stands


async def test_a_save_that_fails_for_any_cause_loses_nothing(world):
    ledger, meter = world.gateway.runtime.ledger, Meter("dollars", month_at(world.now()), None)
    too_much = meter._replace(scope="dollars:9")
    await ledger.take(meter, 3)
    await ledger.take(too_much, 1e14)  # no column holds this
    with pytest.raises(Exception, match="too large|out of range"):
        await ledger.save()
    ledger.give_back(too_much, 1e14)
    await ledger.save()
    assert Usage.objects.get(scope="dollars").amount == 3


async def test_all_text_that_goes_upstream_is_in_the_row(world):
    sim = await world.add("tavily")
    await tavily_tool(world, "search", query="kilns", remark="a first secret")
    await tavily_tool(world, "extract", urls=[HIT["url"]], query="a second secret", chunks_per_source=2)
    for call, row, text in zip(sim.calls, world.rows(), ("a first secret", "a second secret"), strict=True):
        assert text in call.json.values() and text in str(row.options)


async def test_a_search_that_joined_a_failing_one_says_who_saw_its_query_and_is_counted(world):
    (await world.add("tavily", latency=1)).behaviour.fault = "refused"
    await world.token(monthly_limit=100)
    await asyncio.gather(*(world.search("kilns", client="app") for _ in range(2)), return_exceptions=True)
    await world.sync()
    assert [(row.outcome, row.called) for row in world.rows()] == [("failed", ",tavily,")] * 2
    month = month_at(world.now()).name
    assert Usage.objects.get(scope=f"searches:{Client.objects.get().pk}", period=month).amount == 2


async def test_an_adapter_that_reports_text_for_credits_is_named(world, monkeypatch):
    await world.add("tavily")
    monkeypatch.setattr(Tavily, "parse", lambda *_: Found([Hit("Kilns", HIT["url"])], credits="1"))
    [error] = await world.many(1)
    assert error.status == 502 and "credits" in error.message and "probing" not in error.message


async def test_a_reordered_scene_is_not_answered_from_the_old_orders_cache(world):
    for kind in ("tavily", "exa", "brave"):
        await world.add(kind)
    scene = Scene.objects.get(name="tech")
    for order, used in (("tavily, exa, brave", {"tavily", "exa"}), ("brave, exa, tavily", {"brave", "exa"})):
        await world.change(scene, providers=order)
        reply = await world.search("kilns", mode="smart", scene="tech")
        assert (set(reply.providers), reply.cached) == (used, False)


async def test_a_row_that_cannot_be_built_frees_the_calls_place(world, monkeypatch):
    await world.add("tavily")
    monkeypatch.setattr("balancer.stages.audit.build_row", lambda *_: 1 / 0)
    [error] = await world.many(1)
    assert isinstance(error, ZeroDivisionError) and world.gateway.in_flight == 0
