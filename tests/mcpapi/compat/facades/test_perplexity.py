import pytest

from bowen.demo.simulators import SimReply

pytestmark = pytest.mark.fake_clock


def ask(world, query="tides", path="/search", **fields):
    return world.http.post(f"/compat/perplexity{path}", json={"query": query, **fields})


@pytest.mark.parametrize("path", ["/search", "/v1/search", "/v1/search/my-tool"])
async def test_it_answers_where_perplexity_and_litellm_do(world, path):
    await world.add("brave")
    body = (await ask(world, path=path, search_tool_name="my-tool")).json()
    assert (body["object"], body["id"], len(body["results"])) == ("search", str(world.rows()[0].id), 10)
    assert all(row.keys() == {"title", "url", "snippet", "date", "last_updated"} for row in body["results"])


async def test_filters_are_translated(world):
    tavily = await world.add("tavily")
    await ask(world, search_domain_filter=["a.example", "-old.a.example"], search_recency_filter="hour", country="DE")
    await ask(world, search_after_date_filter="3/1/2026", search_before_date_filter="03/09/2026")
    await ask(world, search_language_filter=["fr"])
    await ask(world, search_language_filter=["fr", "de"])
    first, second, third, fourth = (call.json for call in tavily.calls)
    assert (first["include_domains"], first["exclude_domains"]) == (["a.example"], ["old.a.example"])
    assert (first["time_range"], first["country"]) == ("day", "germany")
    assert (second["start_date"], second["end_date"]) == ("2026-03-01", "2026-03-09")
    assert (third["language"], fourth.get("language")) == ("fr", None)


async def test_token_budgets_shorten_the_snippets(world):
    await world.add("tavily")

    async def lengths(**budget):
        return [len(row["snippet"]) for row in (await ask(world, max_results=2, **budget)).json()["results"]]

    assert await lengths(max_tokens_per_page=5) == [20, 20]
    assert 0 < sum(await lengths(max_tokens=30)) <= 120 < sum(await lengths())


async def test_a_list_of_queries_is_one_audited_search_each(world):
    await world.add("tavily")
    body = (await ask(world, ["tides", "kilns"], max_results=3)).json()
    by_query = {row.query: row.urls for row in world.rows()}
    assert [row["url"] for row in body["results"]] == list(dict.fromkeys(by_query["tides"] + by_query["kilns"]))


async def test_a_list_of_queries_keeps_to_the_clients_calls_in_flight(world):
    await world.add("tavily", latency=0.1)
    headers = {"x-api-key": await world.token(max_in_flight=1)}
    reply = await world.http.post("/compat/perplexity/search", json={"query": ["tides", "kilns"]}, headers=headers)
    assert reply.status_code == 200


async def test_one_failed_query_fails_the_call_and_a_retry_pays_for_it_alone(world):
    tavily = await world.add("tavily")
    tavily.behaviour.canned = [SimReply(400, b"{}")]
    assert (await ask(world, ["tides", "kilns"])).status_code == 502
    assert (await ask(world, ["tides", "kilns"])).status_code == 200
    assert tavily.call_count == 3


async def test_bad_fields_are_named_as_the_caller_wrote_them(world):
    tavily = await world.add("tavily")
    bad = [("query", ["tides", " "]), ("query", list("abcdef")), ("query", []), ("search_domain_filter", ["-a b"])]
    bad += [("search_after_date_filter", "13/45/2026"), ("search_recency_filter", "ever"), ("max_tokens", 0)]
    for field, value in bad:
        error = (await ask(world, **{field: value})).json()["error"]
        assert (error["code"], error["message"].partition(":")[0]) == (400, field)
    assert tavily.call_count == 0


async def test_the_academic_mode_searches_papers(world):
    await world.add("brave")
    await world.add("openalex")
    body = (await ask(world, search_mode="academic")).json()
    assert {"simulated paper" in row["title"] for row in body["results"]} == {True}


@pytest.mark.parametrize(("mode", "is_noted"), [("academic", True), ("sec", True), ("web", False)])
async def test_a_mode_that_no_provider_has_is_noted(world, mode, is_noted):
    await world.add("brave")
    body = (await ask(world, search_mode=mode)).json()
    assert body["results"] and ("search_mode was not applied" in str(body.get("notes"))) is is_noted
