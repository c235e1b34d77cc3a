"""Brave's LLM Context endpoint, behind `context` and `answer`."""

import pytest

from bowen.demo.simulators.messages import SimReply, json_reply
from providers.models import Provider

pytestmark = pytest.mark.fake_clock

CONTEXT, WEB = "/res/v1/llm/context", "/res/v1/web/search"
PAGE, FACT = "https://clay.example/kilns", "Stoneware is fired at 1,250 degrees"
QUESTION = "At what degrees is stoneware fired?"
MORE = "Porcelain is fired at more degrees than stoneware."


@pytest.fixture
async def brave(world):
    await world.change(Provider.objects.get(name="direct"), enabled=False)
    return await world.add("brave")


def grounds(brave):
    rows = [{"url": PAGE, "title": "Kilns", "snippets": [f"{FACT}.", MORE]}]
    sources = {PAGE: {"age": ["Monday, March 2, 2026", "2026-03-02", "18 days ago"]}}
    brave.behaviour.canned = [json_reply({"grounding": {"generic": rows}, "sources": sources})]


async def ask(world, route="context", **fields):
    reply = await world.http.post(f"/api/v1/{route}", json={"query": QUESTION, "cache": False, **fields})
    return reply.raise_for_status().json()


def paths(brave):
    return [call.path for call in brave.calls]


async def test_context_quotes_its_extracts_and_reads_no_page(world, brave):
    grounds(brave)
    reply = await ask(world)
    assert (paths(brave), MORE in reply["text"], reply["notes"]) == ([CONTEXT], True, [])
    assert reply["sources"][0]["published"] == "2026-03-02"


async def test_answer_cites_its_extracts(world, brave):
    grounds(brave)
    await world.add("model")
    assert (FACT in (await ask(world, "answer"))["answer"], paths(brave)) == (True, [CONTEXT])


async def test_it_gets_the_count_the_country_and_the_language(world, brave):
    await ask(world, max_results=3, country="DE", language="ja")
    [call] = brave.calls
    sent = [call.params[name] for name in ("maximum_number_of_urls", "country", "search_lang")]
    assert (call.status, sent) == (200, ["3", "DE", "jp"])


async def test_no_extract_is_an_empty_reply(world, brave):
    brave.behaviour.fault = "empty"
    assert [each["outcome"] for each in (await ask(world))["attempts"]] == ["empty"]


async def test_a_search_and_a_filter_that_it_lacks_use_web_search(world, brave):
    await ask(world, "search")
    for fields in ({"time_range": "year"}, {"safe_search": "strict"}, {"include_domains": ["clay.example"]}):
        await ask(world, **fields)
    assert paths(brave) == [WEB] * 4


async def test_an_option_switches_it_off(world, brave):
    await world.change(Provider.objects.get(name="brave"), options={"llm_context": False})
    await ask(world)
    assert paths(brave) == [WEB]


async def test_a_plan_without_it_is_asked_once(world, brave):
    brave.keys_without_context.update(brave.keys)
    await ask(world)
    await ask(world)
    assert paths(brave) == [CONTEXT, WEB, WEB]


async def test_a_plan_without_it_pays_for_one_search_and_its_key_stays_healthy(world, brave):
    brave.keys_without_context.update(brave.keys)
    reply = await ask(world)
    assert ([each["outcome"] for each in reply["attempts"]], reply["cost_usd"]) == (["ok"], 0.005)
    assert (await world.breaker("brave", 0)).standing == "ok"


async def test_another_keys_plan_is_asked_for_itself(world):
    await world.change(Provider.objects.get(name="direct"), enabled=False)
    brave = await world.add("brave", keys=2, rate_limit="1/min")
    without, entitled = brave.keys
    brave.keys_without_context.add(without)
    await ask(world)
    await ask(world)
    assert {(call.key, call.path) for call in brave.calls if call.status == 200} == {
        (without, WEB),
        (entitled, CONTEXT),
    }


async def test_the_fallback_waits_if_the_refusal_took_this_seconds_last_call(world, brave):
    headers = {"x-ratelimit-remaining": "0, 1999", "x-ratelimit-reset": "1, 604800"}
    brave.behaviour.canned = [SimReply(400, b'{"error": {"code": "OPTION_NOT_IN_PLAN"}}', headers)]
    await ask(world)
    assert brave.calls[1].at - brave.calls[0].at == pytest.approx(1)
