import pytest
from prometheus_client import REGISTRY

from balancer.backoffice.rollups import stats
from balancer.backoffice.spend import GROUPINGS, report
from balancer.core.callers import Caller, ClientConfig
from balancer.core.request import SearchRequest, parse
from balancer.core.trials import COMPARE, TRIAL_DOORS
from balancer.pipeline import search
from tests.support.audit_rows import store


@pytest.mark.django_db
def test_a_trial_adds_its_cost_and_nothing_else():
    calls = [{"provider": "exa", "outcome": "outage"}, {"provider": "tavily", "outcome": "ok", "cost": 0.25}]
    store(cost=1.0)
    for door in TRIAL_DOORS:
        store(door=door, client="console", outcome="failed", provider="", attempts=calls[:1], called=",exa,")
        store(door=door, client="console", cost=0.25, attempts=calls, called=",exa,tavily,", end_user="ada")
    day, spent = stats("day"), 1 + 0.25 * len(TRIAL_DOORS)
    for sums in (day.totals, day.by_provider["tavily"]):
        assert (sums.searches, sums.served, sums.failed, sum(sums.latencies), sums.spend) == (1, 1, 0, 1, spent)
    assert day.by_provider["exa"].failed == 0
    for by in GROUPINGS:
        lines = report(by).lines
        assert (sum(line.searches for line in lines), sum(line.spend for line in lines)) == (1, spent)


@pytest.mark.fake_clock
async def test_a_trial_is_audited_and_is_in_no_search_metric(world):
    def counted():
        timed = (sample for metric in REGISTRY.collect() for sample in metric.samples)
        return sum(each.value for each in timed if "search" in each.name and each.name.endswith(("_total", "_count")))

    await world.add("tavily")
    before = counted()
    await search(world.gateway, parse(SearchRequest, {"query": "tides"}), Caller(ClientConfig("console"), COMPARE))
    assert ([(row.door, row.cost) for row in world.rows()], counted()) == ([(COMPARE, 0.008)], before)
    await world.search()
    assert counted() > before
