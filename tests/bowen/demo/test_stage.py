import time
from datetime import timedelta

import pytest
from django.db.models import Min, Sum
from django.utils import timezone

from balancer.backoffice.rollups import stats
from balancer.limits.periods import month_at
from balancer.models import SearchLog, Usage
from bowen.demo.simulators import SimulatorHost
from bowen.demo.stage import set_stage
from providers.models import ApiKey, Provider
from tests.support.console import KEYS, SEARCHES, Staff, staff


async def test_the_demo_has_a_month_of_history_that_adds_up_and_says_it_is_simulated(world, settings):
    settings.BOWEN_DEMO = True
    with SimulatorHost() as host:
        set_stage(host)
    rows = SearchLog.objects.order_by()
    assert set(rows.values_list("door", flat=True)) == {"simulated"}
    assert timezone.now() - rows.aggregate(first=Min("created_at"))["first"] > timedelta(days=29)
    assert all(bucket.aggregates.searches for bucket in stats("month").buckets[:-1])
    month = month_at(time.time()).name
    spent = rows.filter(created_at__gte=f"{month}-01 00:00Z").aggregate(cost=Sum("cost", default=0))["cost"]
    assert sum(row.amount for row in Usage.objects.filter(scope="dollars", period=month)) == pytest.approx(spent)

    admin = await staff(world)
    pages = [
        await admin.get(path) for path in ("/admin/", KEYS, SEARCHES, "/admin/nothing/", "/admin/password_change/")
    ]
    pages += [await Staff(world.http).get("/admin/"), await admin.post("/admin/logout/")]
    assert all("is simulated" in page.texts(".bw-demo")[0] for page in pages)


async def test_a_key_made_up_as_the_demo_instructs_works(world, settings):
    settings.BOWEN_DEMO = True
    admin = await staff(world)
    with SimulatorHost() as host:
        set_stage(host)
        await admin.submit(f"{KEYS}add/", provider=Provider.objects.get(name="tavily").pk, keys="tvly-simulated-1")
        page = await admin.post(f"{KEYS}{ApiKey.objects.latest('pk').pk}/run/test/")
        exa = await admin.post(f"{KEYS}{ApiKey.objects.get(provider__name='exa').pk}/run/test/")
    assert "It works" in page.text
    assert "It works" in exa.text  # the demo's own keys need not hold the word
