"""Each kind of call, on each HTTP interface: recorded, replayed, and replayed from its file on another day."""

import asyncio
import json

import pytest

from balancer.models import Recording
from tests.mcpapi.mcp.test_sse_bounds import Stream
from tests.providers.direct.site import article
from tests.support.ranking import FILLER
from tests.support.recordings import as_client, exported, found, replay_from
from tests.support.replies import tool_call


def tool(path, name, **arguments):
    return path, tool_call(arguments, name)


def every_call(page):
    news = {"topic": "news", "days": 12}
    return [
        ("/api/v1/search", {"query": "rest", "time_range": "week", "include_answer": True, "read_top": 1}),
        ("/api/v1/search", {"query": "rest site:gazette.example", "page": 2, "safe_search": True}),
        ("/api/v1/search", {"query": "rest", "topic": "images"}),
        ("/api/v1/batch", {"searches": [{"query": "batch"}]}),
        ("/api/v1/context", {"query": "why are there tides", "queries": ["moon"]}),
        ("/api/v1/extract", {"urls": [page, f"{page}/missing"], "providers": ["direct"], "max_chars": 900}),
        ("/api/v1/crawl", {"url": page, "providers": ["direct"], "limit": 1}),
        ("/api/v1/map", {"url": page, "providers": ["direct"]}),
        ("/search", {"query": "answer", "provider": "llm"}),
        ("/tools/call", {"tool": "web_search", "input": {"query": "go"}}),
        tool("/mcp", "web_search", query="cut twice", read_top=3, max_chars=2500),
        tool("/mcp", "web_context", query="潮汐"),
        tool("/mcp", "extract", urls=[page]),
        tool("/mcp", "crawl", url=page),
        tool("/mcp", "map", url=page),
        tool("/mcp?toolset=minimal", "web_search", query="minimal"),
        tool("/mcp?toolset=smart", "smart_search", query="smart"),
        tool("/mcp?toolset=smart", "search_brave", query="smart"),
        tool("/mcp?toolset=answer", "web_search", query="asked", provider="llm"),
        tool("/api/mcp", "search", query="toolset", **news),
        tool("/api/mcp", "extract", urls=[page], extract_depth="advanced"),
        ("/compat/tavily/search", {"query": "facade", "include_raw_content": True, **news}),
        ("/compat/tavily/extract", {"urls": [page], "timeout": 30}),
        ("/compat/tavily/crawl", {"url": page}),
        ("/compat/tavily/map", {"url": page}),
        ("/compat/perplexity/search", {"query": ["one", "two"], "search_recency_filter": "hour"}),
        ("/compat/openwebui/search", {"query": "chat", "count": 3}),
        ("/compat/openwebui/load", {"urls": [page]}),
        ("/compat/searxng/search", {"q": "searx", "engines": "renamed"}),
        ("/compat/searxng/search", {"q": "searx", "engines": "renamed", "pageno": "2"}),
        ("/compat/searxng/search", {"q": "searx", "categories": "images", "safesearch": "2"}),
        ("/compat/searxng/search", {"q": "searx", "categories": "science"}),
        ("/compat/tavily/search", {"query": "own images", "include_images": True, "include_image_descriptions": True}),
        ("/compat/tavily/search", {"query": "more images", "include_images": True, "providers": "renamed"}),
    ]


def with_fields(body, fields):
    if "searches" in body:
        return {"searches": [each | fields for each in body["searches"]]}
    if "params" in body:
        return body | {"params": body["params"] | {"arguments": body["params"]["arguments"] | fields}}
    return body | {"input": body["input"] | fields} if "input" in body else body | fields


async def run(world, calls, fields=None, headers=None):
    replies = []
    for path, body in calls:
        sent = {"data" if "searxng" in path else "json": with_fields(body, fields or {})}
        response = await world.http.post(path, headers={"accept": "application/json", **(headers or {})}, **sent)
        assert response.status_code == 200 and '"isError":true' not in response.text, (path, response.text)
        replies.append(found(json.loads(response.json()["content"][0]["text"]) if "input" in body else response.json()))
    return replies


@pytest.mark.parametrize("named_by", ["fields", "headers", "variable"])
async def test_every_call_is_replayed_as_it_was_with_no_provider(world, site, settings, named_by):
    simulators = [await world.add("tavily"), await world.add("brave", name="renamed"), await world.add("exa")]
    simulators.append(await world.add("llm", options={"models": ["simulated"]}))
    calls = every_call(site.add("/kiln", article("Kiln", FILLER)))
    if named_by == "variable":
        settings.BOWEN_RECORDING = "运行 1"
        await world.restart()
    await as_client(world, defaults={"max_results": 10, "language": "en"})
    naming = {"fields": {"recording": "运行 1"}, "headers": {"X-Bowen-Recording": "%E8%BF%90%E8%A1%8C 1"}}
    naming = {name: value for name, value in naming.items() if name == named_by}
    recorded = await run(world, calls, **naming)
    # Two of these make two searches each, and one extract and one map are the same call on two interfaces.
    assert Recording.objects.get(client="app", name="运行 1").call_count == len(calls)

    def upstream_calls():
        return sum(len(each.calls) for each in simulators) + len(site.requests)

    bought = upstream_calls()
    world.skip(400 * 86400)
    assert await run(world, calls, **naming) == recorded
    strict = {"fields": {"replay": True}} if named_by == "fields" else {"headers": {"X-Bowen-Replay": "true"}}
    assert await run(world, calls, **{name: naming.get(name, {}) | value for name, value in strict.items()}) == recorded
    content = exported("运行 1")
    await replay_from(world, settings, content)
    assert await run(world, calls) == recorded  # as `anonymous`, which has other defaults

    assert upstream_calls() == bought
    assert not any(
        key.encode() in content or key[-4:].encode() + b'"' in content for each in simulators for key in each.keys
    )
    assert b"page_text" not in content and b'"for_text"' in content
    rows = world.rows()
    replayed = [row for row in rows if row.options["replayed"]]
    assert len(rows) == 4 * (len(calls) + 2) and len(replayed) == len(rows) - len(calls)
    assert {(row.cost, row.called, row.cached) for row in replayed} == {(0, "", True)}
    assert (await world.http.get("/ready")).status_code == 200


@pytest.mark.fake_clock
async def test_an_sse_call_takes_the_headers_of_its_post(world):
    simulator, token = await world.add("tavily"), await world.token()
    async with Stream(world, token) as stream:
        world.http.headers["X-Bowen-Recording"] = "run"
        texts = []
        for number, query in enumerate(("tides", "tides", "waves"), 2):
            await stream.post(tool_call({"query": query, "cache": False}, id=number))
            while f'"id":{number}'.encode() not in (event := await asyncio.wait_for(stream.events.get(), 5)):
                pass
            texts.append(json.loads(event.partition(b"data: ")[2])["result"]["content"][0]["text"])
            world.http.headers["X-Bowen-Replay"] = "1"
    assert texts[0] == texts[1] and "not recorded" in texts[2] and len(simulator.calls) == 1


async def test_no_tool_lists_the_fields(world):
    for toolset in ("default", "minimal", "smart", "answer", "tavily"):
        listed = await world.http.post(
            f"/mcp?toolset={toolset}", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        )
        assert "inputSchema" in listed.text and "recording" not in listed.text and "replay" not in listed.text


@pytest.mark.fake_clock
async def test_images_that_no_provider_had_are_missing_from_the_replay_in_the_same_words(world, settings):
    await world.add("perplexity")
    await as_client(world)
    calls = [("/compat/tavily/search", {"query": "tides", "include_images": True, "recording": "run"})]
    [recorded] = await run(world, calls)
    await replay_from(world, settings, exported())
    assert await run(world, calls) == [recorded] and "include_images gave none" in recorded["notes"][-1]
