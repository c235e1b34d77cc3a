"""Who reads a page, and which URLs a vendor never gets."""

import socket

import pytest

from providers.models import Provider
from tests.balancer.disclosure.outside import finds, post

pytestmark = [pytest.mark.fake_clock, pytest.mark.usefixtures("sites")]

OPEN = "http://open.test/ok/a"
ROUTES = pytest.mark.parametrize("route", ["extract", "crawl", "map"])
CREDENTIALS = [
    "?access_token=abc",
    "?a=1&token=abc",
    "?key=abc",
    "?apiKey=abc",
    "?X-Amz-Signature=abc",
    "?sv=1&sig=abc",
    "?PASSWORD=abc",
    "?access%5Ftoken=abc",
    "#id_token=abc",
    ";jsessionid=abc",
    "?next=https%3A%2F%2Fopen.test%2F%3Ftoken%3Dabc",
]


async def read(world, route, url, **fields):
    return await post(world, route, **{"urls": [url]} if route == "extract" else {"url": url}, **fields)


@ROUTES
async def test_no_vendor_hears_of_a_page_that_direct_can_read(world, route):
    tavily = await world.add("tavily")
    reply = await read(world, route, OPEN)
    assert (reply["providers"], tavily.call_count) == (["direct"], 0)


async def test_direct_reads_a_searchs_top_pages_first(world):
    finds(tavily := await world.add("tavily"), OPEN)
    await world.add("firecrawl")
    reply = await world.search(read_top=1)
    assert ([each.provider for each in reply.attempts], tavily.call_count) == (["tavily", "direct"], 1)


@ROUTES
async def test_the_setting_puts_vendors_first(world, route):
    await world.add("tavily")
    await world.route(reading_first="vendor")
    assert (await read(world, route, OPEN))["providers"] == ["tavily"]


@ROUTES
async def test_a_named_vendor_reads_first(world, route):
    await world.add("tavily")
    assert (await read(world, route, OPEN, providers=["tavily"]))["providers"] == ["tavily"]


@pytest.mark.parametrize(
    ("fields", "reader"),
    [
        ({"extract_depth": "advanced"}, "tavily"),
        ({"query": "kilns", "chunks_per_source": 2}, "tavily"),
        ({"query": "kilns", "extract_depth": "basic", "include_images": False}, "direct"),
    ],
)
async def test_a_field_that_only_a_vendor_has_puts_it_first(world, fields, reader):
    await world.add("tavily")
    await world.http.post("/compat/tavily/extract", json={"urls": [OPEN], **fields})
    assert world.rows()[0].called == f",{reader},"


@ROUTES
@pytest.mark.parametrize("folder", ["shy", "gone", "slow"])
async def test_a_vendor_gets_what_direct_could_not_read_within_the_deadline(world, route, folder):
    await world.add("tavily", latency=1)
    assert (await read(world, route, f"http://open.test/{folder}/a", timeout=6))["providers"] == ["tavily"]


async def test_a_vendor_gets_only_the_pages_that_are_left(world):
    tavily = await world.add("tavily")
    await post(world, "extract", urls=[OPEN, "http://open.test/shy/b"])
    assert [call.json["urls"] for call in tavily.calls] == [["http://open.test/shy/b"]]


@ROUTES
@pytest.mark.parametrize("fields", [{}, {"providers": ["tavily"]}])
@pytest.mark.parametrize(
    "url",
    [
        "http://office.test/shy/a",
        "http://wiki.sim/shy/a",
        "http://DOCS.wiki.sim./shy/a",
        "http://open.test/shy?token=a",
    ],
)
async def test_a_vendor_never_gets_a_private_url(world, route, fields, url):
    await world.add("http", name="wiki", private=True)
    tavily = await world.add("tavily")
    await read(world, route, url, **fields)
    assert tavily.call_count == 0


@pytest.mark.parametrize("ending", CREDENTIALS)
async def test_a_vendor_never_gets_a_url_that_holds_a_credential(world, ending):
    tavily = await world.add("tavily")
    await read(world, "extract", f"http://open.test/shy/a{ending}")
    assert tavily.call_count == 0


@pytest.mark.parametrize("url", ["http://open.test/shy/token?monkey=1&keyword=kiln&key=", "http://proxied.test/ok/a"])
async def test_a_vendor_gets_a_url_that_only_seems_private(world, url):
    await world.add("tavily")
    assert (await read(world, "extract", url))["providers"] == ["tavily"]


async def test_a_vendor_never_gets_a_private_providers_result_on_another_host(world):
    await world.add("http", name="wiki", private=True)
    tavily = await world.add("tavily")
    await world.token(private_providers=["wiki"])
    found = await world.search(client="app", providers=["wiki"])
    await world.http.post("/api/v1/extract", json={"urls": found.urls}, headers={"x-api-key": await world.token("b")})
    assert (world.rows()[-1].operation, tavily.call_count) == ("extract", 0)


async def test_a_private_provider_that_is_switched_off_keeps_its_host(world):
    await world.add("http", name="wiki", private=True, enabled=False)
    tavily = await world.add("tavily")
    await read(world, "extract", "http://wiki.sim/shy/a")
    assert tavily.call_count == 0


async def test_a_vendor_gets_no_url_whose_lookup_hangs(world, monkeypatch):
    def hang(*_):
        raise TimeoutError

    tavily = await world.add("tavily")
    monkeypatch.setattr(socket, "getaddrinfo", hang)
    await read(world, "extract", OPEN)
    assert tavily.call_count == 0


async def test_direct_reads_a_private_url_when_vendors_go_first(world):
    await world.add("tavily")
    await world.route(reading_first="vendor")
    reply = await post(world, "extract", urls=["http://office.test/ok/a", f"{OPEN}?key=abc"])
    assert (reply["providers"], reply["failed"]) == (["direct"], [])


async def test_a_failure_says_why_no_vendor_was_asked(world):
    await world.add("tavily")
    [failed] = (await read(world, "extract", "http://open.test/shy/a?token=abc"))["failed"]
    assert failed["error"] == "direct: HTTP 403; a URL that holds a credential is read only by the provider direct"


async def test_with_direct_off_a_private_url_fails_with_its_reason(world):
    await world.add("tavily")
    await world.change(Provider.objects.get(name="direct"), enabled=False)
    [failed] = (await read(world, "extract", "http://office.test/ok/a"))["failed"]
    assert failed["error"].startswith("a private address is read only by the provider direct")
