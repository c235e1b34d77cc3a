from datetime import UTC, datetime

import pytest
from django.core.exceptions import ValidationError

from balancer.core.errors import SearchError
from balancer.limits.periods import month_at
from balancer.models import Client, Usage
from balancer.models.usage import MICRO
from bowen.console.fields import MomentField, NumberField
from providers.models import ApiKey, Provider
from tests.support.console import CLIENTS, PROVIDERS, staff

COUNT, MONEY = NumberField(whole=True), NumberField(whole=False, dollars=True)


@pytest.mark.parametrize(
    ("field", "typed", "value"),
    [
        (COUNT, "1,000", 1000),
        (COUNT, " １，０００ ", 1000),
        (COUNT, "-2", -2),
        (MONEY, "$5", 5),
        (MONEY, "$1,234.50", 1234.5),
        (MONEY, ".5", 0.5),
        (MONEY, MONEY.prepare_value(1e-05), 1e-05),
        (MomentField(), "2030/3/1 9:05", datetime(2030, 3, 1, 9, 5, tzinfo=UTC)),
        (MomentField(), "2030-03-01T09:05+08:00", datetime(2030, 3, 1, 1, 5, tzinfo=UTC)),
        (MomentField(), "2030-03-01 09:05 UTC", datetime(2030, 3, 1, 9, 5, tzinfo=UTC)),
    ],
)
def test_what_is_plain_is_read(field, typed, value):
    assert field.clean(typed) == value


@pytest.mark.parametrize(
    ("field", "typed", "cause"),
    [
        *((COUNT, typed, "not a number") for typed in ("1000 credits", "11-", "ten", "10k", "1oo", "1_0", "1e3", "$5")),
        *((MONEY, typed, "not a number") for typed in ("five", "50-", "$", "nan", "inf", "5 50", ".")),
        *((MONEY, typed, "comma out of place") for typed in ("5,50", "0,500", "1.000,50")),
        (COUNT, "1.000", "not a whole number"),
        *((MomentField(), typed, "not a valid date") for typed in ("2030-02-30", "01/02/2030", "2030-03-01 25:00")),
    ],
)
def test_a_typo_is_refused_with_its_cause(field, typed, cause):
    with pytest.raises(ValidationError, match=cause):
        field.clean(typed)


async def test_a_date_alone_expires_at_the_end_of_that_day_and_stays_so(world):
    await world.token()
    admin, url = await staff(world), f"{CLIENTS}{Client.objects.get().pk}/change/"
    await admin.submit(url, expires_at="2030-03-31")
    await admin.submit(url, monthly_budget="$1,000")
    client = Client.objects.get()
    assert (client.expires_at, client.monthly_budget) == (datetime(2030, 3, 31, 23, 59, 59, tzinfo=UTC), 1000)


async def test_what_was_used_still_counts_under_another_reset_day(world, monkeypatch):
    world.set_time(datetime(2030, 3, 15, tzinfo=UTC))
    monkeypatch.setattr("balancer.signals.month_at", lambda _now, *rule: month_at(world.now(), *rule))
    simulator = await world.add("tavily", monthly_limit=4)
    Usage.objects.create(scope=ApiKey.objects.get().scope, period="2030-02", used=3 * MICRO, drawn=3 * MICRO)
    await world.many(4)
    await world.sync()
    admin, url = await staff(world), f"{PROVIDERS}{Provider.objects.get(name='tavily').pk}/change/"
    for day in ("28", "1", "28"):
        await admin.submit(url, reset_day=day)
        await world.sync()
        with pytest.raises(SearchError):
            await world.search()
    counts = Usage.objects.filter(scope__startswith="credits:", used__gt=0)
    assert {row.period: row.amount for row in counts} == {"2030-02-01": 3, "2030-02": 4}
    world.set_time(datetime(2030, 3, 28, 1, tzinfo=UTC))
    await world.many(5)
    assert len(simulator.calls) == 8
