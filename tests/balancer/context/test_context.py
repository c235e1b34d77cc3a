"""`context` over REST and MCP, with simulated providers and a site on loopback."""

import json

import pytest

from balancer.models import RankingSettings
from bowen.demo.simulators.messages import json_reply
from mcpapi.tools.web_text import UNTRUSTED
from tests.balancer.disclosure.outside import take_loopback_for_public
from tests.providers.direct.site import article
from tests.support.ranking import FILLER

fake_clock = pytest.mark.fake_clock
URL = "/api/v1/context"
QUESTION = "when was the Harwick kiln first fired"
FACT = "The Harwick kiln was first fired in 1847."


def hits(*pages):
    """Tavily's reply with a result for each page's text."""
    rows = [
        {"title": f"T{n}", "url": f"https://clay.example/{n}", "content": "About pots.", "raw_content": text}
        for n, text in enumerate(pages)
    ]
    return json_reply({"results": rows})


def links(*urls):
    """SearXNG's reply, which has no page's text."""
    return json_reply({"results": [{"title": f"T{n}", "url": url, "content": "Pots."} for n, url in enumerate(urls)]})


async def ask(world, headers=None, **fields):
    response = await world.http.post(URL, json={"query": QUESTION, **fields}, headers=headers)
    assert response.status_code == 200, response.text
    return response.json()


@fake_clock
async def test_one_call_gives_the_cited_passage_from_text_that_the_search_brought(world):
    sim = await world.add("tavily")
    sim.behaviour.canned = [hits(FILLER, FILLER, f"{FILLER}\n\n## History\n\n{FACT}\n\n## Shop\n\n{FILLER}")]
    reply = await ask(world, max_chars=500)

    assert " ".join(reply) == "id query text sources weak ranker cached partial notes cost_usd latency_ms attempts"
    assert reply["text"].startswith("[1] T2 https://clay.example/2\n") and FACT in reply["text"]
    assert len(reply["text"]) <= 500
    source = reply["sources"][0]
    assert " ".join(source) == "n url title published providers passages"
    assert (source["n"], source["providers"], reply["ranker"], reply["cost_usd"]) == (1, ["tavily"], "lexical", 0.008)
    assert {"text": FACT, "heading": "History"}.items() <= max(source["passages"], key=lambda p: p["score"]).items()
    assert [(call.path, call.json["max_results"], call.json["include_raw_content"]) for call in sim.calls] == [
        ("/search", 10, True)
    ]
    [row] = world.rows()
    assert (row.operation, row.query, row.cost, row.urls[0]) == ("context", QUESTION, 0.008, source["url"])

    again = await ask(world, max_chars=500)
    assert (again["text"], again["cached"], again["cost_usd"], len(sim.calls)) == (reply["text"], True, 0, 1)
    assert not any(each.content for each in (await world.search(QUESTION, max_results=10)).results)


@fake_clock
async def test_more_queries_are_searched_side_by_side_in_one_row_and_one_may_fail(world):
    sim = await world.add("tavily", latency=1)
    reply = await ask(world, queries=["glaze, salt and soda", QUESTION, "raku"], read_top=0)
    assert sorted(call.query for call in sim.calls) == ["glaze, salt and soda", "raku", QUESTION]
    assert (reply["latency_ms"], reply["cost_usd"]) == (1000, 0.024)
    assert all(word in reply["text"] for word in ("Harwick", "soda", "raku"))
    assert not any("include_raw_content" in call.json for call in sim.calls)
    [row] = world.rows()
    assert (row.query, len(row.attempts)) == (f"{QUESTION} | glaze, salt and soda | raku", 3)

    sim.behaviour.fault = "refused"
    reply = await ask(world, queries="anagama", read_top=0)
    assert (reply["partial"], reply["cached"]) == (True, False) and "Harwick" in reply["text"]
    assert reply["notes"][0].startswith("Query 2 was not searched. Every provider failed.")
    assert (await world.http.post(URL, json={"query": "a", "queries": ["b"]})).status_code == 502


@fake_clock
async def test_more_queries_cannot_pass_a_budget(world):
    sim = await world.add("tavily")
    headers = {"x-api-key": await world.token(monthly_budget=0.02)}
    reply = await ask(world, headers, queries=["b", "c", "d", "e"])
    assert (len(sim.calls), reply["cost_usd"], reply["partial"]) == (2, 0.016, True)


@pytest.mark.parametrize(
    ("fields", "field"),
    [({"max_chars": 499}, "max_chars"), ({"read_top": 11}, "read_top"), ({"queries": list("abcde")}, "queries")],
)
async def test_a_bad_field_is_named(world, fields, field):
    response = await world.http.post(URL, json={"query": QUESTION, **fields})
    assert (response.status_code, response.json()["error"]["field"]) == (400, field)


@fake_clock
async def test_a_clients_defaults_hold_except_those_that_size_a_search(world):
    sim = await world.add("tavily")
    defaults = {"include_domains": ["clay.example"], "max_chars": 300, "read_top": 0}
    reply = await ask(world, {"x-api-key": await world.token(defaults=defaults)})
    assert sim.calls[0].json["include_domains"] == ["clay.example"] and sim.calls[0].json["include_raw_content"]
    assert len(reply["text"]) > 300


async def test_pages_come_from_the_own_reader_then_from_the_cache_and_an_unread_one_keeps_its_snippet(world, site):
    engine, paid = await world.add("searxng"), await world.add("tavily")
    urls = [site.add("/a", article("Kilns", FILLER[:900], FACT, FILLER[900:1800])), f"{site.url}/gone"]
    engine.behaviour.canned = [links(*urls), links(urls[0])]
    reply = await ask(world)
    assert FACT in reply["text"] and paid.calls == []
    assert reply["notes"] == ["1 of 2 pages were not read, so their snippets stood in (direct: HTTP 404)."]

    assert FACT in (await ask(world, query="Harwick kiln"))["text"]
    assert site.paths.count("/a") == 1


async def test_a_page_that_was_not_read_competes_with_its_snippet(world, site):
    (await world.add("searxng")).behaviour.canned = [links(f"{site.url}/gone")]
    assert (await ask(world, query="pots"))["sources"][0]["passages"][0]["text"] == "Pots."


@fake_clock
async def test_a_reply_is_weak_with_a_note_when_no_page_answers(world):
    (await world.add("tavily")).behaviour.canned = [hits(FILLER, FILLER)]
    reply = await ask(world, query="how do I scale a Kubernetes deployment")
    assert reply["weak"] is True and "No page seems to answer" in reply["notes"][0]


@fake_clock
async def test_a_passage_has_the_address_of_its_section(world):
    (await world.add("tavily")).behaviour.canned = [hits(f"## History {{#history}}\n\n{FACT}")]
    reply = await ask(world)
    assert (reply["weak"], reply["sources"][0]["passages"][0]["url"]) == (False, "https://clay.example/0#history")


async def test_a_paid_reader_gets_only_the_pages_that_it_may_do_better_on(world, site, monkeypatch):
    take_loopback_for_public(monkeypatch)
    engine, paid = await world.add("searxng"), await world.add("tavily")
    shell = site.add("/app", "<body><noscript>You need to enable JavaScript to run this app.</noscript><div></div>")
    walled = site.add("/wall", status=403)
    engine.behaviour.canned = [links(site.add("/a", article("Kilns")), shell, walled, f"{site.url}/gone")]
    paid.web[shell] = FACT
    reply = await ask(world)
    assert [call.json["urls"] for call in paid.calls] == [[shell, walled]]
    assert (reply["sources"][0]["url"], reply["cost_usd"]) == (shell, 0.008)


@fake_clock
async def test_the_tool_sends_the_text_once_after_its_notes_and_the_warning(world):
    (await world.add("tavily")).behaviour.canned = [hits(FACT)]
    arguments = {"query": QUESTION, "queries": json.dumps([QUESTION]), "colour": "red"}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    response = await world.http.post("/mcp", json=message | {"params": {"name": "web_context", "arguments": arguments}})
    result = response.json()["result"]
    expected = f"Note: Unknown fields were ignored: colour.\n{UNTRUSTED}\n\n[1] T0 https://clay.example/0\n{FACT}"
    assert [each["text"] for each in result["content"]] == [expected] and "structuredContent" not in result


@fake_clock
async def test_a_ranker_that_is_down_never_fails_the_call(world):
    (await world.add("tavily")).behaviour.canned = [hits(FACT, "The kiln is cold.")]
    await world.change(RankingSettings.objects.get_or_create()[0], ranker="remote", url="http://nowhere.sim/rerank")
    reply = await ask(world)
    assert (reply["ranker"], reply["sources"][0]["passages"][0]["text"]) == ("lexical", FACT)
    assert reply["notes"][0].startswith("Ranked by words, without the remote ranker")
