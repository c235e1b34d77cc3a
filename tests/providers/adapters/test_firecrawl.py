from datetime import UTC, datetime

import pytest

from providers.errors import Outcome
from providers.values import Balance
from tests.providers.adapters.harness import DATES, balance, failure, parsed, sent

ROWS = [{"url": "https://clay.example/a"}, {"url": "https://clay.example/b"}]


async def test_dialect():
    assert (await sent("firecrawl", **DATES))[0].json["tbs"] == "cdr:1,cd_min:03/02/2026,cd_max:03/09/2026"


async def test_dates_are_noted_for_news():
    call, found = await sent("firecrawl", topic="news", time_range="day")
    assert "tbs" not in call.json
    assert "time_range" in found.notes[0]


@pytest.mark.parametrize("data", [ROWS, {"web": ROWS}])
async def test_both_known_shapes_are_read(data):
    assert len((await parsed("firecrawl", {"data": data})).hits) == 2


@pytest.mark.parametrize("body", [{"data": "ok"}, {"data": {"pages": ROWS}}, {"success": False, "data": {}}])
async def test_another_shape_is_not_read_as_empty(body):
    assert (await failure("firecrawl", body)).outcome is Outcome.OUTAGE


async def test_the_balance_has_its_reset():
    body = {"data": {"remainingCredits": 7, "billingPeriodEnd": "2026-04-01T00:00:00Z"}}
    assert await balance("firecrawl", body) == Balance(7, None, datetime(2026, 4, 1, tzinfo=UTC))
