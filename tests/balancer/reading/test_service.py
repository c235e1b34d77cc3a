import pytest

from balancer.routing.breaker import BreakerState
from providers.models import Provider
from tests.balancer.disclosure.outside import take_loopback_for_public
from tests.providers.direct.site import FILLER, article
from tests.proxies.relays import SocksProxy

A, B = "https://clay.example/a", "https://clay.example/b"
fake_clock = pytest.mark.fake_clock


async def post(world, operation, status=200, headers=None, **fields):
    response = await world.http.post(f"/api/v1/{operation}", json=fields, headers=headers)
    assert response.status_code == status, response.text
    return response.json()


def urls(rows):
    return [row["url"] for row in rows]


@fake_clock
@pytest.mark.parametrize(("kind", "cost"), [("tavily", 0.008), ("firecrawl", 3 * 0.0032), ("exa", 0.002)])
async def test_each_provider_extracts_and_is_audited(world, kind, cost):
    sim = await world.add(kind)
    sim.web[B] = None
    reply = await post(world, "extract", urls=[A, B, "clay.example/c", "mailto:me"])
    assert urls(reply["results"]) == [A, "https://clay.example/c"]
    assert all(
        row["title"] == "Simulated page at clay.example" and "## Section" in row["content"] for row in reply["results"]
    )
    errors = {row["url"]: row["error"] for row in reply["failed"]}
    assert errors.keys() == {B, "mailto:me"}
    assert errors[B].startswith("direct: ") and f"; {kind}: " in errors[B]
    [row] = world.rows()
    assert (str(row.id), row.operation, row.provider, row.outcome) == (reply["id"], "extract", kind, "partial")
    assert float(row.cost) == pytest.approx(cost)


@fake_clock
@pytest.mark.parametrize("kind", ["tavily", "firecrawl"])
async def test_each_provider_crawls_and_maps(world, kind):
    sim = await world.add(kind)
    sim.behaviour.credits = 100
    crawled = await post(world, "crawl", url=A, limit=7, max_depth=2, instructions="kilns")
    assert len(crawled["results"]) == 7 and all(row["content"] for row in crawled["results"])
    assert (await post(world, "map", url=A, limit=3))["urls"] == [A, f"{A}/page-1", f"{A}/page-2"]
    spent = sum(float(row.cost) for row in world.rows())
    assert spent == pytest.approx((100 - sim.behaviour.credits) * Provider(kind=kind).adapter.price)


@fake_clock
@pytest.mark.parametrize("fault", ["invalid", "spent", "outage", "stall", "garbage"])
@pytest.mark.parametrize("first", ["tavily", "firecrawl"])
async def test_reading_fails_over_like_a_search(world, first, fault):
    (await world.add(first)).behaviour.fault = fault
    await world.add("tavily", name="spare")
    assert (await post(world, "extract", urls=[A]))["providers"] == ["spare"]
    assert (await post(world, "crawl", url=A))["providers"] == ["spare"]


@fake_clock
async def test_a_spent_key_gives_way_to_its_sibling(world):
    sim = await world.add("tavily", keys=2)
    spent = next(iter(sim.keys))
    sim.keys[spent].fault = "spent"
    for _ in range(6):
        assert (await post(world, "extract", urls=A))["providers"] == ["tavily"]
    assert sum(call.key == spent for call in sim.calls) <= 1


@fake_clock
async def test_missing_pages_are_no_fault_of_the_provider(world):
    sim = await world.add("tavily")
    sim.web[A] = None
    for _ in range(8):
        assert urls((await post(world, "extract", urls=[A]))["failed"]) == [A]
    assert (await world.breaker("tavily")).state == BreakerState.CLOSED


@fake_clock
async def test_with_no_provider_working_it_is_an_error(world):
    (await world.add("tavily")).behaviour.fault = "outage"
    error = await post(world, "extract", 502, urls=[A], providers=["tavily"], fallback=False)
    assert "tavily: outage" in error["error"]["message"]
    await world.change(Provider.objects.get(name="direct"), enabled=False)
    await world.change(Provider.objects.get(name="tavily"), enabled=False)
    await post(world, "map", 503, url=A)


@fake_clock
async def test_a_firecrawl_crawl_that_outlasts_its_time_is_stopped(world):
    sim = await world.add("firecrawl")
    sim.crawls_end = False
    reply = await post(world, "crawl", url=A, limit=4, timeout=30)
    assert (len(reply["results"]), reply["partial"], len(sim.cancelled)) == (4, True, 1)


@fake_clock
async def test_too_few_credits_for_a_crawl_do_not_park_the_key(world):
    (await world.add("firecrawl")).behaviour.credits = 4
    assert (await post(world, "crawl", url=A, limit=10))["attempts"][-1]["outcome"] == "refused"
    assert (await world.search()).provider == "firecrawl"


@fake_clock
async def test_a_clients_limits_hold_for_reading(world):
    sim = await world.add("tavily", monthly_limit=2)
    await post(world, "crawl", url=A, limit=100)
    limited = {"authorization": await world.token("barred", allowed_providers=["direct"], daily_limit=1)}
    await post(world, "extract", headers=limited, urls=[A])
    await post(world, "extract", 429, headers=limited, urls=[A])
    assert sim.calls == []


@pytest.mark.parametrize(
    ("operation", "fields", "field"),
    [
        ("extract", {}, "urls"),
        ("extract", {"urls": [f"{A}{number}" for number in range(21)]}, "urls"),
        ("extract", {"urls": ["file:///notes.txt"]}, "urls"),
        ("extract", {"urls": ["https://me:secret@clay.example/"]}, "urls"),
        ("extract", {"urls": [A], "format": "pdf"}, "format"),
        ("crawl", {"url": A, "limit": 101}, "limit"),
        ("crawl", {"url": "https://clay.example:99999/"}, "url"),
        ("map", {"url": A, "max_depth": True}, "max_depth"),
    ],
)
async def test_bad_input_names_the_field_before_any_call(world, operation, fields, field):
    sim = await world.add("tavily")
    assert (await post(world, operation, 400, **fields))["error"]["field"] == field
    assert sim.calls == []


@fake_clock
@pytest.mark.parametrize("given", [f"{A}?x=1,2, {B}", f'["{A}?x=1,2", "{B}"]', f"{A}?x=1,2\n{B}\n{B}"])
async def test_urls_may_come_as_one_text(world, given):
    await world.add("tavily")
    assert urls((await post(world, "extract", urls=given))["results"]) == [f"{A}?x=1,2", B]


async def test_a_private_address_goes_to_no_third_party(world, site, settings):
    sim = await world.add("tavily")
    page = site.add("/", article("Intranet"))
    reply = await post(world, "extract", urls=[page, A])
    assert (urls(reply["results"]), sim.calls[0].json["urls"]) == ([page, A], [A])
    settings.BOWEN_FETCH_ALLOW = []
    for operation, fields in {"extract": {"urls": [page]}, "crawl": {"url": page}, "map": {"url": page}}.items():
        assert "BOWEN_FETCH_ALLOW" in (await post(world, operation, **fields))["failed"][0]["error"]
    assert (len(sim.calls), site.connections) == (1, 1)


async def test_direct_uses_its_providers_proxy(world, site):
    async with SocksProxy() as proxy:
        await world.change(Provider.objects.get(name="direct"), proxy=proxy.url)
        assert (await post(world, "extract", urls=[site.add("/", article("Kilns"))]))["results"]
    assert len(proxy.seen) == site.connections == 1


async def test_an_app_shell_goes_to_the_next_reader(world, site, monkeypatch):
    take_loopback_for_public(monkeypatch)
    await world.add("tavily")
    shell = site.add("/app", "<noscript>You need to enable JavaScript to run this app.</noscript><div id=root></div>")
    reply = await post(world, "extract", urls=[shell, site.add("/", article("Kilns"))], providers=["direct"])
    assert (reply["providers"], reply["failed"]) == (["tavily", "direct"], [])


async def test_a_late_fact_in_a_long_page_is_in_a_short_reply(world, site):
    paragraphs = [f"Note {number}. {FILLER} The kiln is swept too." for number in range(1800)]
    paragraphs.insert(1700, "The Harwick kiln was first fired in 1847 by Edith Marlowe.")
    url = site.add("/", html := article("Workshop", *paragraphs))
    assert len(html) > 200_000
    response = await world.http.post(
        "/api/v1/extract", json={"urls": [url], "query": "when was the Harwick kiln first fired?", "max_chars": 2000}
    )
    assert "first fired in 1847 by Edith Marlowe" in response.text
    assert len(response.text) <= 2000 and response.json()["truncated"]


@fake_clock
async def test_a_url_with_a_password_or_of_no_end_fails_alone(world):
    sim = await world.add("tavily")
    reply = await post(world, "extract", urls=[A, "https://ada:hunter2@clay.example/b", B + "b" * 5000])
    assert (urls(reply["results"]), sim.calls[0].json["urls"]) == ([A], [A])
    assert [each["error"] for each in reply["failed"]] == [
        "this must not hold a user name or password",
        "this is over 4,096 characters",
    ]
    assert "hunter2" not in f"{reply}{vars(world.rows()[0])}"


async def test_plain_text_is_not_taken_for_markdown(world, site):
    text = "# a comment\nx = table[i](/j)"
    reply = await post(world, "extract", urls=[site.add("/", text, content_type="text/plain")], format="text")
    assert reply["results"][0]["content"] == text


@fake_clock
async def test_a_client_is_told_that_its_own_providers_cannot_read(world):
    await world.add("brave")
    token = await world.token(allowed_providers=["brave"])
    assert "allowed providers (brave)" in str(await post(world, "extract", 503, {"x-api-key": token}, urls=[A]))
