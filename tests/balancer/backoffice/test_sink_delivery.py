"""Delivery goes on, or says that it does not, whatever the receiver and the clock do."""

from datetime import timedelta
from uuid import UUID

import pytest
from django.utils import timezone

from balancer.backoffice.history import record_event
from balancer.backoffice.sealing.chain import seal
from balancer.backoffice.sinks import delivery
from balancer.backoffice.sinks.delivery import send_events
from balancer.backoffice.sinks.lag import BEHIND_AFTER, lag_of
from balancer.models import Change, Seal, SearchLog, Sink, SinkCursor
from tests.support.audit_rows import store
from tests.support.receivers import HttpReceiver

HOUR = timedelta(hours=1)


@pytest.fixture
def receiver(db):
    with HttpReceiver() as receiver:
        Sink.objects.create(name="siem", url=receiver.url)
        yield receiver


def deliver():
    seal()
    send_events()


def searches(receiver):
    return [each for each in receiver.events if each["type"] == "search"]


def test_delivery_goes_on_after_the_clock_is_set_back(receiver):
    deliver()
    SinkCursor.objects.update(next_try_at=timezone.now() + HOUR)
    (row,) = store()
    deliver()
    assert [each["id"] for each in searches(receiver)] == [row.id]


def test_a_batch_that_another_worker_has_claimed_is_left_to_it(receiver):
    deliver()
    SinkCursor.objects.update(next_try_at=timezone.now() + timedelta(seconds=30))
    store()
    deliver()
    assert searches(receiver) == []


def test_a_failing_sink_falls_behind_after_the_clock_is_set_back(receiver):
    receiver.status = 503
    seal()
    Seal.objects.update(created_at=timezone.now() + HOUR)
    for _ in range(19):  # the waits between them add up to 330 s
        SinkCursor.objects.update(next_try_at=timezone.now())
        send_events()
    assert lag_of(Sink.objects.get()) > BEHIND_AFTER


def test_rows_that_nothing_seals_count_as_lag(receiver):
    deliver()
    Sink.objects.update(created_at=timezone.now() - 2 * HOUR)
    store(at=timezone.now() - HOUR)
    assert lag_of(Sink.objects.get()) >= HOUR


def test_a_receiver_that_answers_413_gets_every_event_in_smaller_bodies(receiver):
    receiver.most_bytes = 10_000
    rows = store(200, query="tides " * 100)
    deliver()
    assert sorted((each["id"], each["query"]) for each in searches(receiver)) == sorted((r.id, r.query) for r in rows)


def test_an_event_too_large_by_itself_goes_without_its_longest_field(receiver):
    receiver.most_bytes = 2000
    store(query="tides " * 30, urls=["https://example.com/" + "a" * 3000])
    deliver()
    (event,) = searches(receiver)
    assert (event["query"], event["omitted"], "urls" in event) == ("tides " * 30, ["urls"], False)


def test_a_receiver_that_answers_413_to_everything_loses_no_event(receiver):
    receiver.most_bytes = 0
    store(query="tides " * 30)
    deliver()
    assert SinkCursor.objects.values_list("seal", "error").get() == (0, "HTTP 413")


def test_splunk_is_given_a_channel(receiver):
    Sink.objects.update(kind="splunk_hec")
    deliver()
    ((_, headers, _),) = receiver.requests
    assert UUID(headers["x-splunk-request-channel"])


def test_a_sink_that_crashes_delays_no_other(receiver, monkeypatch):
    send = delivery.send
    monkeypatch.setattr(delivery, "send", lambda sink, events: send(sink, events) if sink.name == "siem" else 1 / 0)
    Sink.objects.create(name="a-first-one", url=receiver.url)
    store()
    deliver()
    errors = dict(SinkCursor.objects.values_list("sink__name", "error"))
    assert (len(searches(receiver)), errors) == (1, {"a-first-one": "ZeroDivisionError", "siem": ""})


def test_a_history_entry_whose_number_is_used_again_has_another_id(receiver):
    entry = record_event("export", SearchLog)
    deliver()
    Change.objects.filter(pk=entry.pk).update(timestamp=timezone.now() + HOUR)  # the entry that a restore puts there
    SinkCursor.objects.update(seal=0)
    send_events()
    assert len({each["id"] for each in receiver.events if each.get("event") == "export"}) == 2
