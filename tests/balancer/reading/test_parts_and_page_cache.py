import json

import pytest

from balancer.backoffice.erase import erase
from balancer.ranking.service import NO_MATCH
from tests.providers.direct.site import article

fake_clock = pytest.mark.fake_clock
URL = "https://clay.example/book"
BOOK = "\n\n".join(f"## Chapter {n}\n\n{f'Shelf {n} holds “pots” and 陶罐 that dry. ' * 70}".strip() for n in range(45))


async def extract(world, url, headers=None, **fields):
    response = await world.http.post("/api/v1/extract", json={"urls": [url], **fields}, headers=headers)
    assert response.status_code == 200, response.text
    return response.json()


async def tool(world, name, **arguments):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    result = (await world.http.post("/mcp", json=message)).json()["result"]
    return result["content"][0]["text"], result["structuredContent"]


@fake_clock
async def test_parts_join_to_the_whole_page_from_one_fetch(world):
    sim = await world.add("tavily")
    sim.web[URL] = BOOK
    parts, offset = [], 0
    while offset is not None:
        text, structured = await tool(world, "extract", urls=[URL], offset=offset)
        [page] = structured["results"]
        assert max(len(text), len(json.dumps(structured, ensure_ascii=False))) <= 20_000
        parts.append(page["content"])
        offset = page["next_offset"]
        assert page["total_chars"] == len(BOOK) and (f"offset {offset} (of" in text) == (offset is not None)
    assert "".join(parts) == BOOK and len(parts) == 7 and len(sim.calls) == 1


@fake_clock
async def test_an_offset_needs_no_budget_and_one_past_the_end_says_so(world):
    (await world.add("tavily")).web[URL] = BOOK
    assert (await extract(world, URL, offset=100))["results"][0]["content"] == BOOK[100:]
    past = await extract(world, URL, offset=len(BOOK) + 1)
    assert (past["results"][0]["content"], past["notes"]) == ("", [f"offset is past the end of {URL}."])
    assert (await extract(world, URL, max_chars=10))["notes"] == ["max_chars leaves no room for text."]


@fake_clock
async def test_a_query_gets_its_passage_under_its_own_heading_or_a_note(world):
    (await world.add("tavily")).web[URL] = BOOK.replace("\n\n## Chapter 41", " Raku cracks the glaze.\n\n## Chapter 41")
    content = (await extract(world, URL, query="raku", max_chars=900))["results"][0]["content"]
    assert "## Chapter 40" in content.partition("Raku cracks the glaze.")[0] and "Raku" in content
    missed = await extract(world, URL, query="volcano", max_chars=900)
    assert missed["notes"] == [NO_MATCH] and missed["results"][0]["content"].startswith("## Chapter 0")
    assert len(json.dumps(missed, ensure_ascii=False)) <= 900


@fake_clock
async def test_a_long_result_page_that_is_cut_twice_has_single_gap_marks(world):
    sim = await world.add("tavily")
    sim.web[(await world.search("raku")).results[0].url] = BOOK.replace("Chapter 30\n\n", "Chapter 30\n\nRaku is hot. ")
    content = (await world.search("raku", read_top=1, max_chars=2500)).results[0].content
    assert "Raku is hot." in content and "… …" not in " ".join(content.split())


@fake_clock
async def test_a_tools_text_is_fitted_on_its_own(world):
    await world.add("tavily")
    text, structured = await tool(world, "web_search", query="kilns", max_results=10, max_chars=3000)
    assert 2700 < len(text) <= 3000 and text.count("Simulated result") >= 8
    assert len(json.dumps(structured, ensure_ascii=False)) <= 3000


async def test_extract_asks_the_site_whether_its_copy_is_still_good(world, site):
    url = site.add("/a", article("Kilns"), etag='"one"')
    first = (await extract(world, url))["results"]
    site.add("/a", status=304)
    assert (await extract(world, url))["results"] == first
    site.add("/a", article("Glazes"))
    assert (await extract(world, url, offset=3))["results"][0]["title"] == "Kilns"
    assert (await extract(world, url, cache=False))["results"][0]["title"] == "Glazes"
    assert [headers["if-none-match"] for _, headers, _ in site.requests] == [None, '"one"', None]


async def test_a_page_that_forbids_it_is_not_kept(world, site):
    url = site.add("/a", article("Kilns"), cache_control="no-store")
    for offset in (0, 3):
        await extract(world, url, offset=offset)
    assert (site.paths, len(world.gateway.cache.pages)) == (["/a", "/a"], 0)


@fake_clock
async def test_cached_pages_are_scoped_as_searches_are_and_erase_clears_them(world):
    sim = await world.add("tavily")
    await extract(world, URL)
    await extract(world, URL, {"x-api-key": await world.token(allowed_providers=["tavily"])}, offset=1)
    await extract(world, URL, offset=1)
    assert len(sim.calls) == 2
    erase()
    await world.sync()
    await extract(world, URL, offset=1)
    assert len(sim.calls) == 3
