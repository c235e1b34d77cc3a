import pytest

from bowen.demo.simulators import SimReply
from bowen.demo.simulators.messages import json_reply

pytestmark = pytest.mark.fake_clock


async def gateway(world, name, *models, **fields):
    return await world.add("llm", name=name, options={"models": list(models or ["m"])}, **fields)


async def ask(world, status=200, **fields):
    response = await world.http.post("/search", json={"query": "cone six", **fields})
    assert response.status_code == status, response.text
    return response.json()


async def test_an_unasked_stream_is_joined_and_an_empty_answer_moves_on(world):
    first, _ = await gateway(world, "first"), await gateway(world, "second")
    chunks = (
        f'data: {{"choices":[{{"delta":{{"content":"{each}"}}}}]}}\n\n'
        for each in ("Cone ", "six [1](https://clay.example/c)")
    )
    first.behaviour.canned = [
        SimReply(200, f"{''.join(chunks)}data: [DONE]\n\n".encode()),
        json_reply({"choices": [{"message": {"content": ""}}]}),
    ]
    reply = await ask(world)
    expected = {"ok": True, "query": "cone six", "provider": "first", "model": "m", "format": "chat", "latencyMs": 0}
    assert reply.items() >= expected.items()
    assert (reply["answer"], reply["sources"]) == ("Cone six [1](https://clay.example/c)", ["https://clay.example/c"])
    assert ((await ask(world, query="cone ten"))["provider"], len(first.calls)) == ("second", 2)


async def test_each_model_has_the_whole_timeout(world):
    sim = await gateway(world, "one", "gone", "stuck", "good")
    sim.models, sim.behaviour.latency = (
        ("stuck", "good"),
        lambda call: {"stuck": 999, "good": 80}.get(call.json["model"], 0),
    )
    reply = await ask(world)
    assert (reply["model"], reply["latencyMs"]) == ("good", 170_000)


async def test_a_call_of_two_minutes_survives_and_is_not_hedged(world):
    await gateway(world, "slow", latency=120, timeout=180)
    spare = await gateway(world, "spare")
    assert ((await ask(world))["provider"], spare.calls) == ("slow", [])


async def test_a_client_hears_progress_meanwhile(world):
    await gateway(world, "slow", latency=120, timeout=180)
    params = {"name": "web_search", "arguments": {"query": "cone six"}, "_meta": {"progressToken": 1}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    text = (await world.http.post("/mcp?toolset=answer", json=call, headers={"accept": "text/event-stream"})).text
    assert text.count("notifications/progress") >= 20 and "A simulated answer" in text


async def test_when_all_fail_each_model_is_listed_without_the_key(world):
    first, second = await gateway(world, "first", "a", "b"), await gateway(world, "second", "c")
    first.behaviour.fault, first.behaviour.echo_key, second.behaviour.fault = "outage", True, "stall"
    reply = await ask(world, 502)
    assert [(each["provider"], each["model"]) for each in reply["errors"]] == [
        ("first", "a"),
        ("first", "b"),
        ("second", "c"),
    ]
    assert reply["ok"] is False and reply["errors"][2]["error"] == "no reply in 90 s"
    assert next(iter(first.keys)) not in str(reply)


async def test_a_named_gateway_is_the_only_one_asked(world):
    await ask(world, 503)
    first, second = await gateway(world, "first"), await gateway(world, "my-second")
    assert (await ask(world, provider="my second"))["provider"] == "my-second"
    second.behaviour.fault = "outage"
    await ask(world, 502, provider="my-second", query="cone ten")
    assert "first, my-second" in (await ask(world, 400, provider="third"))["error"]
    assert (await ask(world, 400, query=" "))["error"].startswith("query")
    assert first.calls == []


async def test_gateways_serve_ordinary_searches_only_alone_or_by_name(world):
    await world.add("duckduckgo")
    await gateway(world, "one")
    assert (await world.search()).provider == "one"
    await world.add("brave")
    assert (await world.search(mode="merge")).providers == (await world.search()).providers == ["brave"]
    assert (await world.search(providers=["one"])).answer


async def test_options_stored_wrongly_give_a_clear_failure(world):
    sim = await world.add("llm", options={"model": "m"})
    assert "its options are wrong. There is no option 'model'" in (await ask(world, 502))["errors"][0]["error"]
    assert sim.calls == []


async def test_an_answers_numbers_keep_pointing_at_their_sources(world):
    cited = ["https://clay.example/a#one", "https://clay.example/a#two", "https://clay.example/b"]
    body = {"choices": [{"message": {"content": "Hot [1], slow [3]."}}], "citations": cited}
    (await gateway(world, "one")).behaviour.canned = [json_reply(body), json_reply(body)]
    whole, short = await world.search(), await world.search(max_results=2)
    assert ([each.url for each in whole.results], whole.notes) == (cited, [])
    assert "numbers may not match" in short.notes[0]
