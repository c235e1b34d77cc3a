import pytest

from providers.models import Provider
from tests.balancer.context.test_context import links
from tests.providers.direct.site import article

CLAY = "https://clay.example/a"


async def post(world, path, status=200, **fields):
    response = await world.http.post(path, json=fields)
    assert response.status_code == status, response.text
    return response.json()


@pytest.fixture
async def pottery(world, site):
    await world.change(Provider.objects.get(name="direct"), options={"pace": 0})
    site.add("/", article("Home", links=["/docs/linked", "/blog"]))
    site.add("/sitemap.xml", "<urlset><loc>/docs/listed</loc><loc>/docs/old</loc></urlset>")
    return site


@pytest.mark.parametrize(
    ("path", "tool", "field"),
    [
        ("/api/v1/map", None, "include_paths"),
        ("/compat/tavily/map", None, "select_paths"),
        ("/mcp", "map", "include_paths"),
        ("/api/mcp", "map", "select_paths"),
    ],
)
async def test_every_interface_takes_the_patterns_and_the_sitemap_choice(world, pottery, path, tool, field):
    fields = {"url": f"{pottery.url}/", "sitemap": "only", field: ["^/docs/"], "exclude_paths": ["old$"]}
    if tool:
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": fields}}
        accept = {"accept": "application/json, text/event-stream"}
        reply = (await world.http.post(path, json=call, headers=accept)).json()["result"]["structuredContent"]
    else:
        reply = await post(world, path, **fields)
    assert (reply.get("urls") or reply["results"], reply.get("notes") or []) == ([f"{pottery.url}/docs/listed"], [])


async def test_tavilys_path_patterns_do_not_put_a_vendor_first(world, pottery):
    await world.add("tavily")
    await post(world, "/compat/tavily/map", url=CLAY, select_paths=["/a"], exclude_paths=["/b"])
    assert world.rows()[0].called == ",direct,tavily,"


async def test_a_bad_pattern_is_a_400_that_names_it(world):
    reply = await post(world, "/api/v1/crawl", 400, url=CLAY, exclude_paths=["/a", "*.pdf"])
    assert "entry 2 is not an RE2 pattern" in str(reply)


@pytest.mark.fake_clock
@pytest.mark.parametrize(("kind", "field"), [("tavily", "select_paths"), ("firecrawl", "includePaths")])
async def test_a_vendors_crawl_gets_the_patterns(world, kind, field):
    sim = await world.add(kind)
    await post(world, "/api/v1/crawl", url=CLAY, include_paths="/a{1,2}", providers=[kind])
    assert sim.calls[0].json[field] == ["/a{1,2}"]


async def test_the_list_of_a_vendor_that_takes_no_patterns_is_filtered(world):
    await world.add("firecrawl")
    reply = await post(world, "/api/v1/map", url=CLAY, include_paths=["page-3"], providers=["firecrawl"])
    assert reply["urls"] == [f"{CLAY}/page-3"]


@pytest.mark.parametrize(("rule", "asked"), [("no-cache", [None, '"v1"']), ("max-age=0", [None, '"v1"']), ("", [None])])
async def test_a_page_sent_with_no_cache_is_not_reused_without_asking(world, site, rule, asked):
    url = site.add("/a", article("Kilns"), etag='"v1"', cache_control=rule)
    (await world.add("searxng")).behaviour.canned = [links(url), links(url)]
    for query in ("kilns", "kiln"):
        reply = await post(world, "/api/v1/search", query=query, read_top=1)
        assert "Kilns is the subject" in reply["results"][0]["content"]
        site.add("/a", status=304)
    assert [headers["if-none-match"] for _, headers, _ in site.requests] == asked
