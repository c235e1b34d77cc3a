"""Pages through the Tavily facade and Open WebUI's loader."""

import pytest

pytestmark = pytest.mark.fake_clock

ONE, TWO, GONE = (f"https://clay.example/{name}" for name in ("one", "two", "gone"))


def tavily_call(world, operation, **fields):
    return world.http.post(f"/compat/tavily/{operation}", json=fields)


@pytest.fixture(params=["tavily", "firecrawl"])
async def reader(request, world):
    simulator = await world.add(request.param)
    simulator.web[GONE] = None
    return simulator


async def test_extract_takes_a_list_or_the_bare_string_that_open_webui_sends(world, reader):
    single = (await tavily_call(world, "extract", urls=ONE, extract_depth="basic")).json()
    assert ([page["url"] for page in single["results"]], single["failed_results"]) == ([ONE], [])
    assert "Nobody wrote this page" in single["results"][0]["raw_content"]

    several = (await tavily_call(world, "extract", urls=[TWO, GONE, "nonsense", ONE], include_usage=True)).json()
    assert [page["url"] for page in several["results"]] == [TWO, ONE]
    assert [each["url"] for each in several["failed_results"] if each["error"]] == [GONE, "nonsense"]
    assert several["usage"]["credits"] > 0
    assert {(row.door, row.operation, row.provider) for row in world.rows()} == {("tavily", "extract", reader.kind)}


async def test_crawl_gives_pages_and_map_gives_urls(world, reader):
    crawled, mapped = [(await tavily_call(world, each, url=ONE, limit=3)).json() for each in ("crawl", "map")]
    assert crawled["base_url"] == mapped["base_url"] == ONE
    assert [page["url"] for page in crawled["results"] if page["raw_content"]] == mapped["results"]
    assert len(mapped["results"]) == 3


async def test_raw_content_comes_with_any_providers_search(world, reader):
    await world.add("brave", priority=-1)
    body = (await tavily_call(world, "search", query="tides", max_results=2, include_raw_content="markdown")).json()
    assert world.rows()[0].provider == "brave"
    assert ["Nobody wrote this page" in row["raw_content"] for row in body["results"]] == [True, True]


async def test_a_tavily_upstream_needs_no_second_call_for_raw_content(world):
    tavily = await world.add("tavily")
    body = (await tavily_call(world, "search", query="tides", max_results=8, include_raw_content=True)).json()
    assert ([bool(row["raw_content"]) for row in body["results"]], tavily.call_count) == ([True] * 8, 1)


async def test_tavilys_crawl_filters_reach_it_and_are_owned_up_to_elsewhere(world):
    tavily = await world.add("tavily")
    await world.add("firecrawl")
    filters = {"select_paths": ["/docs/.*"], "exclude_paths": ["/(?!new)"], "allow_external": False}

    assert "notes" not in (await tavily_call(world, "crawl", url=ONE, **filters, categories=["Blog"])).json()
    assert tavily.calls[0].json.items() >= {**filters, "limit": 50}.items()

    elsewhere = (await tavily_call(world, "crawl", url=ONE, **filters, providers=["firecrawl"])).json()
    assert elsewhere["notes"] == ["firecrawl could not apply exclude_paths."]


async def test_the_reply_leaves_before_the_sdks_own_timeout(world):
    (await world.add("tavily")).behaviour.fault = "stall"
    reply = await tavily_call(world, "map", url=ONE, timeout=4, providers=["tavily"], fallback=False)
    assert reply.status_code == 504 and "3.8 s" in reply.json()["detail"]["error"]


async def test_bad_fields_are_named_before_any_call(world):
    tavily = await world.add("tavily")
    bad = [("extract", "urls", None), ("extract", "urls", [f"{ONE}/{number}" for number in range(21)])]
    bad += [
        ("crawl", "limit", 101),
        ("crawl", "select_paths", [{}]),
        ("map", "url", "file:///a"),
        ("map", "timeout", 0),
    ]
    for operation, field, value in bad:
        reply = await tavily_call(world, operation, **{"url": ONE, field: value})
        assert (reply.status_code, reply.json()["detail"]["error"].partition(":")[0]) == (400, field)
    assert tavily.call_count == 0


async def test_open_webuis_loader_leaves_out_what_cannot_be_read(world, reader):
    reply = await world.http.post("/compat/openwebui/load", json={"urls": [ONE, GONE, TWO]})
    assert [each["metadata"]["source"] for each in reply.json() if "Nobody wrote" in each["page_content"]] == [ONE, TWO]
    assert (world.rows()[0].door, world.rows()[0].outcome) == ("openwebui", "partial")


async def test_an_extracts_query_and_an_advanced_answer_reach_tavily(world):
    tavily = await world.add("tavily")
    await tavily_call(world, "extract", urls=ONE, query="kilns", chunks_per_source=2)
    await tavily_call(world, "search", query="kilns", include_answer="advanced")
    assert tavily.calls[0].json.items() >= {"query": "kilns", "chunks_per_source": 2}.items()
    assert tavily.calls[1].json["include_answer"] == "advanced"
