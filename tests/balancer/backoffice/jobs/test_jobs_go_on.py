"""Scheduled work goes on when the clock is set back, and when one of its parts fails."""

from datetime import timedelta

import pytest
from django.utils import timezone

from balancer.backoffice.jobs import cleanup
from balancer.backoffice.jobs.alerts import send_alerts
from balancer.backoffice.jobs.checks import check_due_keys, checks_are_late
from balancer.backoffice.sealing.chain import seal
from balancer.models import Alert, AlertChannel, AuditSettings, Breaker, Chain, Heartbeat, KeyCheck, SearchLog
from balancer.models.health import NEVER
from bowen.demo.simulators import SIMULATORS, SimulatorHost
from bowen.serving.celery import app
from providers.adapters.serper import Serper
from providers.models import Provider
from tests.support.audit_rows import store
from tests.support.webhook import Webhook

pytestmark = pytest.mark.django_db

HOUR = timedelta(hours=1)


@pytest.fixture
def add():
    with SimulatorHost() as host:

        def add(kind):
            simulator = SIMULATORS[kind]()
            Provider.objects.create(name=kind, kind=kind, base_url=host.start(simulator)).add_keys(
                [simulator.new_key()]
            )
            return simulator

        yield add


@pytest.fixture
def webhook():
    with Webhook() as webhook:
        AlertChannel.objects.create(name="ops", url=webhook.url)
        yield webhook


def run(task):
    app.loader.import_default_modules()
    app.tasks[task]()


async def raising(*_):
    raise RuntimeError("a planted secret")


async def giving_nothing(*_):
    return None


@pytest.mark.parametrize(("check", "cause"), [(raising, "RuntimeError"), (giving_nothing, "TypeError")])
def test_a_check_with_a_bug_fails_alone(add, monkeypatch, check, cause):
    monkeypatch.setattr(Serper, "check", check)
    add("serper"), add("tavily")
    check_due_keys()
    errors = dict(KeyCheck.objects.values_list("key__provider__name", "error"))
    assert errors == {"serper": f"the adapter failed ({cause})", "tavily": ""}


def test_a_check_with_a_bug_leaves_its_provider_in_use(add, monkeypatch):
    monkeypatch.setattr(Serper, "check", raising)
    add("serper")
    for _ in range(4):
        KeyCheck.objects.update(checked_at=NEVER)
        check_due_keys()
    assert set(Breaker.objects.values_list("state", "standing")) == {("closed", "ok")}


def test_keys_are_checked_after_the_clock_is_set_back(add):
    tavily = add("tavily")
    check_due_keys()
    KeyCheck.objects.update(checked_at=timezone.now() + HOUR)
    check_due_keys()
    assert len(tavily.checks) == 2


def test_a_check_parks_a_spent_key_after_the_clock_is_set_back(add):
    add("tavily").behaviour.credits = 0
    Breaker.objects.update(standing_changed_at=timezone.now() + HOUR)
    check_due_keys()
    assert Breaker.objects.exclude(key=None).get().standing == "spent"


def test_checks_that_stopped_are_late_after_the_clock_is_set_back():
    check_due_keys()
    Heartbeat.objects.update(at=timezone.now() + HOUR)
    assert checks_are_late()


@pytest.mark.parametrize("tries", [0, 3])
def test_an_alert_is_sent_after_the_clock_is_set_back(webhook, tries):
    Alert.objects.create(event="key_spent", subject="tavily", tries=tries, next_try_at=timezone.now() + HOUR)
    send_alerts()
    assert Alert.objects.get().delivered_to == ["ops"]


def test_a_channel_that_cannot_be_decrypted_stops_no_other(webhook):
    AlertChannel.objects.create(name="broken", url_sealed="not a token")
    Alert.objects.create(event="key_spent", subject="tavily")
    send_alerts()
    assert Alert.objects.get().delivered_to == ["ops"]


def test_retention_is_applied_though_an_earlier_step_fails(monkeypatch):
    monkeypatch.setattr(cleanup, "delete_expired", lambda: 1 / 0)
    AuditSettings.objects.update_or_create(pk=1, defaults={"retention_days": 1})
    store(at=timezone.now() - 48 * HOUR)
    cleanup.clean_up()
    assert not SearchLog.objects.exists()


def test_the_scheduler_finds_a_changed_row_unasked():
    store()
    seal()
    SearchLog.objects.update(query="another")
    run("bowen.verify")
    assert Alert.objects.get().event == "audit_broken"


def test_the_scheduler_verifies_once_a_day():
    store()
    seal()
    times = []
    for age in (0, 23, 25):
        Heartbeat.objects.update(at=timezone.now() - age * HOUR)
        run("bowen.verify")
        times.append(Chain.objects.get().verified_at)
    assert times[0] == times[1] < times[2]
