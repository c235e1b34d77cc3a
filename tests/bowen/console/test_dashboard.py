import json
import socket
from datetime import timedelta

import pytest
from django.utils import timezone

from balancer.models import Heartbeat, SearchLog
from bowen.console import display
from providers.models import ApiKey
from tests.support.console import CLIENTS, KEYS, PLAYGROUND, staff


async def dashboard(world, user, **params):
    await world.sync()
    return await user.get("/admin/", **params)


def concerns(page):
    """Each one's title, and where its button leads."""
    links = {item.css_first(".bw-strong").text(): item.css_first("a") for item in page.tree.css("#attention li")}
    return {title: link and link.attributes["href"] for title, link in links.items()}


async def test_a_new_install_shows_three_steps_and_ticks_them_off(world):
    admin = await staff(world)
    page = await dashboard(world, admin)
    assert [link.attributes["href"] for link in page.tree.css("#steps a")] == [
        f"{KEYS}add/",
        PLAYGROUND,
        f"{CLIENTS}add/",
    ]
    assert (page.texts(".bw-step-mark"), page.texts("#figures")) == (["1", "2", "3"], [])
    await world.add("tavily")
    await admin.post(PLAYGROUND, query="tides")
    assert (await dashboard(world, admin)).texts(".bw-step-mark") == ["✓", "✓", "3"]
    await world.token("app")
    await world.search(client="app")
    page = await dashboard(world, admin)
    assert (page.texts("#steps"), page.texts("#overall")) == ([], ["Search is healthy"])


@pytest.mark.parametrize(("span", "buckets"), [("day", 24), ("week", 7), ("month", 30), ("century", 24)])
async def test_the_figures_and_charts_count_each_search_and_outlive_its_row(world, span, buckets):
    await world.add("tavily")
    for query in ("tides", "tides", "kilns", "glaze"):
        await world.search(query)
    viewer = await staff(world, "viewer")
    await dashboard(world, viewer)
    SearchLog.objects.all().delete()
    page = await dashboard(world, viewer, span=span)
    searches, success, _latency, *rest = page.texts(".bw-figure")
    assert [searches, success, *rest] == ["4", "100%", "25.0%", "$0.024", "$0.008"]
    chart = json.loads(page.tree.css_first("canvas").attributes["data-chart"])
    assert len(chart["labels"]) == buckets
    assert [sum(series["values"]) for series in chart["series"]] == [3, 1, 0, 0]


async def test_a_rejected_key_and_then_an_outage_are_named_with_their_pages(world):
    simulator = await world.add("tavily", keys=2)
    bad, viewer = ApiKey.objects.first(), await staff(world, "viewer")
    simulator.keys[bad.secret].fault = "invalid"
    await world.many(12)
    page = await dashboard(world, viewer)
    assert page.texts("#overall") == ["Search works, but needs attention"]
    assert concerns(page) == {f"{bad}: Rejected": f"{KEYS}{bad.pk}/change/"}
    assert "Keys working: 1 of 2" in page.text
    simulator.behaviour.fault = "outage"
    await world.route(retry_count=0)
    await world.many(6)
    page = await dashboard(world, viewer)
    assert page.texts("#overall") == ["Search is down"]
    assert {"Searches are failing", "tavily: Breaker open"} < concerns(page).keys()


async def test_credit_budgets_and_expiry_are_warned_of(world):
    await world.add("tavily", monthly_limit=4)
    await world.token("app", monthly_budget=0.035, daily_limit=4, expires_at=timezone.now() + timedelta(days=2))
    await world.many(4, client="app")
    page = await dashboard(world, await staff(world, "viewer"))
    assert "0 left, 4 used Comes back on" in page.texts("#credit")[0]
    assert concerns(page).keys() == {
        "tavily: No working key",
        f"{ApiKey.objects.get()}: At its limit",
        "app: Today's searches are used up",
        "app: The monthly budget is nearly spent",
        "app: Its token expires soon",
    }


async def test_a_budget_that_still_buys_a_search_is_nearly_spent(world):
    await world.add("tavily")
    await world.token("app", monthly_budget=0.25)
    await world.many(29, client="app")
    page = await dashboard(world, await staff(world, "viewer"))
    assert concerns(page).keys() == {"app: The monthly budget is nearly spent"}


async def test_late_checks_are_said_once_they_have_had_time_to_run(world):
    viewer = await staff(world, "viewer")
    assert concerns(await dashboard(world, viewer)) == {}
    world.skip(90)
    assert "Checks are late" in concerns(await dashboard(world, viewer))
    Heartbeat.objects.create(job="checks", at=timezone.now())
    assert concerns(await dashboard(world, viewer)) == {}


async def test_a_redis_that_is_unavailable_is_said(world, settings):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.BOWEN_REDIS_URL = f"redis://127.0.0.1:{closed.getsockname()[1]}"
        await world.restart()
        await world.gateway.redis.ping()
        assert "Redis is unavailable" in concerns(await dashboard(world, await staff(world, "viewer")))


@pytest.mark.parametrize(
    ("show", "value", "text"),
    [
        (display.money, 0.0032, "$0.0032"),
        (display.money, 0.05, "$0.05"),
        (display.money, 1234.5, "$1,234.50"),
        (display.percent, 0.99999, "99.9%"),
        (display.percent, None, "–"),
        (display.duration, 1500, "1.50 s"),
    ],
)
def test_numbers_hide_neither_a_small_cost_nor_a_rare_failure(show, value, text):
    assert show(value) == text
