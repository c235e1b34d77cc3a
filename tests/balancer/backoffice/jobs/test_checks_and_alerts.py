from datetime import UTC, datetime, timedelta

import httpx
import pytest
from django.utils import timezone

from balancer.backoffice.jobs.alerts import send_alerts
from balancer.backoffice.jobs.checks import check_due_keys, checks_are_late
from balancer.backoffice.jobs.forecast import credits_of_keys, warn_of_shortfalls
from balancer.limits.periods import month_at
from balancer.models import Alert, AlertChannel, Breaker, KeyCheck, Usage
from balancer.models.health import NEVER
from bowen.demo.simulators import SIMULATORS, SimulatorHost
from providers.models import ApiKey, Provider
from tests.support.webhook import Webhook

pytestmark = pytest.mark.django_db


@pytest.fixture
def add():
    with SimulatorHost() as host:

        def add(kind, **fields):
            simulator = SIMULATORS[kind]()
            provider = Provider.objects.create(name=kind, kind=kind, base_url=host.start(simulator), **fields)
            provider.add_keys([simulator.new_key()])
            return simulator

        yield add


def check_again():
    KeyCheck.objects.update(checked_at=NEVER)
    check_due_keys()


def key_row():
    return Breaker.objects.exclude(key=None).get()


def events():
    return list(Alert.objects.order_by("pk").values_list("event", flat=True))


def test_a_check_runs_once_an_interval_and_never_searches(add):
    tavily, brave = add("tavily", check_interval=1), add("brave")
    assert checks_are_late()

    check_due_keys()
    KeyCheck.objects.update(checked_at=timezone.now() - timedelta(seconds=30))  # Tavily allows one a minute
    check_due_keys()

    assert (len(tavily.checks), tavily.call_count, brave.call_count, checks_are_late()) == (1, 0, 0, False)


def test_a_check_parks_a_spent_key_and_revives_it_with_one_alert_each(add):
    behaviour = add("tavily").behaviour
    behaviour.credits = 0
    check_again()
    check_again()
    assert key_row().standing == "spent"

    behaviour.credits = 40
    check_again()
    check_again()

    assert (key_row().standing, KeyCheck.objects.get().remaining) == ("ok", 40)
    assert events() == ["key_spent", "key_back"]


def test_a_lagging_balance_revives_a_key_only_once(add):
    add("tavily").behaviour.credits = 7
    states = []
    for _ in range(2):
        row = key_row()
        row.set_cooldown("spent", "HTTP 432", timezone.now() + timedelta(days=3))
        row.save()
        check_again()
        states.append(key_row().standing)

    assert states == ["ok", "spent"]


def test_a_check_marks_a_rejected_key_without_quoting_it_and_clears_it(add):
    tavily = add("tavily")
    tavily.behaviour.fault, tavily.behaviour.echo_key = "invalid", True
    check_again()
    assert key_row().standing == "invalid"
    assert next(iter(tavily.keys)) not in key_row().standing_reason + KeyCheck.objects.get().error

    tavily.behaviour.fault = None
    check_again()
    assert key_row().standing == "ok"


def test_a_throttled_usage_endpoint_says_nothing_of_the_key(add):
    add("tavily").behaviour.fault = "throttled"
    for _ in range(4):
        check_again()

    assert (key_row().standing, events()) == ("ok", [])


def test_failed_checks_open_the_breaker_and_a_good_one_closes_it(add):
    behaviour, states = add("tavily").behaviour, []
    for behaviour.fault in ("outage", "outage", "outage", "outage", None):
        check_again()
        states.append(Breaker.objects.get(key=None).state)

    assert states == ["closed", "closed", "open", "open", "closed"]
    assert events() == ["provider_down", "provider_back"]


@pytest.mark.parametrize(("probe_due_in", "state"), [(20, "open"), (-120, "open"), (-1000, "closed")])
def test_a_check_closes_a_breaker_only_when_no_search_is_probing_it(add, probe_due_in, state):
    add("tavily")
    row = Breaker.objects.get(key=None)
    row.set_state("open", "HTTP 500", timezone.now() + timedelta(seconds=probe_due_in))
    row.save()

    check_again()

    assert Breaker.objects.get(key=None).state == state


@pytest.fixture
def tenth_of_april(monkeypatch):
    now = datetime(2026, 4, 11, tzinfo=UTC)
    monkeypatch.setattr(timezone, "now", lambda: now)
    return now


def test_use_outside_bowen_counts_toward_the_limit(add, tenth_of_april):
    tavily = add("tavily")
    for _ in range(3):
        headers = {"authorization": f"Bearer {next(iter(tavily.keys))}"}
        httpx.post(f"{tavily.url}/search", json={"query": "tides"}, headers=headers).raise_for_status()

    check_again()

    assert Usage.objects.get().amount == 3


@pytest.mark.parametrize(("used", "warnings"), [(300, 0), (500, 1)])
def test_a_forecast_warns_once_when_credit_will_not_last(add, tenth_of_april, used, warnings):
    add("brave", monthly_limit=1000)
    ApiKey.objects.update(created_at=tenth_of_april - timedelta(days=60))
    Usage.objects.create(
        scope=ApiKey.objects.get().scope, period=month_at(tenth_of_april.timestamp()).name, used=used * 10**6
    )

    warn_of_shortfalls()
    warn_of_shortfalls()

    assert events() == ["credit_low"] * warnings
    assert next(credits_of_keys()).runs_out_at == (tenth_of_april + timedelta(days=10) if warnings else None)


def test_an_alert_reaches_each_channel_once_even_if_one_fails_at_first(settings):
    with Webhook() as steady, Webhook() as flaky:
        settings.BOWEN_ALERT_URLS = [steady.url]
        AlertChannel.objects.create(name="chat", url=flaky.url)
        Alert.objects.create(event="key_spent", subject="tavily ...1234", detail="HTTP 432")
        flaky.status = 500
        send_alerts()
        send_alerts()
        flaky.status = 200
        Alert.objects.update(next_try_at=timezone.now())
        send_alerts()

    assert [message["title"] for message in steady.messages] == ["Bowen: Key out of credit: tavily ...1234"]
    assert (len(flaky.messages), Alert.objects.get().next_try_at) == (2, None)


def test_a_key_that_only_searches_reject_is_revived_once(add):
    add("tavily")
    for _ in range(4):
        row = key_row()
        row.set_cooldown("invalid", "HTTP 401", timezone.now() + timedelta(hours=1))
        row.save()
        check_again()

    assert events() == ["key_invalid", "key_back", "key_invalid"]
