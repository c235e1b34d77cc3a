import asyncio
import json

import pytest

from balancer.core.errors import SearchError
from balancer.models import CacheSettings
from bowen.demo.simulators.messages import json_reply
from providers.adapters.tavily import Tavily
from providers.values import Found, Hit

pytestmark = pytest.mark.fake_clock


class Vendor:
    """Tavily's wire, with results of its own that stop at twenty, and a first one that every vendor has."""

    def __init__(self, name):
        self.urls = ["https://common.example/", *(f"https://{name}.example/{n}" for n in range(19))]
        self.asked, self.status = [], 200

    async def respond(self, request):
        self.asked.append(count := json.loads(request.body)["max_results"])
        await asyncio.sleep(0.1)
        return json_reply({"results": [{"title": "T", "url": url} for url in self.urls[:count]]}, self.status)


async def vendors(world, *names):
    for name in names:
        await world.add("tavily", name=name)
        world.simulators[name] = Vendor(name)
    return [world.simulators[name] for name in names]


async def pages(world, *numbers, **fields):
    return [await world.search("kilns", **{"max_results": 10, "page": n} | fields) for n in numbers]


def urls(replies):
    return [each.url for reply in replies for each in reply.results]


async def test_five_pages_of_ten_give_fifty_urls_from_providers_that_stop_at_twenty(world):
    three = await vendors(world, "a", "b", "c")
    replies = await pages(world, 1, 2, 3, 4, 5)
    assert len(set(urls(replies))) == 50
    assert [(each.provider, each.next_page, each.cost_usd) for each in replies] == [
        ("a", 2, 0.008),
        ("a", 3, 0),
        ("b", 4, 0.008),
        ("b", 5, 0.008),
        ("c", 6, 0),
    ]
    scores = [each.score for reply in replies for each in reply.results]
    assert scores == sorted(set(scores), reverse=True)

    last, past = await pages(world, 6, 7)
    assert (len(last.results), last.next_page, past.results, past.next_page) == (8, None, [], None)
    again = await pages(world, 5, 4, 3, 2, 1)
    assert urls(again[::-1]) == urls(replies) and all(each.cached for each in again)
    assert [each.asked for each in three] == [[20]] * 3


async def test_a_plain_search_asks_only_for_what_it_needs_and_is_the_first_page(world):
    [only] = await vendors(world, "a")
    first = await world.search("kilns", max_results=10)
    [second] = await pages(world, 2)
    assert (first.next_page, second.next_page, only.asked) == (2, None, [10, 20])
    assert urls([first, second]) == only.urls


async def test_a_provider_with_pages_is_asked_for_its_next_one(world, monkeypatch):
    asked = []

    def parse(self, reply, query):
        asked.append(query.page)
        return Found([Hit("T", f"https://a.example/{query.page}/{n}") for n in range(query.max_results)])

    monkeypatch.setattr(Tavily, "max_page", 3)
    monkeypatch.setattr(Tavily, "parse", parse)
    await world.add("tavily")
    replies = await pages(world, 1, 3, 2)
    assert (asked, len(set(urls(replies))), [each.next_page for each in replies]) == ([1, 2, 3], 30, [2, None, 3])


async def test_pages_asked_for_at_once_share_their_calls(world):
    three = await vendors(world, "a", "b", "c")
    replies = await asyncio.gather(*(world.search("kilns", max_results=10, page=n) for n in range(1, 6)))
    assert len(set(urls(replies))) == 50 and [len(each.asked) for each in three] == [1, 1, 1]


async def test_a_provider_that_fails_between_pages_causes_no_repeat(world):
    a, _ = await vendors(world, "a", "b")
    replies = [await world.search("kilns", max_results=10)]
    a.status = 400
    replies += await pages(world, 2)
    a.status = 200
    replies += await pages(world, 3, 4)
    assert replies[1].providers == ["b"] and len(urls(replies)) == len(set(urls(replies))) == 39


async def test_a_page_that_no_provider_can_fill_fails_with_the_cause(world):
    [only] = await vendors(world, "a")
    await world.search("kilns", max_results=10)
    only.status = 400
    with pytest.raises(SearchError, match="a: refused"):
        await pages(world, 2)


async def test_pages_follow_each_other_with_the_cache_off_and_in_a_merge(world):
    await vendors(world, "a", "b")
    await world.change(CacheSettings.objects.get_or_create()[0], enabled=False)
    for mode in ("first", "merge"):
        assert len(set(urls(await pages(world, 1, 2, 3, mode=mode)))) == 30


async def test_named_providers_without_fallback_are_the_only_ones_paged(world):
    _, b = await vendors(world, "a", "b")
    [reply] = await pages(world, 3, providers=["a"], fallback=False)
    assert (reply.results, reply.next_page, b.asked) == ([], None, [])
