from datetime import UTC, datetime

import pytest

from bowen.demo.simulators.messages import json_reply

pytestmark = pytest.mark.fake_clock

ALWAYS_SENT = ("query", "max_results", "include_published_date", "include_usage")
DOMAINS = [f"site{number:03}.example" for number in range(300)]


def ask(world, query="tides", **fields):
    return world.http.post("/compat/tavily/search", json={"query": query, **fields})


async def test_the_reply_has_tavilys_shape(world):
    await world.add("tavily", latency=0.25)

    body = (await ask(world, max_results=2, topic="news", include_answer="advanced", include_usage=True)).json()

    assert body["request_id"] == str(world.rows()[0].id)
    assert (body["query"], body["images"], body["follow_up_questions"]) == ("tides", [], None)
    assert (body["answer"], body["usage"]) == ("A simulated answer about tides.", {"credits": 1})
    assert 0.25 <= body["response_time"] < 20  # seconds of the fake clock, not milliseconds
    fields = {"url", "title", "content", "score", "raw_content", "published_date"}
    assert [row.keys() for row in body["results"]] == [fields, fields]


async def test_tavilys_own_fields_reach_a_tavily_upstream(world):
    tavily = await world.add("tavily")
    world.set_time(datetime(2026, 3, 10, 12, tzinfo=UTC))
    unchanged = [
        {"search_depth": "advanced"},
        {"search_depth": "ultra-fast", "topic": "finance"},
        {"exact_match": True, "auto_parameters": True, "chunks_per_source": 2},
        {"auto_parameters": True, "search_depth": "basic", "topic": "general"},
        {"max_age_hours": 0},
        {"max_age_hours": -1},
        {"safe_search": True, "filter_by_published_date": True, "time_range": "week"},
        {"include_images": True, "include_image_descriptions": True},
        {"include_domains": DOMAINS, "exclude_domains": [f"old.{name}" for name in DOMAINS[:150]]},
        {"language": "zh-cn", "filter_by_language": True},
        {"country": "united states"},
        {"country": "south korea"},
        {"country": "turkey"},
        {"language": "fr", "filter_by_language": False},
        {"include_domains": ["a.example"], "include_domains_mode": "prefer"},
        {"start_date": "2026-03-02", "end_date": "2026-03-09", "exclude_domains": ["a.example"]},
    ]
    changed = [
        ({"time_range": "w"}, {"time_range": "week"}),
        ({"topic": "news", "days": 7}, {"topic": "news", "time_range": "week"}),
        ({"topic": "news", "days": 3}, {"topic": "news", "start_date": "2026-03-07"}),
        ({"topic": "general", "days": 3, "search_depth": "basic", "include_raw_content": False}, {}),
        ({"language": "French"}, {"language": "fr", "filter_by_language": False}),
        ({"include_domains": [], "country": None, "include_images": False, "never_heard_of": [1], "timeout": -1}, {}),
    ]
    for number, (given, expected) in enumerate([*((each, each) for each in unchanged), *changed]):
        assert (await ask(world, f"tides {number}", **given)).status_code == 200, given
        assert {name: value for name, value in tavily.calls[-1].json.items() if name not in ALWAYS_SENT} == expected


async def test_another_provider_serves_what_it_can_and_says_what_it_could_not(world):
    brave = await world.add("brave")
    fields = {"search_depth": "advanced", "topic": "finance", "country": "germany", "exact_match": True}
    body = (await ask(world, **fields, include_domains=["a.example"], include_domains_mode="prefer")).json()
    assert (len(body["results"]), brave.calls[0].params["country"], brave.calls[0].query) == (5, "DE", "tides")
    lost = ("search_depth", "exact_match", "include_domains_mode", "topic")
    assert body["notes"] == [f"Brave could not apply {name}." for name in lost]


@pytest.mark.parametrize(
    ("kind", "fields", "notes"),
    [
        ("brave", {"max_age_hours": 0}, ["Brave could not apply max_age_hours."]),
        ("brave", {"auto_parameters": True, "topic": "general", "exact_match": False}, None),
        ("tavily", {"exact_match": True, "max_age_hours": 0}, None),
    ],
)
async def test_only_a_tavily_field_that_was_asked_for_and_lost_is_noted(world, kind, fields, notes):
    await world.add(kind)
    assert (await ask(world, **fields)).json().get("notes") == notes


async def test_bowens_own_fields_work_as_extra_arguments(world):
    await world.add("tavily")
    await world.add("brave")
    await ask(world, providers=["brave"])
    assert world.rows()[0].provider == "brave"


async def test_bad_fields_are_named_before_any_call(world):
    tavily = await world.add("tavily")
    bad = {"search_depth": "deep", "topic": 3, "days": -1, "country": "atlantis", "include_answer": "maybe"}
    bad |= {"time_range": "decade", "start_date": "May", "include_domains": ["a b"], "max_results": "many"}
    for field, value in bad.items():
        reply = await ask(world, **{field: value})
        assert (reply.status_code, reply.json()["detail"]["error"].partition(":")[0]) == (400, field)
    assert tavily.call_count == 0


async def test_the_score_is_the_providers_own_where_it_has_one(world):
    tavily, _ = await world.add("tavily"), await world.add("brave")
    rows = [{"url": f"https://a.example/{score}", "score": score} for score in (0.31, 0.30, 0.0)]
    tavily.behaviour.canned = [json_reply({"results": rows})]
    assert [row["score"] for row in (await ask(world)).json()["results"]] == [0.31, 0.30, 0.0]
    assert (await ask(world, providers=["brave"])).json()["results"][0]["score"] == 1


async def test_an_explicit_depth_keeps_auto_parameters_from_doubling_the_cost(world):
    await world.add("tavily")
    for depth, credits in ((None, 2), ("basic", 1)):
        body = (await ask(world, auto_parameters=True, search_depth=depth, include_usage=True)).json()
        assert body["usage"] == {"credits": credits}


async def test_images_that_came_with_the_results_cost_nothing_more(world):
    tavily, brave = await world.add("tavily"), await world.add("brave")
    for _ in range(2):  # the second comes from the cache
        body = (await ask(world, include_images=True, include_image_descriptions=True)).json()
        assert body["images"] == [{"url": f"{row['url']}.png", "description": row["title"]} for row in body["results"]]
    assert (tavily.call_count, brave.call_count) == (1, 0)


async def test_otherwise_images_take_one_more_search_with_the_same_filters(world):
    exa, brave = await world.add("exa"), await world.add("brave")
    fields = {"include_domains": ["clay.example"], "safe_search": True, "include_answer": True, "max_results": 2}
    body = (await ask(world, include_images=True, include_usage=True, **fields)).json()
    assert [url.split("/")[2] for url in body["images"] if url.endswith(".png")] == ["clay.example"] * 5
    assert (exa.call_count, body["usage"], len(body["results"])) == (1, {"credits": 2}, 2)
    assert [(call.path, call.params["safesearch"]) for call in brave.calls] == [("/res/v1/images/search", "strict")]


async def test_the_results_are_kept_when_there_are_no_images_to_be_had(world):
    await world.add("exa")
    body = (await ask(world, include_images=True)).json()
    assert (len(body["results"]), body["images"], len(world.rows())) == (5, [], 1)
    assert "no provider that this client may use has images" in body["notes"][0]

    (await world.add("brave")).behaviour.fault = "refused"
    body = (await ask(world, include_images=True)).json()
    assert (len(body["results"]), body["images"]) == (5, [])
    assert body["notes"][0].startswith("include_images gave none: ") and "brave" in body["notes"][0]


async def test_scores_on_another_scale_give_way_to_those_from_rank(world):
    rows = [{"url": f"https://a.example/{score}", "score": score} for score in (14.2, 1.5, 0.99)]
    (await world.add("searxng")).behaviour.canned = [json_reply({"results": rows})]
    first, second, third = (row["score"] for row in (await ask(world)).json()["results"])
    assert 1 == first > second > third > 0
