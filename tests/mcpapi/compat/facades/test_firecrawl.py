"""Firecrawl's search, scrape and map."""

import pytest

from tests.support.recordings import as_client, exported, replay_from

pytestmark = pytest.mark.fake_clock

PAGE, GONE = "https://clay.example/kilns", "https://clay.example/gone"


@pytest.fixture
async def vendor(world):
    simulator = await world.add("tavily")
    simulator.web[GONE] = None
    return simulator


def call(world, operation, **fields):
    return world.http.post(f"/v2/{operation}", json=fields)


async def test_a_search_reads_every_result_in_one_audited_call(world):
    await world.add("brave")
    await world.add("firecrawl")
    hits = (await call(world, "search", query="tides", limit=8, scrapeOptions={})).json()["data"]["web"]
    assert ["Nobody wrote this page" in hit["markdown"] for hit in hits] == [True] * 8
    assert [(row.door, row.operation) for row in world.rows()] == [("firecrawl", "search")]


async def test_each_source_has_its_own_list(world):
    await world.add("serper")
    sources = ["web", {"type": "news"}, "images", "alexandria"]
    data = (await call(world, "search", query="tides", sources=sources)).json()["data"]
    assert list(data) == ["web", "news", "images"]
    assert data["web"][0]["description"] and data["news"][0]["snippet"] and data["images"][0]["imageUrl"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"tbs": "qdr:w"}, {"time_range": "week"}),
        ({"tbs": "cdr:1,cd_min:1/2/2026,cd_max:1/20/2026"}, {"start_date": "2026-01-02", "end_date": "2026-01-20"}),
        ({"categories": [{"type": "github"}]}, {"include_domains": ["github.com"]}),
        ({"timeout": 10_000}, {"timeout": 9.5}),
        ({"timeout": 300_000}, {}),
        ({"scrapeOptions": {"maxAge": 0}}, {"cache": False}),
    ],
)
async def test_a_searchs_options_become_bowens(world, vendor, given, expected):
    await call(world, "search", query="tides", **given)
    options = world.rows()[0].options
    assert {name: options[name] for name in options.keys() - {"max_results", "read_top"}} == expected


async def test_links_are_those_of_the_text_without_images(world, vendor):
    vendor.web[PAGE] = "[a](https://a.example/x_(y)) ![b](https://b.example/b.png) [again](https://a.example/x_(y))"
    data = (await call(world, "scrape", url=PAGE, formats=["links"])).json()["data"]
    assert (data["links"], "markdown" in data) == (["https://a.example/x_(y)"], False)


async def test_what_bowen_cannot_do_is_refused_by_name(world, vendor):
    for operation, fields, name in [
        ("scrape", {"formats": ["markdown", {"type": "screenshot"}]}, "screenshot"),
        ("scrape", {"formats": ["html"]}, "html"),
        ("scrape", {"actions": [{"type": "click"}]}, "actions"),
        ("scrape", {"storeInCache": False}, "storeInCache"),
        ("search", {"scrapeOptions": {"headers": {"Cookie": "a=b"}}}, "headers"),
        ("search", {"sources": ["alexandria"]}, "alexandria"),
        ("search", {"tbs": "last week"}, "tbs"),
        ("crawl", {"webhook": "https://hooks.example/"}, "webhook"),
    ]:
        reply = await call(world, operation, url=PAGE, query="tides", **fields)
        assert (reply.status_code, reply.json()["success"], name in reply.json()["error"]) == (400, False, True), name
    assert vendor.call_count == 0


async def test_html_beside_markdown_is_a_warning(world, vendor):
    data = (await call(world, "scrape", url=PAGE, formats=["markdown", "rawHtml"])).json()["data"]
    assert data["markdown"] and data["warning"] == "Bowen cannot give rawHtml."


async def test_a_page_that_cannot_be_read_is_an_error_that_the_sdks_do_not_retry(world, vendor):
    reply = await call(world, "scrape", url=GONE)
    assert (reply.status_code, reply.json()["code"]) == (422, "nothing_read")


async def test_a_map_takes_a_limit_above_bowens(world, vendor):
    links = (await call(world, "map", url=PAGE, limit=5000)).json()["links"]
    assert [link["url"] for link in links] == world.rows()[0].urls != []


async def test_a_search_with_its_pages_replays_from_a_file(world, vendor, settings):
    await as_client(world)
    fields = {"query": "tides", "limit": 8, "scrapeOptions": {}}
    recorded, calls = (await call(world, "search", recording="run", **fields)).json(), vendor.call_count
    await replay_from(world, settings, exported())
    assert ((await call(world, "search", **fields)).json()["data"], vendor.call_count) == (recorded["data"], calls)
