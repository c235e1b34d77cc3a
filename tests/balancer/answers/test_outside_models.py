"""Which models may see a private source's question and text."""

import pytest

from providers.models import Provider
from tests.support.answers import add_search, ask, found
from tests.support.credentials import bearer

pytestmark = pytest.mark.fake_clock

PRIVATE = {"query": "tides", "providers": ["wiki"]}


@pytest.fixture
async def outside(world):
    await add_search(world)
    await world.add("http", name="wiki", private=True)
    return [await world.add("model"), await world.add("llm", options={"models": ["m"]})]


@pytest.fixture
async def headers(world, outside):
    return bearer(await world.token(private_providers=["wiki", "own"]))


async def test_no_outside_model_sees_a_private_sources_question_or_evidence(world, outside, headers):
    for fields in ({}, {"stream": True}, {"model": "simulated"}, {"providers": ["wiki", "model", "llm"]}):
        assert "not marked as trusted" in (await ask(world, 503, headers, **PRIVATE | fields))["error"]["message"]
    for fields in ({"mode": "answer"}, {"include_answer": True}, {"mode": "answer", "providers": ["model", "wiki"]}):
        reply = (await world.http.post("/api/v1/search", json=PRIVATE | fields, headers=headers)).json()
        assert (bool(reply["results"]), reply["answer"]) == (True, None)
    assert [each.calls for each in outside] == [[], []]


async def test_a_trusted_model_answers_and_its_failure_does_not_fall_back(world, outside, headers):
    own = await world.add("model", name="own", trusted=True)
    assert (await ask(world, headers=headers, **PRIVATE))["provider"] == "own"
    own.behaviour.fault = "outage"
    await ask(world, 502, headers, cache=False, **PRIVATE)
    assert [each.calls for each in (*outside, world.simulators["tavily"])] == [[], [], []]


async def test_text_from_a_private_address_goes_only_to_a_trusted_model(world, outside):
    world.simulators["tavily"].behaviour.canned = [found(url="http://wiki.sim/kilns")]
    await ask(world, 503)
    await world.change(Provider.objects.get(name="model"), trusted=True)
    world.simulators["tavily"].behaviour.canned = [found(url="http://wiki.sim/kilns")]
    assert ((await ask(world))["provider"], len(outside[0].calls), outside[1].calls) == ("model", 1, [])


async def test_a_client_reaches_only_the_models_among_its_allowed_providers(world, outside):
    await world.change(Provider.objects.get(name="model"), trusted=True)
    await ask(world, 503, bearer(await world.token(allowed_providers=["tavily"])), model="simulated")
    assert [each.calls for each in outside] == [[], []]


async def test_a_private_model_serves_only_a_call_that_names_it(world, outside, headers):
    own = await world.add("model", name="own", private=True, trusted=True, priority=-1)
    assert ((await ask(world, headers=headers, model="own"))["provider"], own.calls) == ("model", [])
    assert (await ask(world, headers=headers, query="tides", providers=["wiki", "own"]))["provider"] == "own"
