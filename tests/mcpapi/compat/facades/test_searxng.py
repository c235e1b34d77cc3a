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
        "google images,bing images": "brave",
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


async def test_pages_follow_on_and_buy_only_what_is_new(world):
    tavily, brave = await world.add("tavily"), await world.add("brave")
    pages, calls = [], []
    for number in (1, 2, 2, 3, 4, 11):
        pages.append((await ask(world, pageno=number))["results"])
        calls.append((tavily.call_count, brave.call_count))
    assert [len(page) for page in pages] == [10, 10, 10, 10, 10, 0]
    assert len({row["url"] for page in pages for row in page}) == 40
    assert [page[0]["positions"] for page in pages[:2]] == [[1], [11]]
    assert calls[:3] == [(1, 0)] * 3 and calls[-1] == calls[-2]
    offsets = [call.params.get("offset") for call in brave.calls]
    assert tavily.call_count == 1 and len(set(offsets)) == len(offsets)


async def test_an_answer_has_no_second_page(world):
    llm = await world.add("llm", options={"models": ["m"]})
    assert ((await ask(world, pageno=2))["results"], llm.call_count) == ([], 0)


@pytest.mark.parametrize("how", [{"categories": "images"}, {"engines": "bing images,google images"}])
async def test_images_have_the_fields_that_apps_show(world, how):
    await world.add("tavily")
    await world.add("brave")
    row = (await ask(world, **how))["results"][0]
    assert (row["engine"], row["category"], row["template"]) == ("brave", "images", "images.html")
    assert (row["img_src"], row["resolution"]) == (f"{row['url']}.png", "1200 x 800")
    assert row["thumbnail_src"].startswith("data:image/png;base64,")


@pytest.mark.parametrize("how", [{"categories": "science"}, {"engines": "arxiv,google scholar,pubmed"}])
async def test_science_gives_papers_or_else_web_results(world, how):
    await world.add("tavily")
    assert (await ask(world, **how))["results"][0]["category"] == "general"
    await world.add("exa")
    row = (await ask(world, **how))["results"][0]
    assert (row["engine"], row["category"]) == ("exa", "science") and "simulated paper" in row["title"]


async def test_safesearch_reaches_the_provider(world):
    brave = await world.add("brave")
    for level in ("", 0, 1, 2):
        await ask(world, safesearch=level)
    assert [call.params.get("safesearch") for call in brave.calls] == [None, "off", "moderate", "strict"]


async def test_config_lists_what_each_engine_can_do(world):
    await world.add("perplexity")
    await world.add("brave")
    config = (await world.http.get("/compat/searxng/config")).json()
    assert config["categories"] == ["general", "web", "news", "images"]
    abilities = {each["name"]: ("images" in each["categories"], each["safesearch"]) for each in config["engines"]}
    assert abilities == {"perplexity": (False, False), "brave": (True, True)}


@pytest.mark.parametrize(
    ("field", "value"),
    [("pageno", "0"), ("pageno", "x"), ("time_range", "decade"), ("safesearch", "3"), ("timeout_limit", "-1")],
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


@pytest.mark.parametrize(("language", "sent"), [("de,", "de"), ("de,en", None), (",", None)])
async def test_a_list_of_languages_filters_only_if_it_has_one(world, language, sent):
    tavily = await world.add("tavily")
    assert (await ask(world, language=language))["results"]
    assert tavily.calls[0].json.get("language") == sent
