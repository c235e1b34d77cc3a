import pytest

from providers.errors import Outcome
from providers.values import Balance
from tests.providers.adapters.harness import balance, failure, parsed, sent


async def test_dialect():
    call, _ = await sent("bocha", time_range="week", include_domains=("a.example", "b.example"))
    assert (call.json["freshness"], call.json["include"]) == ("oneWeek", "a.example,b.example")


@pytest.mark.parametrize("status", [403, 200])
async def test_no_money_is_spent_under_either_status(status):
    error = await failure("bocha", {"code": "403", "msg": "余额不足"}, status)
    assert (error.outcome, error.message) == (Outcome.SPENT, "HTTP 403: 余额不足")


async def test_zero_yuan_does_not_mean_spent():
    assert await balance("bocha", {"code": "200", "data": {"remaining": 0}}) == Balance()


async def test_the_date_falls_back_to_the_last_crawl():
    row = {"url": "https://clay.example/", "datePublished": None, "dateLastCrawled": "2026-03-02T23:30:00Z"}
    found = await parsed("bocha", {"code": 200, "data": {"webPages": {"value": [row]}}})
    assert found.hits[0].published == "2026-03-02"
