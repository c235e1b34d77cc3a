"""What is missing from a page is said wherever its text goes."""

import pytest

from tests.balancer.context.test_context import links
from tests.balancer.reading.test_sites import post


@pytest.fixture
def cut_short(site):
    url = site.add("/a", rb"{\rtf1 Kilns are fired slowly.\par", etag='"v1"')
    return url, f"{url} ends before its document does, so text may be missing."


async def test_a_cached_copy_keeps_its_note(world, site, cut_short):
    url, note = cut_short
    replies = [await post(world, "/api/v1/extract", urls=[url])]
    site.add("/a", status=304)
    replies += [await post(world, "/api/v1/extract", urls=[url], offset=offset) for offset in (0, 5)]
    assert ([reply["notes"] for reply in replies], len(site.requests)) == ([[note]] * 3, 2)


@pytest.mark.parametrize(("path", "fields"), [("/api/v1/search", {"read_top": 1}), ("/api/v1/context", {})])
async def test_a_search_that_reads_the_page_has_its_note(world, cut_short, path, fields):
    url, note = cut_short
    (await world.add("searxng")).behaviour.canned = [links(url)]
    assert (await post(world, path, query="kilns", **fields))["notes"].count(note) == 1


async def test_a_crawl_has_the_note(world, cut_short):
    url, note = cut_short
    assert (await post(world, "/api/v1/crawl", url=url, sitemap="skip"))["notes"] == [note]
