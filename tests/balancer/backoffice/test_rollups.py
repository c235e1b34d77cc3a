import math
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.utils import timezone

from balancer.audit.rows import store_rows
from balancer.audit.spool import replay, spool_rows
from balancer.backoffice.aggregates import Aggregates
from balancer.backoffice.jobs.cleanup import clean_up
from balancer.backoffice.rollups import roll_up, stats
from balancer.models import AuditSettings, RollUp, SearchLog
from tests.support.audit_rows import row, store

NOON = datetime(2026, 4, 30, 12, 30, tzinfo=UTC)


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai", "America/Los_Angeles"])
def test_a_day_rolled_up_twice_is_counted_once_in_any_zone(db, zone):
    for hour in (0, 3, 7, 8, 15, 16, 23):
        store(at=NOON.replace(hour=hour))
    with timezone.override(zone):
        roll_up(), roll_up()
        week = stats("week", NOON)
    assert [bucket.aggregates.searches for bucket in week.buckets] == [0, 0, 0, 0, 0, 0, 7]
    assert week.buckets[-1].start == datetime(2026, 4, 30, tzinfo=UTC)


def test_figures_are_current_when_the_job_has_never_run(db):
    for days in (0, 1, 6, 7, 29, 30):
        store(at=NOON - timedelta(days=days))
    assert [stats(span, NOON).totals.searches for span in ("day", "week", "month")] == [1, 3, 5]
    assert [len(stats(span, NOON).buckets) for span in ("day", "week", "month")] == [24, 7, 30]


def test_a_late_row_is_counted_once_in_its_own_hour(db, tmp_path):
    earlier = NOON - timedelta(hours=3)
    stored = store(at=earlier)
    store(at=NOON)
    roll_up()
    spool_rows(tmp_path, [*stored, row(earlier)])  # a write that timed out can be in both places
    replay(tmp_path)
    assert [bucket.aggregates.searches for bucket in stats("day", NOON).buckets[-4:]] == [2, 0, 0, 1]


def test_processes_that_roll_up_at_once_count_each_row_once(transactional_db):
    def work(_):
        roll_up()
        connection.close()

    store(4500)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    assert stats("day").totals.searches == 4500


def test_refusals_are_no_failures_and_cache_hits_save_money(db):
    store(2, cost=0.01), store(cached=True, called="", saved=0.01, latency_ms=1)
    for outcome in ("failed", "refused", "cancelled"):
        store(outcome=outcome, provider="", called="")
    totals = stats("day").totals
    assert (totals.searches, totals.success, totals.cache_hits, totals.spend, totals.saved) == (6, 0.75, 1, 0.02, 0.01)
    assert (Aggregates().success, Aggregates().p50) == (None, None)


def test_percentiles_over_many_buckets_are_within_a_twentieth(db):
    rng = random.Random(1)
    latencies = sorted(round(rng.lognormvariate(6, 1)) for _ in range(1000))
    store_rows([row(NOON - timedelta(days=rng.randrange(30)), latency_ms=each) for each in latencies])
    totals = stats("month", NOON).totals
    assert math.isclose(totals.p50, latencies[499], rel_tol=0.05)
    assert math.isclose(totals.p95, latencies[949], rel_tol=0.05)


async def test_each_provider_bears_its_own_cost_and_failures(world):
    tavily, _ = await world.add("tavily", price=0.01), await world.add("brave", price=0.002)
    await world.search(mode="merge")
    tavily.keys.clear()
    await world.search(client="app")

    day = stats("day")

    shown = {name: (each.searches, each.success, each.spend) for name, each in day.by_provider.items()}
    assert shown == {"tavily": (2, 0.5, 0.01), "brave": (2, 1, 0.004)}
    assert (day.totals.success, day.totals.spend) == (1, pytest.approx(0.014))
    assert {name: each.searches for name, each in day.by_client.items()} == {"anonymous": 1, "app": 1}


def test_figures_outlive_retention_and_hold_no_query(db):
    store(3, timezone.now() - timedelta(days=10), query="merger", end_user="ada"), store()
    clean_up()
    assert SearchLog.objects.count() == 4  # kept until an operator says otherwise
    store(at=timezone.now() - timedelta(days=12))
    AuditSettings.objects.update_or_create(pk=1, defaults={"retention_days": 7})

    clean_up()

    assert (SearchLog.objects.count(), stats("month").totals.searches) == (1, 5)
    assert not any(word in str(list(RollUp.objects.values())) for word in ("merger", "ada"))
