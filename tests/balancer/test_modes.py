import json

import pytest

from balancer.core.errors import SearchError
from bowen.demo.simulators import SimReply
from tests.support.replies import outcomes

pytestmark = pytest.mark.fake_clock


def tavily_reply(*hits):
    results = [{"title": "T", "content": "text"} | ({"url": hit} if isinstance(hit, str) else hit) for hit in hits]
    return [SimReply(200, json.dumps({"results": results}).encode(), {})]


async def test_merge_calls_every_keyed_provider_at_once_and_no_keyless_one(world):
    await world.add("tavily", latency=0.2)
    await world.add("brave", latency=0.3)
    duckduckgo = await world.add("duckduckgo")

    reply = await world.search(mode="merge", max_results=10)

    assert (reply.providers, reply.latency_ms, reply.partial, duckduckgo.call_count) == (
        ["tavily", "brave"],
        300,
        False,
        0,
    )
    assert reply.results[0].providers == ["tavily", "brave"]


async def test_a_stalled_provider_leaves_a_partial_merge_that_names_it_and_is_not_kept(world):
    await world.add("exa")
    (await world.add("firecrawl")).behaviour.fault = "stall"

    reply = await world.search("tides", mode="merge", timeout=3)

    assert (reply.providers, reply.partial, reply.latency_ms, len(reply.results)) == (["exa"], True, 3000, 5)
    assert "firecrawl: timeout" in reply.notes[0]
    assert not (await world.search("tides", mode="merge", timeout=3)).cached


async def test_a_merge_stops_waiting_for_a_provider_whose_breaker_has_opened(world):
    await world.add("exa")
    (await world.add("firecrawl", timeout=1)).behaviour.fault = "stall"
    await world.many(3, mode="merge")
    world.skip(31)

    assert {reply.latency_ms for reply in await world.many(3, mode="merge")} == {0}


async def test_a_merge_that_gets_nothing_falls_back(world, settings):
    settings.BOWEN_KEYLESS = "on"
    (await world.add("tavily")).behaviour.fault = "invalid"
    await world.add("duckduckgo")

    assert (await world.search(mode="merge")).providers == ["duckduckgo"]


async def test_free_uses_only_keyless_engines(world):
    tavily = await world.add("tavily")
    (await world.add("duckduckgo")).behaviour.fault = "outage"
    await world.add("bing_web")

    assert (await world.search(mode="free")).provider == "bing_web"
    assert tavily.call_count == 0


async def test_keyless_off_sends_no_query_to_an_engine(world, settings):
    settings.BOWEN_KEYLESS = "off"
    await world.add("duckduckgo")

    for fields in ({}, {"mode": "free"}, {"providers": ["duckduckgo"]}):
        with pytest.raises(SearchError) as caught:
            await world.search(**fields)
        assert (caught.value.status, caught.value.code) == (503, "no_providers")


async def test_named_providers_go_first_and_fallback_false_allows_no_others(world):
    await world.add("tavily")
    brave = await world.add("brave")
    assert (await world.search(providers=["brave"])).provider == "brave"

    brave.behaviour.fault = "refused"
    reply = await world.search(providers=["brave"])
    assert (outcomes(reply), reply.notes) == ([("brave", "refused"), ("tavily", "ok")], ["Fell back to tavily."])
    assert (await world.many(1, providers=["brave"], fallback=False))[0].status == 502


async def test_dates_win_over_a_time_range_and_the_reply_says_so(world):
    tavily = await world.add("tavily")

    reply = await world.search(time_range="month", start_date="2026-03-02", end_date="2026-03-09")

    sent = tavily.calls[0].json
    assert (sent["start_date"], sent["end_date"]) == ("2026-03-02", "2026-03-09")
    assert not sent.keys() & {"time_range", "days"}
    assert "time_range was ignored" in reply.notes[0]


async def test_a_long_query_is_shortened_with_a_note_and_harms_no_key(world):
    tavily = await world.add("tavily")

    reply = await world.search("kiln " * 90)

    assert len(tavily.calls[0].query) <= 400
    assert reply.results and "shortened" in reply.notes[0]
    assert (await world.breaker("tavily", 0)).standing == "ok"


async def test_domain_filters_hold_even_when_the_provider_ignores_them(world):
    tavily = await world.add("tavily")
    urls = (
        "https://clay.example/a",
        "https://notclay.example/",
        "https://a.clay.example/",
        "https://shop.clay.example/",
    )
    tavily.behaviour.canned = tavily_reply(*urls, "https://clay.example@other.example/")

    reply = await world.search(include_domains=["clay.example"], exclude_domains=["shop.clay.example"])

    assert [result.url for result in reply.results] == ["https://clay.example/a", "https://a.clay.example/"]


async def test_only_sound_links_and_printable_text_leave(world):
    tavily = await world.add("tavily")
    key = next(iter(tavily.keys))
    odd = {
        "url": "https://clay.example/a b",
        "title": "Salt\n\x1b[31m\x00 glaze \ud83d",
        "content": f"one\x00\ntwo {key}",
    }
    tavily.behaviour.canned = tavily_reply(
        "javascript:alert(1)", "ftp://clay.example/", odd, "http://www.clay.example/a%20b/"
    )

    (result,) = (await world.search()).results

    assert (result.url, result.title, result.snippet) == (
        "https://clay.example/a%20b",
        "Salt [31m glaze",
        "one\ntwo [key]",
    )


async def test_a_providers_cap_on_results_is_sent_and_said(world):
    tavily = await world.add("tavily", max_results=3)

    reply = await world.search(max_results=10)

    assert (tavily.calls[0].json["max_results"], reply.notes) == (3, ["tavily is set to give at most 3 results."])


async def test_a_probe_beside_a_merge_is_in_the_audit_with_its_cost(world):
    await world.add("exa", price=0)
    tavily = await world.add("tavily", price=0.01)
    tavily.behaviour.fault = "outage"
    await world.many(2, mode="merge")
    world.skip(31)

    await world.search(mode="merge")

    row = world.rows()[-1]
    assert (",tavily," in row.called, row.cost) == (True, 0.01)


async def test_a_scene_outside_mode_smart_is_noted(world):
    await world.add("tavily")
    assert (await world.search(mode="first", scene="tech")).notes[0].startswith("scene was ignored")


@pytest.mark.parametrize("field", ["include_domains", "exclude_domains"])
async def test_a_path_in_a_domain_filter_is_dropped_with_a_note(world, field):
    tavily = await world.add("tavily")

    plain = await world.search(**{field: ["https://clay.example/", "kiln.example/*"]})
    widened = await world.search(**{field: ["clay.example/glazes", "clay.example/cones", "kiln.example"]})

    assert [call.json[field] for call in tavily.calls] == [["clay.example", "kiln.example"]] * 2
    assert (plain.notes, widened.notes) == ([], ["Domain filters take no path, so they cover all of clay.example."])
    (row,) = (each for each in world.rows() if str(each.id) == widened.id)
    assert row.options[field] == ["clay.example", "clay.example", "kiln.example"]
