"""Topics, and what a search says when it cannot do as it was asked."""

import json
from datetime import UTC, datetime

import pytest

from balancer.core.request import SearchRequest, parse
from providers.adapters.brave import Brave
from providers.models import Provider
from providers.values import Found, Hit, Image

pytestmark = pytest.mark.fake_clock
URL = "/api/v1/search"


async def listed(world, headers=None):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    return (await world.http.post("/mcp", json=message, headers=headers)).json()["result"]["tools"]


async def test_only_a_provider_with_the_topic_gets_it_and_a_page_may_show_several_images(world, monkeypatch):
    page = "https://clay.example/gallery"
    images = [Image(f"{page}/1.png", "javascript:alert(1)", 640, 480), Image(f"{page}/2.png"), Image("data:x"), None]

    async def search(self, query, endpoint, send):
        return Found([Hit("Kilns", page, image=image, score=0.31) for image in images])

    monkeypatch.setattr(Brave, "topics", frozenset({"general", "images"}))
    monkeypatch.setattr(Brave, "search", search)
    other, _ = await world.add("perplexity"), await world.add("brave")
    reply = (await world.http.post(URL, json={"query": "kilns", "topic": "images", "providers": "perplexity"})).json()
    assert [(each["url"], each["provider_score"], each["image"]) for each in reply["results"]] == [
        (page, 0.31, {"url": f"{page}/1.png", "thumbnail": None, "width": 640, "height": 480}),
        (page, 0.31, {"url": f"{page}/2.png", "thumbnail": None, "width": None, "height": None}),
    ]
    assert (other.calls, reply["notes"]) == ([], ["perplexity was not used: it has no topic images."])

    await world.change(Provider.objects.get(name="brave"), enabled=False)
    [error] = await world.many(1, topic="images")
    assert (error.status, other.calls) == (503, []) and "has topic images. These kinds have it: " in error.message


@pytest.mark.parametrize(
    ("given", "level"), [(True, "strict"), ("False", "off"), (" Moderate", "moderate"), ("", None)]
)
async def test_safe_search_takes_a_level_or_a_switch(given, level):
    assert parse(SearchRequest, {"query": "a", "safe_search": given}).request.safe_search == level


async def test_a_count_out_of_range_is_noted(world):
    await world.add("tavily")
    assert (await world.search(max_results=50)).notes == [
        "max_results is from 1 to 20, so 20 was used. Use page for more."
    ]
    assert (await world.search(max_results="20")).notes == []


async def test_an_empty_repeat_of_a_parameter_is_no_part_of_the_query(world):
    sim = await world.add("tavily")
    await world.http.get(f"{URL}?query=&query=kiln")
    await world.http.get("/compat/searxng/search?format=json&q=&q=glaze")
    assert [call.query for call in sim.calls] == ["kiln", "glaze"]


async def test_mode_free_names_what_switched_the_engines_off(world, settings):
    await world.add("tavily")
    [error] = await world.many(1, mode="free")
    assert "keyless engines, which are switched off in the admin" in error.message
    settings.BOWEN_KEYLESS = "off"
    await world.add("duckduckgo")
    [error] = await world.many(1, mode="free")
    assert "switched off by BOWEN_KEYLESS=off" in error.message and "Add a key" not in error.message


async def test_the_tools_offer_only_what_this_client_can_use_in_under_11_kb(world):
    for kind in ("tavily", "brave", "exa", "serper", "duckduckgo"):
        await world.add(kind)
    tools = await listed(world)
    assert len(json.dumps(tools)) < 10_500
    assert tools[0]["inputSchema"]["properties"]["mode"]["enum"] == ["first", "merge", "smart", "free"]

    tools = await listed(world, {"x-api-key": await world.token(allowed_providers=["tavily"])})
    fields = tools[0]["inputSchema"]["properties"]
    assert fields["mode"]["enum"] == ["first", "merge", "smart"] and "free" not in fields["mode"]["description"]
    assert fields["providers"]["description"].endswith("from: tavily.") and "academic" not in fields["topic"]["enum"]


async def test_with_every_key_out_each_provider_is_named_once_with_its_reset_or_its_fix(world):
    world.set_time(datetime(2030, 3, 20, tzinfo=UTC))
    (await world.add("tavily", keys=2)).behaviour.fault = "spent"
    (await world.add("brave", keys=2)).behaviour.fault = "invalid"
    for error in await world.many(2):
        tavily, brave = error.message.split("; brave: ")
        assert error.message.count("tavily: ") == error.message.count("brave: ") == 1
        assert "until 2030-04-01 00:00 UTC" in tavily and brave.endswith("an operator must replace its key")
