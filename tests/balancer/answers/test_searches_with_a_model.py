"""A plain model behind mode `answer`, `POST /search`, the toolset `answer` and `include_answer`."""

import pytest

from bowen.demo.simulators.messages import json_reply
from tests.support.answers import FACT, PAGE, QUESTION, add_search, nothing_apt

pytestmark = pytest.mark.fake_clock

GATEWAY = {"options": {"models": ["m"]}}


async def add_snippets(world):
    brave = await world.add("brave")
    rows = [
        {"title": "Pots", "url": "https://clay.example/pots", "description": "Pots for sale."},
        {"title": "Kilns", "url": PAGE, "description": f"{FACT}."},
    ]
    brave.behaviour.canned = [json_reply({"type": "search", "web": {"results": rows}})] * 3


async def test_mode_answer_gives_a_models_answer_with_its_sources_as_results(world):
    await add_search(world)
    await world.add("model")
    reply = await world.search(QUESTION, mode="answer")
    assert (reply.answer, reply.provider, reply.model, reply.urls) == (f"{FACT} [1].", "model", "simulated", [PAGE])
    assert [(row.operation, row.called) for row in world.rows()] == [("search", ",tavily,model,")]


async def test_post_search_and_the_toolset_can_name_a_model(world):
    await add_search(world)
    await world.add("llm", **GATEWAY)
    await world.add("model")
    asked = {"query": QUESTION, "provider": "model"}
    reply = (await world.http.post("/search", json=asked)).json()
    assert (reply["answer"], reply["sources"]) == (f"{FACT} [1].", [PAGE])
    tool = await world.http.post("/tools/call?toolset=answer", json={"tool": "web_search", "input": asked})
    assert f"{FACT} [1]." in tool.text


@pytest.mark.parametrize(("first", "second"), [("llm", "model"), ("model", "llm")])
async def test_models_and_gateways_share_one_order_and_fail_over_to_each_other(world, first, second):
    await add_search(world)
    simulators = [await world.add(kind, **GATEWAY) for kind in (first, second)]
    assert (await world.search(QUESTION, mode="answer")).provider == first
    simulators[0].behaviour.fault = "stall"
    assert (await world.search(QUESTION, mode="answer", cache=False)).provider == second
    simulators[1].behaviour.fault = "outage"
    errors = (await world.http.post("/search", json={"query": QUESTION, "cache": False})).json()["errors"]
    assert [each["provider"] for each in errors if each["model"]] == [first, second]


async def test_mode_answer_pays_no_model_on_weak_evidence(world):
    await add_search(world, nothing_apt())
    model = await world.add("model")
    assert ((await world.search(QUESTION, mode="answer")).answer[:17], model.calls) == ("Nothing was found", [])


async def test_include_answer_cites_results_by_their_own_numbers(world):
    await add_snippets(world)
    await world.add("model")
    reply = await world.search(QUESTION, include_answer=True)
    assert (reply.answer, reply.urls[1], reply.provider, reply.notes) == (f"{FACT} [2].", PAGE, "brave", [])


async def test_a_model_that_fails_leaves_the_results_with_a_note(world):
    await add_snippets(world)
    (await world.add("model")).behaviour.fault = "outage"
    reply = await world.search(QUESTION, include_answer=True)
    assert (len(reply.results), reply.answer, reply.notes[-1][:22]) == (2, None, "No answer was written.")


async def test_no_model_is_paid_by_a_search_that_does_not_need_or_allow_one(world):
    await add_snippets(world)
    await world.add("tavily")
    model = await world.add("model")
    await world.search(QUESTION)
    await world.search(QUESTION, include_answer=True, providers=["brave"], fallback=False)
    assert (await world.search(QUESTION, include_answer=True, providers=["tavily"])).answer
    assert model.calls == []
