import json

import pytest
from prometheus_client import REGISTRY

pytestmark = pytest.mark.fake_clock


async def test_the_pages_belong_to_the_searchs_row_and_cache_entry(world):
    sim = await world.add("tavily")
    reply = await world.search("kilns", read_top=2)
    assert [bool(result.content) for result in reply.results] == [True, True, False, False, False]
    [row] = world.rows()
    assert (row.operation, float(row.cost)) == ("search", 0.016)
    again = await world.search("kilns", read_top=2)
    assert (again.cached, again.results, len(sim.calls)) == (True, reply.results, 2)
    assert not any(result.content for result in (await world.search("kilns")).results)


async def test_a_page_that_fails_is_a_note(world):
    sim = await world.add("tavily")
    sim.web[(await world.search("kilns")).results[0].url] = None
    reply = await world.search("kilns", read_top=2)
    assert [bool(result.content) for result in reply.results[:2]] == [False, True]
    assert (
        reply.partial and reply.notes[0].startswith("Result 1 was not read (") and "tavily: Not found" in reply.notes[0]
    )
    sim.web.clear()
    assert all(result.content for result in (await world.search("kilns", read_top=2)).results[:2])
    assert [call.path for call in sim.calls] == ["/search", "/extract", "/extract"]


async def test_a_stalled_reader_costs_only_the_pages(world):
    await world.add("brave")
    (await world.add("tavily")).behaviour.fault = "stall"
    reply = await world.search("kilns", read_top=1, timeout=3)
    assert (len(reply.results), reply.partial, reply.latency_ms) == (5, True, 3000)
    assert not (await world.search("kilns", read_top=1, timeout=3)).cached


async def test_mode_free_pays_nobody_for_pages(world):
    await world.add("duckduckgo")
    keyed = await world.add("tavily")
    await world.search(mode="free", read_top=3)
    assert keyed.calls == []


@pytest.mark.parametrize(
    ("query", "filler", "fact"),
    [
        ("Harwick kiln first fired", "The kiln shed is swept on day {}. ", "The Harwick kiln was first fired in 1847."),
        ("哈威克窑是哪一年点火的", "窑厂在第{}天打扫了院子和仓库。", "哈威克窑于一八四七年首次点火。"),
    ],
)
async def test_a_late_fact_in_a_long_page_is_in_a_short_reply(world, query, filler, fact):
    sim = await world.add("tavily")
    results = (await world.search(query)).results
    page = "".join(map(filler.format, range(14_000)))
    for result in results:
        sim.web[result.url] = page
    sim.web[results[2].url] = f"{page}{fact} {page[:3000]}"
    reply = await world.search(query, read_top=3, max_chars=2200)
    assert fact in reply.results[2].content
    assert reply.truncated and len(json.dumps(reply.body(), ensure_ascii=False)) <= 2200
    assert [each.url for each in reply.results] == [each.url for each in results]


async def test_a_search_that_reads_pages_counts_once_in_the_caches_metrics(world):
    def counts():
        return [REGISTRY.get_sample_value(f"bowen_cache_{name}_total") for name in ("hits", "misses")]

    await world.add("tavily")
    hits, misses = counts()
    for pages in (1, 2, 2):
        await world.search("kilns", read_top=pages)
    assert counts() == [hits + 1, misses + 2]
