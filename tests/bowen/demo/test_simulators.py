import asyncio
import json

import pytest

from bowen.demo.simulators import SIMULATORS, Behaviour, SimReply, SimRequest, SimulatorHost
from providers.errors import ProviderError
from providers.exchange import Call
from providers.http.transport import HttpTransport


@pytest.fixture
def sim():
    return SIMULATORS["tavily"](["a", "b"])


async def ask(sim, key="a", **fields):
    body = json.dumps({"query": "tides", **fields}).encode()
    return await sim.respond(SimRequest("POST", "/search", {}, {"authorization": f"Bearer {key}"}, body))


async def statuses(sim, keys):
    return [(await ask(sim, key)).status for key in keys]


@pytest.mark.parametrize("fields", [{"query": "x" * 401}, {"time_range": "day", "end_date": "2026-01-01"}])
async def test_it_refuses_what_tavily_would(sim, fields):
    assert (await ask(sim, **fields)).status == 400


async def test_results_honour_count_and_domains(sim):
    results = json.loads((await ask(sim, max_results=3, include_domains=["clay.example"])).body)["results"]
    assert [result["url"].split("/")[2] for result in results] == ["clay.example"] * 3


async def test_a_keys_behaviour_wins(sim):
    sim.behaviour.fault, sim.keys["b"].fault = "outage", "spent"
    assert await statuses(sim, "abc") == [500, 432, 401]


async def test_credits_run_out(sim):
    sim.keys["a"].credits = 2
    assert await statuses(sim, "aaab") == [200, 200, 432, 200]


async def test_the_simulators_rate_is_shared_by_its_keys(sim):
    sim.behaviour.rate = (2, 3600)
    assert await statuses(sim, "aba") == [200, 200, 429]


async def test_canned_replies_come_first_but_after_the_key_check(sim):
    sim.behaviour.canned = [SimReply(418)]
    assert await statuses(sim, "caa") == [401, 418, 200]


async def test_the_same_seed_fails_the_same_calls():
    runs = []
    for _ in range(2):
        sim = SIMULATORS["tavily"](["a"], seed=3)
        sim.behaviour = Behaviour(fault="outage", fault_rate=0.5)
        runs.append(await statuses(sim, "a" * 30))
    assert runs[0] == runs[1]
    assert set(runs[0]) == {200, 500}


async def test_an_error_can_echo_the_key(sim):
    sim.behaviour.echo_key = True
    assert b"tvly-secret" in (await ask(sim, "tvly-secret")).body


async def test_calls_are_counted_when_not_recorded(sim):
    sim.record = False
    await ask(sim)
    assert (sim.calls, sim.call_count) == ([], 1)


async def test_a_server_told_to_stall_still_closes(sim):
    transport = HttpTransport()
    with SimulatorHost() as host:
        control = f"{host.start(sim)}/_simulator"
        assert (await transport.send(Call("POST", control, json={"fault": "sulk"}))).status == 400
        assert (await transport.send(Call("POST", control, json={"fault": "stall", "key": "a"}))).status == 200
        search = Call("POST", f"{sim.url}/search", {"authorization": "Bearer a"}, json={"query": "tides"})
        stalled = asyncio.create_task(transport.send(search))
        while not sim.calls and not stalled.done():
            await asyncio.wait([stalled], timeout=0.01)
    with pytest.raises(ProviderError):
        await stalled
    assert sim.calls[0].status is None
    await transport.close()
