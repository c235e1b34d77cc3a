import asyncio

import pytest

pytestmark = pytest.mark.fake_clock


async def ask(world, path="/compat/searxng/search", headers=None, **params):
    reply = await world.http.get(path, params={"q": "tides", "format": "json", **params}, headers=headers)
    assert reply.status_code == 200, reply.text
    return reply.json()


async def test_the_base_address_itself_answers(world):
    await world.add("tavily")
    token = await world.token()
    for path in ("/compat/searxng", "/compat/searxng/", f"/compat/t/{token}/searxng"):
        assert len((await ask(world, path))["results"]) == 10


async def test_open_webui_gets_json_although_it_asks_for_html(world):
    tavily = await world.add("tavily")
    params = {"q": "潮汐", "format": "json", "pageno": 1, "safesearch": 1, "language": "all", "time_range": ""}
    params |= {"categories": "", "theme": "simple", "image_proxy": 0}

    reply = await world.http.get("/compat/searxng/search", params=params, headers={"accept": "text/html"})

    assert reply.headers["content-type"] == "application/json"
    scores = [row["score"] for row in reply.json()["results"]]
    assert scores == sorted(set(scores), reverse=True) and len(scores) == 10  # it sorts by them again
    assert tavily.calls[0].query == "潮汐"
    assert tavily.calls[0].json.keys().isdisjoint({"language", "time_range", "topic", "theme"})


async def test_the_reply_has_every_field_that_an_app_reads(world):
    await world.add("tavily")
    token = await world.token(defaults={"include_answer": True})

    body = await ask(world, headers={"x-api-key": token}, categories="news")

    assert body["number_of_results"] == 10
    assert body["answers"] == body["suggestions"] == body["infoboxes"] == body["corrections"] == []
    second = body["results"][1]
    assert (second["engine"], second["engines"], second["category"]) == ("tavily", ["tavily"], "news")
    assert second["positions"] == [2]
    assert second["url"] == "{}://{}{}".format(*second["parsed_url"][:3])
    assert second["title"] and second["content"] and second["publishedDate"].startswith("2026-01-")


async def test_config_lists_the_engines_that_the_client_may_use(world):
    await world.add("tavily")
    await world.add("brave")
    await world.add("exa", enabled=False)

    async def engines(path, **how):
        return (await world.http.get(path, **how)).json()["engines"]

    listed = await engines("/compat/searxng/config")
    assert {engine["name"] for engine in listed} == {"tavily", "brave"}
    assert all(engine["enabled"] and {"general", "web"} <= set(engine["categories"]) for engine in listed)
    token = await world.token(allowed_providers=["brave"])
    assert [engine["name"] for engine in await engines("/compat/searxng/config", auth=("me", token))] == ["brave"]
    assert (await world.http.get("/compat/t/wrong/searxng/config")).status_code == 401


async def test_engines_are_only_a_hint(world):
    for kind in ("tavily", "brave", "duckduckgo"):
        await world.add(kind)
    served_by = {
        "google,bing,duckduckgo": "tavily",  # LibreChat's default
        "reddit": "tavily",
        "arxiv,google scholar,pubmed": "tavily",
        "google images,bing images": "tavily",
        "duckduckgo,brave,tavily": "tavily",  # Cherry Studio sends back all of /config
        "Brave": "brave",
        "google,brave": "brave",
        "duckduckgo": "duckduckgo",
    }
    for number, (engines, provider) in enumerate(served_by.items()):
        assert (await ask(world, q=f"tides {number}", engines=engines))["results"][0]["engine"] == provider, engines

    token = await world.token(allowed_providers=["tavily"])
    assert (await ask(world, headers={"x-api-key": token}, engines="brave"))["results"][0]["engine"] == "tavily"


async def test_filters_reach_the_provider(world):
    tavily = await world.add("tavily")
    await ask(world, time_range="day", language="zh-CN", categories="general,news")  # Dify sends day by default
    await ask(world, engines="bing news", language="auto")
    first, second = (call.json for call in tavily.calls)
    assert (first["time_range"], first["language"], first.get("topic")) == ("day", "zh-cn", None)
    assert (second["topic"], second.get("language")) == ("news", None)


async def test_pages_follow_on_and_the_one_past_the_end_costs_nothing(world):
    tavily = await world.add("tavily")
    pages = [(await ask(world, pageno=number))["results"] for number in (1, 2, 3)]
    assert [len(page) for page in pages] == [10, 10, 0]
    assert len({row["url"] for page in pages for row in page}) == 20
    assert tavily.call_count == 2


@pytest.mark.parametrize(
    ("field", "value"), [("pageno", "0"), ("pageno", "x"), ("time_range", "decade"), ("timeout_limit", "-1")]
)
async def test_a_bad_parameter_is_named(world, field, value):
    tavily = await world.add("tavily")
    reply = await world.http.get("/compat/searxng/search", params={"q": "tides", field: value})
    assert (reply.status_code, tavily.call_count) == (400, 0)
    assert reply.json()["error"].startswith(f"{field}: ")


async def test_a_provider_that_failed_is_listed_as_unresponsive(world):
    (await world.add("tavily")).behaviour.fault = "throttled"
    await world.add("brave")
    assert (await ask(world))["unresponsive_engines"] == [["tavily", "throttled"]]


async def test_a_stalled_provider_does_not_outlast_librechats_ten_seconds(world):
    (await world.add("tavily")).behaviour.fault = "stall"
    await world.add("brave")
    async with asyncio.timeout(10):  # of the fake clock
        assert (await ask(world))["results"][0]["engine"] == "brave"

    token = await world.token(defaults={"mode": "merge", "timeout": 9})
    async with asyncio.timeout(10):
        assert len((await ask(world, q="kilns", headers={"x-api-key": token}))["results"]) == 10
