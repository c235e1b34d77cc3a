import asyncio
import json

import pytest

from tests.support.replies import tool_call

pytestmark = pytest.mark.fake_clock

URL = "/api/v1/search"


async def test_the_reply_has_exactly_the_documented_fields(world):
    await world.add("tavily", latency=0.33)

    reply = (await world.http.post(URL, json={"query": "tides", "max_results": 1})).json()

    (result,) = reply.pop("results")
    assert result.keys() == {"title", "url", "snippet", "published", "score", "providers", "content", "provider_score"}
    assert (result["score"], result["providers"], result["content"]) == (1, ["tavily"], None)
    assert reply == {
        "id": str(world.rows()[0].id),
        "query": "tides",
        "provider": "tavily",
        "providers": ["tavily"],
        "total_count": 1,
        "next_page": 2,
        "cost_usd": 0.008,
        "answer": None,
        "cached": False,
        "stale": False,
        "partial": False,
        "truncated": False,
        "notes": [],
        "latency_ms": 330,
        "attempts": [{"provider": "tavily", "outcome": "ok", "latency_ms": 330}],
    }


@pytest.mark.parametrize("path", [URL, f"{URL}/"])
async def test_get_takes_the_same_fields_with_or_without_a_slash(world, path):
    tavily = await world.add("tavily")

    reply = await world.http.get(
        f"{path}?query=潮汐&max_results=2&exclude_domains=a.example,b.example&exclude_domains=c.example"
    )

    assert (reply.status_code, reply.json()["query"], reply.json()["total_count"]) == (200, "潮汐", 2)
    assert tavily.calls[0].json["exclude_domains"] == ["a.example", "b.example", "c.example"]


async def test_sloppy_but_plain_values_are_taken_for_what_they_mean(world):
    tavily = await world.add("tavily")
    cases = [
        ({"query": 1848, "max_results": "3"}, {"query": "1848", "max_results": 3}),
        ({"max_results": 500}, {"max_results": 20}),
        ({"max_results": -1.0}, {"max_results": 1}),
        ({"topic": " News", "include_answer": "true"}, {"topic": "news", "include_answer": True}),
        (
            {"include_domains": '["https://Clay.example/a", "*.kiln.example"]'},
            {"include_domains": ["clay.example", "kiln.example"]},
        ),
        ({"start_date": "2026-03-02T08:00:00Z"}, {"start_date": "2026-03-02"}),
    ]
    for given, sent in cases:
        reply = await world.http.post(URL, json={"query": "tides"} | given)
        assert reply.json()["total_count"] == sent.get("max_results", 5)
        assert tavily.calls[-1].json.items() >= sent.items()


async def test_null_and_empty_optionals_are_absent(world):
    tavily = await world.add("tavily")
    await world.http.post(URL, json={"query": "kiln glaze"})

    await world.http.post(
        URL, json={"query": "kiln glaze", "time_range": None, "exclude_domains": [], "country": "", "cache": False}
    )

    assert tavily.calls[1].json == tavily.calls[0].json


async def test_bad_input_names_its_field_on_every_interface_and_spends_nothing(world):
    tavily = await world.add("tavily")
    cases = [
        ("query", "   "),
        ("query", "\x00"),
        ("query", ["a"]),
        ("query", True),
        ("query", "x" * 2001),
        ("query", "kiln  " * 100_000),
        ("max_results", "many"),
        ("max_results", 2.5),
        ("max_results", True),
        ("mode", "fastest"),
        ("providers", ["altavista"]),
        ("fallback", False),
        ("time_range", "decade"),
        ("start_date", "03/02/2026"),
        ("start_date", "2026-02-30"),
        ("start_date", 20260302),
        ("end_date", "2020-01-01"),
        ("include_domains", ["clay example"]),
        ("include_domains", [f"{number}.example" for number in range(301)]),
        ("include_domains", ["a" + "\u0301\u0316" * 20_000]),
        ("exclude_domains", ["潮" * 250] * 300),
        ("country", "XX"),
        ("language", "english"),
        ("read_top", 6),
        ("timeout", -1),
        ("timeout", "nan"),
    ]
    for field, value in cases:
        fields = {"query": "tides", "start_date": "2026-01-01", field: value}
        rest = await world.http.post(URL, json=fields)
        go = await world.http.post("/tools/call", json={"tool": "web_search", "input": fields})
        mcp = (await world.http.post("/mcp", json=tool_call(fields))).json()["result"]
        assert (rest.status_code, rest.json()["error"]["field"], go.json()) == (400, field, rest.json())
        assert mcp["isError"] and mcp["content"][0]["text"].startswith(f"{field}: ")
    assert tavily.call_count == 0


async def test_an_unknown_field_is_noted(world):
    await world.add("tavily")

    reply = await world.http.post(URL, json={"query": "tides", "colour": 9})

    assert reply.json()["notes"] == ["Unknown fields were ignored: colour."]


async def test_a_body_is_read_as_people_send_it_or_refused_with_the_cause(world):
    await world.add("tavily")
    text = json.dumps({"query": "潮汐"}, ensure_ascii=False)
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        reply = await world.http.post(URL, content=text.encode(encoding), headers={"content-type": "text/plain"})
        assert reply.json()["query"] == "潮汐"

    for body, status, cause in [
        (text.encode("gbk"), 400, "not UTF-8"),
        (b"{'query': 'a'}", 400, "not valid JSON"),
        (json.dumps(dict.fromkeys(range(201), 1)).encode(), 400, "200 fields"),
        (b"[]", 400, "JSON object"),
        (b"", 400, "query: is required"),
        (b"[" * 100_000, 400, "nested too deeply"),
        (b'{"query": "a", "\\ud800": 1}', 400, "string"),
        (b" " * (1024 * 1024 + 1), 413, "1 MiB"),
    ]:
        reply = await world.http.post(URL, content=body)
        assert (reply.status_code, cause in reply.json()["error"]["message"]) == (status, True), reply.text


async def test_a_query_string_in_another_encoding_is_refused_not_searched_as_garbage(world):
    tavily = await world.add("tavily")

    reply = await world.http.get(f"{URL}?query=%B3%B1%CF%AB%FF")

    assert (reply.status_code, "UTF-8" in reply.text, tavily.call_count) == (400, True, 0)


@pytest.mark.parametrize("charset", ["hex", "utf-16"])
async def test_a_claimed_charset_does_not_change_the_query_string(world, charset):
    await world.add("tavily")

    reply = await world.http.get(f"{URL}?query=%C3%A9", headers={"content-type": f"text/plain; charset={charset}"})

    assert reply.json()["query"] == "é"


async def test_each_failure_has_its_status(world):
    assert (await world.http.post(URL, json={"query": "a"})).status_code == 503
    assert (await world.http.get("/ready")).status_code == 503
    assert (await world.http.put(URL)).status_code == 405

    tavily = await world.add("tavily", latency=2)
    assert [(await world.http.head(path)).status_code for path in ("/ready", f"{URL}?query=a")] == [200, 405]
    assert (await world.http.post(URL, json={"query": "a", "timeout": 1})).status_code == 504

    tavily.behaviour.fault = "invalid"
    reply = await world.http.post(URL, json={"query": "a"})
    assert (reply.status_code, reply.json()["error"]["attempts"][0]["outcome"]) == (502, "invalid")


async def test_past_its_share_of_searches_in_flight_a_client_is_refused_at_once_and_others_are_served(world):
    await world.add("tavily", latency=2)
    other = {"x-api-key": await world.token()}
    held = asyncio.ensure_future(world.many(2100, 2100, query="tides"))
    await asyncio.sleep(1)

    reply = await world.http.post(URL, json={"query": "one more"})

    assert (reply.status_code, reply.headers["retry-after"], held.done()) == (429, "1", False)
    assert "2,100 searches in flight" in reply.json()["error"]["message"]
    assert (await world.http.post(URL, json={"query": "tides"}, headers=other)).status_code == 200
    assert (await world.http.get("/ready")).status_code == 200
    await held


async def test_a_clients_default_fields_apply_unless_the_call_sets_them(world):
    await world.add("tavily")
    headers = {"x-api-key": await world.token(defaults={"max_results": 2})}

    counts = [
        (await world.http.post(URL, json={"query": "a"} | extra, headers=headers)).json()["total_count"]
        for extra in ({}, {"max_results": 3})
    ]

    assert counts == [2, 3]
