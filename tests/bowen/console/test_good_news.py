"""An alert or a test says that something works only after a call has shown it."""

import pytest

from balancer.models import Alert
from providers.models import ApiKey, Provider
from tests.support.console import KEYS, staff


def events():
    return list(Alert.objects.order_by("pk").values_list("event", flat=True))


@pytest.mark.parametrize(
    ("fault", "key", "bad", "good"),
    [("invalid", 0, "key_invalid", "key_back"), ("outage", None, "provider_down", "provider_back")],
)
async def test_after_a_reset_the_good_news_waits_for_a_search_that_succeeds(world, fault, key, bad, good):
    simulator = await world.add("brave")
    await world.route(failure_threshold=1, retry_count=0)
    await world.search()
    simulator.behaviour.fault = fault
    for _ in range(2):
        await world.many(1)
        (await world.breaker("brave", key)).reset()
        await world.sync()
    assert events() == [bad]
    simulator.behaviour.fault = None
    await world.many(2)
    await world.sync()
    assert events() == [bad, good]


async def test_a_key_that_the_request_never_sends_is_not_said_to_work(world):
    declared = {"request": {"params": {"q": "{query}"}}, "response": {"results": "hits", "url": "url"}}
    Provider.objects.create(name="wiki", kind="http", base_url="http://wiki.sim", **declared).add_keys(["never-sent"])
    page = await (await staff(world)).post(f"{KEYS}{ApiKey.objects.get().pk}/run/test/")
    assert "never send a key" in page.texts("#bw-messages")[0]
    assert world.rows() == []


async def test_the_page_of_seals_says_what_verifying_does_not_prove(world):
    page = await (await staff(world, "auditor")).get("/admin/bowen_balancer/seal/")
    assert "forged, changed or removed before its sealing passes" in page.text
