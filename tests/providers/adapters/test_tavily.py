from datetime import date

import pytest

from providers.values import Balance, Hit
from tests.providers.adapters.harness import DATES, balance, failure, parsed, sent


async def test_dates_go_without_a_relative_range():
    call, _ = await sent("tavily", **DATES, extras={"days": 3, "time_range": "month"})
    assert (call.json["start_date"], call.json["end_date"]) == ("2026-03-02", "2026-03-09")
    assert not {"days", "time_range"} & set(call.json)


async def test_a_long_query_is_shortened_between_words_with_a_note():
    call, found = await sent("tavily", "porcelain " * 44 + "stoneware.")
    assert call.query == " ".join(["porcelain"] * 40)
    assert found.hits
    assert found.notes == ["The query was shortened to 399 characters to fit Tavily's limit."]


@pytest.mark.parametrize(("code", "name"), [("JP", "japan"), ("KR", "south korea"), ("RU", "russia")])
async def test_a_country_goes_by_name(code, name):
    assert (await sent("tavily", country=code))[0].json["country"] == name


async def test_a_country_is_noted_for_news():
    call, found = await sent("tavily", country="JP", topic="news")
    assert "country" not in call.json
    assert found.notes == ["Tavily could not apply country: it takes none for news."]


async def test_extras_pass_through_except_a_credential():
    call, found = await sent("tavily", extras={"include_raw_content": True, "api_key": "bw-1"})
    assert found.hits[0].content
    assert "api_key" not in call.json


async def test_a_malformed_hit_does_not_lose_the_others():
    rows = [
        None,
        {"url": 7},
        {"url": "https://clay.example/", "title": None, "content": "## A **b** [c](/d)"},
    ]
    assert (await parsed("tavily", {"results": rows})).hits == [Hit("", "https://clay.example/", "A b c")]


@pytest.mark.parametrize(("status", "outcome"), [(403, "refused"), (433, "spent"), (434, "outage")])
async def test_errors(status, outcome):
    error = await failure("tavily", {"detail": {"error": "Not\nnow"}}, status)
    assert (error.outcome, error.message) == (outcome, f"HTTP {status}: Not now")


async def test_a_validation_error_names_the_field():
    error = await failure("tavily", {"detail": [{"loc": ["body", "topic"], "msg": "Unknown"}]}, 422)
    assert error.message == "HTTP 422: topic: Unknown"


async def test_a_long_message_is_never_cut_inside_a_key():
    error = await failure("tavily", {"detail": "no " * 60 + "tvly-" + "s" * 40}, 401)
    assert "tvly" not in error.message


@pytest.mark.parametrize(("limit", "paygo", "remaining"), [(None, None, 600), (200, None, 50), (None, 90, 690)])
async def test_the_balance_is_the_tightest_limit(limit, paygo, remaining):
    account = {"plan_usage": 400, "plan_limit": 1000, "paygo_usage": 0, "paygo_limit": paygo}
    assert await balance("tavily", {"key": {"usage": 150, "limit": limit}, "account": account}) == Balance(
        remaining, 150
    )


@pytest.mark.parametrize("code", ["HK", "LA", "CI"])
async def test_a_country_outside_its_list_is_noted(code):
    call, found = await sent("tavily", country=code)
    assert "country" not in call.json
    assert found.notes == [f"Tavily could not apply country: {code} is not on its list."]


async def test_a_range_of_one_day_is_widened_with_a_note():
    call, found = await sent("tavily", start_date=date(2026, 3, 2), end_date=date(2026, 3, 2))
    assert (call.json["start_date"], call.json["end_date"]) == ("2026-03-02", "2026-03-03")
    assert found.notes == ["Tavily takes no range of one day, so it was asked for the next day too."]


@pytest.mark.parametrize(("given", "language"), [("zh-cn", "zh-cn"), ("zh-hans", "zh-cn"), ("en-gb", "en")])
async def test_only_chinese_keeps_its_region(given, language):
    assert (await sent("tavily", language=given))[0].json["language"] == language


@pytest.mark.parametrize("described", [False, True])
async def test_it_gives_its_scores_and_the_images_asked_for(described):
    _, found = await sent("tavily", extras={"include_images": True, "include_image_descriptions": described})
    assert [hit.score for hit in found.hits[:2]] == [0.95, 0.94]
    assert [image.url for image in found.images] == [f"{hit.url}.png" for hit in found.hits]


@pytest.mark.parametrize(
    ("level", "depth", "value", "noted"),
    [("strict", "basic", True, False), ("moderate", "basic", None, True), ("strict", "fast", None, True)],
)
async def test_safe_search_is_sent_only_where_it_has_it(level, depth, value, noted):
    call, found = await sent("tavily", safe_search=level, extras={"search_depth": depth})
    assert (call.json.get("safe_search"), bool(found.notes)) == (value, noted)
