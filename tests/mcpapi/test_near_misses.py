import pytest

from providers.models import Provider

pytestmark = pytest.mark.fake_clock

PAGE = "https://clay.example/"
CALLS = {
    "search": {"query": "kilns"},
    "context": {"query": "kilns"},
    "extract": {"urls": [PAGE]},
    "crawl": {"url": PAGE},
    "map": {"url": PAGE},
}
REFUSAL = "provider: is not a field. Did you mean providers?"


@pytest.fixture
async def tavily(world):
    await world.change(Provider.objects.get(name="direct"), enabled=False)
    return await world.add("tavily")


@pytest.mark.parametrize("operation", CALLS)
async def test_rest_refuses_a_near_miss_before_anything_is_sent(world, tavily, operation):
    reply = await world.http.post(f"/api/v1/{operation}", json=CALLS[operation] | {"provider": "wiki"})
    assert (reply.status_code, reply.json()["error"]["message"], tavily.calls) == (400, REFUSAL, [])


@pytest.mark.parametrize(("tool", "operation"), [("web_search", "search"), ("extract", "extract")])
async def test_mcp_refuses_a_near_miss_before_anything_is_sent(world, tavily, tool, operation):
    params = {"name": tool, "arguments": CALLS[operation] | {"provider": "wiki"}}
    reply = await world.http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    assert (reply.json()["result"]["content"][0]["text"], tavily.calls) == (REFUSAL, [])


async def test_in_a_batch_only_the_search_with_the_near_miss_fails(world, tavily):
    searches = [{"query": "secret kilns", "provider": "wiki"}, {"query": "tides"}]
    reply = await world.http.post("/api/v1/batch", json={"searches": searches})
    assert reply.json()["replies"][0]["error"]["message"] == REFUSAL
    assert [call.query for call in tavily.calls] == ["tides"]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("maxResults", "max_results"),
        ("exclude-domain", "exclude_domains"),
        ("Providers", "providers"),
        ("mdoe", "mode"),
        ("fallbak", "fallback"),
    ],
)
async def test_the_refusal_names_the_field_that_was_meant(world, tavily, name, meant):
    reply = await world.http.get("/api/v1/search", params={"query": "kilns", name: "x"})
    assert reply.json()["error"]["message"].endswith(f"Did you mean {meant}?")


@pytest.mark.parametrize("name", ["count", "include_images", "max_tokens", "user", "_"])
async def test_another_word_is_only_noted(world, tavily, name):
    reply = await world.http.post("/api/v1/search", json={"query": "kilns", name: 1})
    assert reply.json()["notes"] == [f"Unknown fields were ignored: {name}."]


async def test_a_facade_ignores_a_near_miss(world, tavily):
    reply = await world.http.post("/compat/perplexity/search", json={"query": "kilns", "model": "sonar"})
    assert reply.status_code == 200


@pytest.mark.parametrize(
    ("path", "operation"),
    [*((f"tavily/{name}", name) for name in ("search", "extract", "crawl", "map")), ("exa/search", "search")],
)
async def test_a_facade_refuses_a_near_miss_of_providers_before_anything_is_sent(world, tavily, path, operation):
    reply = await world.http.post(f"/compat/{path}", json=CALLS[operation] | {"provider": "wiki"})
    assert (reply.status_code, REFUSAL in reply.text, tavily.calls) == (400, True, [])


@pytest.mark.parametrize("tool", ["search", "extract"])
async def test_the_tavily_toolset_refuses_a_near_miss_of_providers_before_anything_is_sent(world, tavily, tool):
    params = {"name": tool, "arguments": CALLS[tool] | {"provider": "wiki"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    reply = await world.http.post("/mcp?toolset=tavily", json=call)
    assert (REFUSAL in reply.text, tavily.calls) == (True, [])


async def test_a_facade_ignores_a_provider_field_that_is_an_object(world, tavily):
    reply = await world.http.post("/compat/tavily/search", json={"query": "kilns", "provider": {"sort": "price"}})
    assert reply.status_code == 200


async def test_an_excluded_name_with_no_ending_is_refused(world, tavily):
    reply = await world.http.get("/api/v1/search?query=kilns&exclude_domains=gov,.museum,gazette")
    assert reply.json()["error"]["message"].startswith("exclude_domains: gazette has no ending")
