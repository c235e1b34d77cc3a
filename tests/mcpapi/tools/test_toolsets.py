import json
from datetime import UTC, datetime

import pytest

from bowen.demo.simulators.messages import json_reply
from mcpapi.tools.web_text import UNTRUSTED
from providers.relay.text import extract_answer, parse_items
from tests.providers.direct.site import article

fake_clock = pytest.mark.fake_clock
SMART = "/mcp?toolset=smart"
A = "https://clay.example/a"


async def rpc(world, path, method, **params):
    response = await world.http.post(path, json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    return response.json()["result"]


async def call(world, path, name, *, fails=False, **arguments):
    result = await rpc(world, path, "tools/call", name=name, arguments=arguments)
    assert result["isError"] == fails, result
    return result["content"][0]["text"], result.get("structuredContent")


def calls(world):
    return {name: len(sim.calls) for name, sim in world.simulators.items() if sim.calls}


async def test_each_set_lists_its_tools_in_order(world):
    sets = {
        "/mcp": "web_search web_context extract crawl map",
        "/api/mcp": "search extract crawl map",
        "/mcp?toolset=answer": "web_search",
        SMART: "smart_search search_free search_bing search_duckduckgo "
        "search_firecrawl search_exa search_tavily search_brave",
    }
    for path, names in sets.items():
        tools = (await rpc(world, path, "tools/list"))["tools"]
        assert " ".join(tool["name"] for tool in tools) == names
        for field in (field for tool in tools for field in tool["inputSchema"]["properties"].values()):
            assert isinstance(field["type"], str) and ("items" in field) == (field["type"] == "array")


@fake_clock
async def test_five_huge_hits_fit_the_usual_budget(world):
    hits = [{"title": f"Kiln {n}", "url": f"{A}{n}", "content": 'A "kiln" is hot.\n' * 4700} for n in range(5)]
    (await world.add("tavily")).behaviour.canned = [json_reply({"results": hits})]
    text, structured = await call(world, "/mcp", "web_search", query="kiln")
    assert max(len(text), len(json.dumps(structured))) <= 12_000
    assert all(hit["title"] in text and hit["url"] in text for hit in hits)
    assert structured["truncated"] and "cut to fit" in text and all(each["snippet"] for each in structured["results"])


async def test_the_reading_tools_with_no_key(world, site):
    url = site.add("/", article("Home", *[f"Kiln fact number {n} is worth knowing." for n in range(900)], links=["/b"]))
    text, structured = await call(world, "/mcp", "extract", urls=[url, f"{url}gone"], max_chars=1500)
    assert max(len(text), len(json.dumps(structured, ensure_ascii=False))) <= 1500
    assert UNTRUSTED in text and f"Failed: {url}gone (direct: HTTP 404)" in text and "fact number 0" in text
    assert (await call(world, "/mcp", "crawl", url=url, limit=1))[1]["results"][0]["title"] == "Home"
    assert (await call(world, "/mcp", "map", url=url))[1]["urls"] == [url, f"{url}b"]
    assert "HTTP 404" in (await call(world, "/mcp", "extract", urls=[f"{url}gone"], fails=True))[0]


@fake_clock
class TestSmart:
    @pytest.fixture(autouse=True)
    async def providers(self, world):
        for kind in ("tavily", "brave", "exa", "firecrawl", "duckduckgo", "bing_web"):
            await world.add(kind)

    @pytest.mark.parametrize(
        ("tool", "mode", "called"),
        [
            ("smart_search", None, "tavily brave"),
            ("smart_search", "tech", "exa firecrawl"),
            ("smart_search", "free", "duckduckgo"),
            ("search_free", None, "duckduckgo"),
            ("search_bing", None, "bing_web"),
            ("search_duckduckgo", None, "duckduckgo"),
            *((f"search_{kind}", None, kind) for kind in ("firecrawl", "exa", "tavily", "brave")),
        ],
    )
    async def test_each_tool_calls_its_own(self, world, tool, mode, called):
        _, reply = await call(world, SMART, tool, query="kilns", count=3, mode=mode)
        assert (calls(world), reply["total_count"], reply["notes"]) == (dict.fromkeys(called.split(), 1), 3, [])

    async def test_a_named_provider_that_fails_gives_way_to_the_rest_of_auto(self, world):
        world.simulators["tavily"].behaviour.fault = "outage"
        text, _ = await call(world, SMART, "search_tavily", query="python kilns")
        assert calls(world) == {"tavily": 1, "brave": 1, "exa": 1} and "Fell back to brave" in text

    async def test_the_two_engines_have_no_fallback(self, world):
        world.simulators["duckduckgo"].behaviour.fault = "blocked"
        assert "duckduckgo: blocked" in (await call(world, SMART, "search_duckduckgo", query="x", fails=True))[0]
        assert calls(world) == {"duckduckgo": 1}

    async def test_errors_use_the_tools_own_names(self, world):
        assert (await call(world, SMART, "smart_search", query="x", count="many", fails=True))[0].startswith("count:")
        assert (await call(world, SMART, "smart_search", query="x", mode="odd", fails=True))[0].startswith("mode:")


@fake_clock
class TestTavily:
    async def test_search_has_the_text_that_old_clients_parse(self, world):
        await world.add("tavily")
        text, reply = await call(world, "/api/mcp", "search", query="kilns", include_answer=True, max_results=2)
        assert text.startswith("## AI 总结\n") and extract_answer(text) == reply["answer"]
        assert [item["url"] for item in parse_items(text)] == [each["url"] for each in reply["results"]]

    @pytest.mark.parametrize(
        "fields",
        [
            {"topic": "news", "days": 3, "include_images": True},
            {"topic": "news", "days": 1},
            {"topic": "finance", "search_depth": "fast", "include_answer": "advanced"},
            {"country": "japan"},
        ],
    )
    async def test_tavilys_own_fields_reach_it_unchanged(self, world, fields):
        sim = await world.add("tavily")
        await call(world, "/api/mcp", "search", query="kilns", api_key="the caller's", **fields)
        usual = {"query": "kilns", "max_results": 5, "include_usage": True, "include_published_date": True}
        assert sim.calls[0].json == usual | fields

    async def test_explicit_defaults_are_sent_beside_auto_parameters(self, world):
        sim, fields = await world.add("tavily"), {"auto_parameters": True, "search_depth": "basic", "topic": "general"}
        await call(world, "/api/mcp", "search", query="kilns", **fields)
        await call(world, "/api/mcp", "search", query="kilns", **fields | {"search_depth": "fast"})
        assert sim.calls[0].json.items() >= fields.items() and sim.calls[1].json["search_depth"] == "fast"

    @pytest.mark.parametrize(("kind", "score"), [("tavily", 0.95), ("brave", 1)])
    async def test_images_and_scores_are_tavilys_and_old_clients_read_the_text_as_before(self, world, kind, score):
        await world.add(kind)
        plain, _ = await call(world, "/api/mcp", "search", query="kilns", include_answer=True)
        text, reply = await call(world, "/api/mcp", "search", query="kilns", include_answer=True, include_images=True)
        assert len(reply["images"]) == 5 and all(f"- {url}\n" in text for url in reply["images"])
        assert (parse_items(text), extract_answer(text)) == (parse_items(plain), extract_answer(plain))
        assert reply["results"][0]["score"] == score

    async def test_a_countrys_name_and_raw_content_work_on_other_providers(self, world):
        brave, _ = await world.add("brave"), await world.add("exa")
        _, reply = await call(world, "/api/mcp", "search", query="kilns", country="japan", include_raw_content=True)
        assert brave.calls[0].params["country"] == "JP" and reply["results"][0]["content"]

    async def test_days_reach_other_providers_as_dates(self, world):
        world.set_time(datetime(2026, 3, 20, tzinfo=UTC))
        sim = await world.add("exa")
        await call(world, "/api/mcp", "search", query="kilns", topic="news", days="3")
        await call(world, "/api/mcp", "search", query="kilns", topic="general", days=3)
        assert [each.json.get("startPublishedDate") for each in sim.calls] == ["2026-03-17T00:00:00.000Z", None]
        assert (await call(world, "/api/mcp", "search", query="x", days="soon", fails=True))[0].startswith("days:")

    async def test_reading_takes_its_names_and_extra_fields(self, world):
        sim = await world.add("tavily")
        await call(world, "/api/mcp", "map", url=A, depth=3, select_paths=["/docs"])
        await call(world, "/api/mcp", "extract", urls=[A], extract_depth="advanced", url="https://other.example/")
        assert sim.calls[0].json.items() >= {"max_depth": 3, "select_paths": ["/docs"]}.items()
        assert "url" not in sim.calls[1].json and float(world.rows()[1].cost) == 0.016
