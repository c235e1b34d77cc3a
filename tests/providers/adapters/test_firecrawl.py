from datetime import UTC, datetime

import pytest

from providers.errors import Outcome, ProviderError
from providers.exchange import Reply
from providers.reading import Reading
from providers.registry import ADAPTERS
from providers.values import Balance, Endpoint
from tests.providers.adapters.harness import DATES, answering, balance, failure, parsed, query, sent

ROWS = [{"url": "https://clay.example/a"}, {"url": "https://clay.example/b"}]


async def test_dialect():
    assert (await sent("firecrawl", **DATES))[0].json["tbs"] == "cdr:1,cd_min:03/02/2026,cd_max:03/09/2026"


async def test_dates_are_noted_for_news():
    call, found = await sent("firecrawl", topic="news", time_range="day")
    assert "tbs" not in call.json
    assert "time_range" in found.notes[0]


@pytest.mark.parametrize("data", [ROWS, {"web": ROWS}])
async def test_both_known_shapes_are_read(data):
    assert len((await parsed("firecrawl", {"data": data})).hits) == 2


@pytest.mark.parametrize("body", [{"data": "ok"}, {"data": {"pages": ROWS}}, {"success": False, "data": {}}])
async def test_another_shape_is_not_read_as_empty(body):
    assert (await failure("firecrawl", body)).outcome is Outcome.OUTAGE


async def test_the_balance_has_its_reset():
    body = {"data": {"remainingCredits": 7, "billingPeriodEnd": "2026-04-01T00:00:00Z"}}
    assert await balance("firecrawl", body) == Balance(7, None, datetime(2026, 4, 1, tzinfo=UTC))


async def test_an_ending_alone_goes_as_an_operator():
    call, found = await sent("firecrawl", include_domains=("gov",), exclude_domains=("ads.gov",))
    assert call.query == "kiln glaze site:gov -site:ads.gov"
    assert call.json.keys().isdisjoint({"includeDomains", "excludeDomains"})
    assert found.hits and not found.notes


async def test_a_server_that_refuses_safe_search_is_asked_without_it_and_noted():
    async def send(call):
        refusal = Reply(400, b'{"success": false, "error": "Invalid request body"}')
        return refusal if "safe" in call.json else await answering({"data": ROWS})(call)

    found = await ADAPTERS["firecrawl"].search(query(safe_search="moderate"), Endpoint("http://up.sim"), send)
    assert (len(found.hits), found.notes) == (2, ["Firecrawl could not apply safe_search: this server refuses it."])


async def test_a_crawls_depth_counts_links_and_reaches_sibling_paths():
    calls = []

    async def send(call):
        calls.append(call)
        return Reply(500)

    reading = Reading("crawl", ("https://clay.example/docs/a",), seconds=9, max_depth=2)
    with pytest.raises(ProviderError):
        await ADAPTERS["firecrawl"].read(reading, Endpoint("http://up.sim"), send)
    assert calls[0].json.items() >= {"maxDiscoveryDepth": 2, "sitemap": "skip", "crawlEntireDomain": True}.items()
