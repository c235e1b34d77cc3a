import asyncio
from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from balancer.backoffice.compare import priorities, stored, terms
from balancer.backoffice.compare.questions import Question
from balancer.core.errors import SearchError
from balancer.models import Breaker, Client, Comparison
from bowen.demo.simulators.messages import json_reply
from providers.models import ApiKey, Provider
from tests.support.comparisons import QUESTIONS, add, compare, figures, queue, run_waiting
from tests.support.policy import CARD, set_policy

pytestmark = pytest.mark.fake_clock


@pytest.mark.processes
async def test_the_better_provider_is_found_without_labels(world):
    await add(world, "poor", "bing_web", price=0.001)
    await add(world, "good")
    report = stored.report_on(await compare(world, [Question(each.text) for each in QUESTIONS[:16]]))
    assert (report.measure, report.order, report.too_few) == ("evidence_share", ["good", "poor"], False)


async def test_each_provider_gets_each_question_once_with_no_cache_retry_probe_or_fallback(world):
    working, broken, spare = [await add(world, name, keys=2) for name in ("working", "broken", "spare")]
    await world.search(QUESTIONS[0].text, providers=["working"], fallback=False, mode="first", max_results=10)
    await world.change(await world.breaker("working", 0), state=Breaker.State.OPEN, changed_at=timezone.now())
    world.skip(3600)
    broken.behaviour.fault = "outage"
    comparison = await compare(world, QUESTIONS[:2], names=["working", "broken"])
    assert [len(each.calls) for each in (working, broken, spare)] == [3, 2, 0]
    rows = [row for row in world.rows() if row.door == "compare"]
    assert [(row.client, row.end_user) for row in rows] == [("console", "ada")] * 4
    assert comparison.cost == sum(row.cost for row in rows) == 0.02


async def test_it_keeps_a_keys_pace_and_the_latency_is_the_providers_own(world):
    paced = await add(world, "paced", latency=0.082, rate_limit="1/min")
    await add(world, "other")
    own = figures(await compare(world, QUESTIONS[:3]))["paced"]
    assert all(later.at - earlier.at >= 59.9 for earlier, later in pairwise(paced.calls))
    assert (own.failed, own.p50_ms, own.p95_ms) == (0, 82, 82)


async def test_a_rejected_key_does_not_count_against_its_provider(world):
    two_keys, _ = await add(world, "two-keys", keys=2), await add(world, "other")
    first = ApiKey.objects.filter(provider__name="two-keys").first()
    await world.change(first, free_credits=9)  # so that it is tried first
    two_keys.keys[first.secret].fault = "invalid"
    own = figures(await compare(world, QUESTIONS[:1]))["two-keys"]
    assert (len(two_keys.calls), own.failed, own.cost_usd) == (2, 0, 0.01)


async def test_free_credits_do_not_make_a_provider_look_cheap(world):
    await add(world, "dear", price=0.02, free_credits=9), await add(world, "cheap")
    report = stored.report_on(await compare(world, QUESTIONS[:2]))
    assert (report.order, report.cost_usd) == (["cheap", "dear"], 0.02)


async def test_it_waits_for_its_clients_rate(world):
    Client.objects.create(name="console", rate_limit="1/s")
    await add(world, "one"), await add(world, "other")
    assert [each.failed for each in figures(await compare(world, QUESTIONS[:2])).values()] == [0, 0]


async def test_it_stops_before_a_question_that_would_pass_the_cap(world):
    simulators = [await add(world, "one"), await add(world, "other")]
    comparison = await compare(world, QUESTIONS[:5], max_cost=0.059)
    assert (comparison.status, comparison.cost) == ("capped", 0.04)
    assert [len(each.calls) for each in simulators] == [2, 2]
    assert not comparison.questions.exclude(pending_sealed="").exists()


async def test_the_cap_allows_for_a_provider_that_charges_more_than_its_price(world):
    greedy, _ = await add(world, "greedy"), await add(world, "other")
    greedy.behaviour.canned = [json_reply({"results": [], "usage": {"credits": 4}}) for _ in range(6)]
    comparison = await compare(world, QUESTIONS[:6])
    assert (comparison.status, comparison.max_cost, comparison.cost) == ("capped", 0.12, 0.1)


async def test_no_provider_is_paid_for_reading_pages(world, settings):
    settings.BOWEN_PAGE_RESOLVER = "bowen.demo.network.look_up"  # it finds no host but those under .example
    reader, _ = await add(world, "reader"), await add(world, "other")
    reader.behaviour.canned = [json_reply({"results": [{"title": "T", "url": "https://gone.test/", "content": "C"}]})]
    await compare(world, QUESTIONS[:1])
    assert [call.path for call in reader.calls] == ["/search"]


async def test_a_spent_budget_stops_it_and_is_named(world):
    await add(world, "one"), await add(world, "other")
    await world.route(monthly_budget=0.02)
    comparison = await compare(world, QUESTIONS[:3])
    assert (comparison.status, comparison.cost) == ("limited", 0.02)
    assert "monthly budget" in comparison.problem
    assert [each.failed for each in figures(comparison).values()] == [0, 0]


@pytest.mark.parametrize("text", ["tides after:2020-02-01 before:2020-01-01", f"tides {CARD}"], ids=["dates", "policy"])
async def test_a_question_that_bowen_refuses_counts_against_no_provider(world, text):
    await add(world, "one"), await add(world, "other")
    await set_policy(world, personal_data="block")
    report = stored.report_on(await compare(world, [Question(text), QUESTIONS[0]]))
    assert (report.questions, [each.failed for each in report.providers]) == (1, [0, 0])


async def test_a_cancelled_one_keeps_and_counts_the_calls_in_flight(world):
    slow, _ = await add(world, "slow", latency=3), await add(world, "other")
    waiting = queue(world, QUESTIONS[:5])
    running = asyncio.create_task(run_waiting(world))
    await asyncio.sleep(4)
    stored.cancel(waiting)
    comparison = await running
    assert (comparison.status, len(slow.calls), comparison.cost) == ("cancelled", 2, 0.04)
    assert stored.report_on(comparison).questions == 2


async def test_a_provider_that_fails_halfway_keeps_its_figures_and_is_soon_left_alone(world):
    failing, _ = await add(world, "failing", price=0.001), await add(world, "steady")
    failing.behaviour.canned = [json_reply({"results": []})] * 2
    failing.behaviour.fault = "outage"
    comparison = await compare(world, QUESTIONS[:9])
    assert (comparison.status, len(failing.calls)) == ("done", 7)
    assert [(each.name, each.failed) for each in figures(comparison).values()] == [("steady", 0), ("failing", 7)]
    assert figures(comparison)["failing"].answered == 0


async def test_a_provider_that_asks_for_a_long_wait_holds_nobody_up(world):
    throttled, _ = await add(world, "throttled"), await add(world, "steady")
    throttled.behaviour.fault, throttled.behaviour.retry_after = "throttled", 120
    began, comparison = world.now(), await compare(world, QUESTIONS[:2])
    assert world.now() - began < 60
    assert (comparison.status, len(throttled.calls), figures(comparison)["throttled"].failed) == ("done", 1, 2)


async def test_a_report_follows_its_providers_through_renames(world):
    await add(world, "first", price=0.002), await add(world, "second", price=0.001)
    queue(world, QUESTIONS[:1])
    await world.change(Provider.objects.get(name="second"), name="cheap")
    comparison = await run_waiting(world)
    deleted = Provider.objects.get(name="first").pk
    Provider.objects.filter(pk=deleted).delete()
    await add(world, "first")
    costs = {name: each.cost_usd for name, each in figures(comparison).items()}
    assert costs == {"cheap": 0.001, f"first #{deleted}": 0.002}


async def test_who_takes_part_and_why_the_others_do_not(world):
    for kind in ("brave", "exa", "firecrawl", "duckduckgo"):
        await world.add(kind)
    await world.add("http", name="unpriced")
    await add(world, "wiki", private=True)
    client = world.gateway.clients.named("console")
    general, papers = (terms.settle(world.gateway, client, (), options) for options in ({}, {"topic": "academic"}))
    assert list(general.providers.values()) == ["brave", "exa", "firecrawl"]
    assert general.notes == ["unpriced is left out: it has no price. Set one, 0 if it is free."]
    assert papers.notes[0] == "brave is left out: it has no topic academic."
    with pytest.raises(SearchError, match="“wiki” cannot be compared"):
        terms.settle(world.gateway, client, ["brave", "wiki"], {})


async def test_reports_are_bounded_in_count_and_in_bytes(world, monkeypatch):
    await add(world, "one"), await add(world, "other")
    monkeypatch.setattr(stored, "MAX_KEPT", 2)
    made = [await compare(world, QUESTIONS[:1]) for _ in range(3)]
    assert list(Comparison.objects.all()) == [made[2], made[1]]
    monkeypatch.setattr(stored, "MAX_BYTES", made[0].size + 100)
    last = await compare(world, QUESTIONS[:1])
    assert list(Comparison.objects.all()) == [last]


async def test_one_whose_job_has_died_ends_as_interrupted(world):
    await add(world, "one"), await add(world, "other")
    queue(world, QUESTIONS[:1])
    stored.claim()
    stored.end_lapsed()
    assert Comparison.objects.get().status == "running"
    Comparison.objects.update(renewed_at=timezone.now() - timedelta(minutes=3))
    stored.end_lapsed()
    assert Comparison.objects.get().status == "interrupted"


@pytest.mark.django_db
def test_an_order_keeps_the_providers_ahead_of_it_and_moves_the_others_behind():
    before = {"ahead": -1, "one": 0, "tied": 0, "other": 5, "last": 7}
    ids = {name: Provider.objects.create(name=name, kind="exa", priority=at).pk for name, at in before.items()}
    priorities.use_order([ids["other"], 9999, ids["one"]])
    after = dict(Provider.objects.filter(kind="exa").values_list("name", "priority"))
    assert after == {"ahead": -1, "other": 0, "one": 1, "tied": 2, "last": 9}
