"""Properties that hold for any sequence of outcomes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from balancer.limits.periods import month_at
from balancer.routing.breaker import BreakerState, CircuitBreaker
from balancer.routing.cooldown import Cooldown
from balancer.routing.hedging import HedgeBudget, LatencyHistory
from providers.errors import Outcome

seconds = st.floats(0, 100)


@given(st.lists(st.tuples(st.sampled_from(["fail", "succeed", "probe", "drop"]), st.integers(0, 2), seconds)))
def test_no_sequence_leaves_a_breaker_stuck(steps):
    breaker, now = CircuitBreaker(), 0.0
    for action, age, pause in steps:
        now += pause
        if action == "fail":
            breaker.fail(breaker.generation - age, now, "down", threshold=2, cooldown=30)
        elif action == "succeed":
            breaker.succeed(breaker.generation - age, now)
        elif action == "drop":
            breaker.drop_probe(now)
        elif breaker.wants_probe(now):
            breaker.begin_probe(now, 11)
            assert not breaker.wants_probe(now)

    assert breaker.closed or breaker.wants_probe(now + 30)
    breaker.succeed(breaker.generation, now + 30)
    assert breaker.closed


def test_a_success_from_before_the_trip_does_not_close_the_breaker():
    breaker = CircuitBreaker()
    before = breaker.generation
    breaker.fail(before, 0, "down", threshold=1, cooldown=30)

    breaker.succeed(before, 1)

    assert breaker.state is BreakerState.OPEN


refusals = st.sampled_from([Outcome.THROTTLED, Outcome.SPENT, Outcome.INVALID])


@given(st.lists(st.tuples(st.sampled_from(["rest", "succeed", "adopt"]), refusals, seconds, seconds, seconds)))
def test_no_sequence_shortens_a_cooldown(steps):
    cooldown, now = Cooldown(), 1000.0
    for action, state, length, took, pause in steps:
        now += pause
        promised = cooldown.until
        if action == "rest":
            cooldown.start(state, "", length, now - took, now)
            promised = max(promised, now + length)
        elif action == "adopt":
            cooldown.adopt(state, "", now + length, now)
        else:
            cooldown.succeed(now - took, now)
        assert promised <= now or (cooldown.until >= promised and not cooldown.ok)


def test_a_throttle_that_repeats_cools_down_longer_but_one_burst_does_not():
    cooldown, lengths = Cooldown(), []
    for _ in range(4):
        now = cooldown.until
        for _ in range(3):
            cooldown.start(Outcome.THROTTLED, "", 2, began=now, now=now)
        lengths.append(cooldown.until - now)

    assert (lengths, cooldown.state) == ([2, 4, 8, 16], Outcome.THROTTLED)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 9), st.floats(0, 4))))
def test_no_sequence_exceeds_the_hedge_budget(steps):
    budget, now, calls, hedges = HedgeBudget(), 0.0, [], []
    for new_calls, wanted, pause in steps:
        now += pause
        for _ in range(new_calls):
            budget.count_call(now)
            calls.append(now)
        for _ in range(wanted):
            if budget.allows(now):
                budget.count_hedge(now)
                hedges.append(now)
                assert sum(at > now - 10 for at in hedges) <= sum(at > now - 10 for at in calls) / 10 + 5


@pytest.mark.parametrize(
    ("latencies", "slow"),
    [([], 3), ([0.01] * 50, 0.3), ([0.5] * 50, 1.5), ([0.1] * 80 + [2] * 20, 3), ([9] * 100 + [0.2] * 100, 0.6)],
)
def test_what_counts_as_slow(latencies, slow):
    history = LatencyHistory()
    for latency in latencies:
        history.add(latency)

    assert history.slow == pytest.approx(slow)


@given(
    st.integers(1_600_000_000, 2_200_000_000),
    st.integers(1, 31),
    st.sampled_from(["UTC", "Asia/Kathmandu", "America/Santiago"]),
)
def test_billing_months_cover_all_time_with_no_gap(moment, day, zone):
    period = month_at(moment, zone, day)
    following = month_at(period.end, zone, day)

    assert period.start <= moment < period.end == following.start
    assert period.name < following.name
