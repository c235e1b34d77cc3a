import re
from datetime import timedelta

import pytest
import yaml
from django.utils import timezone

from balancer.audit import refused_access
from balancer.backoffice.erase import erase
from balancer.backoffice.jobs.cleanup import clean_up
from balancer.backoffice.sealing.chain import seal
from balancer.backoffice.sealing.verify import verify
from balancer.backoffice.sinks.delivery import send_events
from balancer.backoffice.sinks.lag import publish_lags
from balancer.core import metrics
from balancer.models import Alert, AuditSettings, Change, RefusedAccess, Seal, Sink, SinkCursor
from bowen.config.errors import SettingsError
from bowen.config.importer import import_settings
from bowen.config.yaml_file import read_yaml
from bowen.encrypted_values import encrypted_values
from tests.proxies.certificates import PrivateCa
from tests.support.audit_rows import store
from tests.support.console import log_in, staff
from tests.support.receivers import HttpReceiver, SyslogReceiver

SINKS = "/admin/bowen_balancer/sink/"
AWKWARD = '潮汐"}\n{"type":"seal"}\r\n<110>1 - - - - - - \u2028\x85'
SECRET = "planted-secret"


def deliver():
    seal()
    SinkCursor.objects.update(next_try_at=timezone.now())
    send_events()


def of_type(events, name):
    return [each for each in events if each["type"] == name]


@pytest.fixture
def receiver(transactional_db):
    refused_access.store()  # what earlier tests left
    with HttpReceiver() as receiver:
        Sink.objects.create(name="siem", url=receiver.url, headers={"X-Key": SECRET})
        yield receiver


async def test_every_type_of_event_arrives_with_no_secret(receiver, world):
    await world.add("tavily")
    reply, _ = await world.search("tides"), await staff(world)
    for _ in range(2):
        await world.http.get("/status", headers={"x-api-key": SECRET})
    await log_in(world.http, "superuser", SECRET)
    await log_in(world.http, SECRET, SECRET)
    await world.restart()
    deliver()
    erase(client="anonymous")
    deliver()

    events, (_, headers, _) = receiver.events, receiver.requests[0]
    assert (headers["content-type"], headers["x-key"]) == ("application/x-ndjson", SECRET)
    assert [(each["id"], each["query"], each["called"]) for each in of_type(events, "search")] == [
        (reply.id, "tides", ["tavily"])
    ]
    assert len(of_type(events, "change")) == Change.objects.count()
    assert sum(each["count"] for each in of_type(events, "refused_token")) == 2
    assert [each["user"] for each in of_type(events, "refused_login")] == ["superuser", ""]
    assert [each["id"] for each in of_type(events, "seal")] == [f"{s.number}:{s.mac}" for s in Seal.objects.reverse()]
    assert len({each["id"] for each in events}) == len(events)
    assert SECRET not in str(events)


def test_splunk_gets_its_envelope_and_token(db):
    with HttpReceiver() as receiver:
        Sink.objects.create(name="splunk", kind="splunk_hec", url=receiver.url, token=SECRET)
        (row,) = store(query=AWKWARD)
        deliver()
    ((path, headers, _),) = receiver.requests
    (sent,) = [each for each in receiver.events if each["sourcetype"] == "bowen:search"]
    assert (path, headers["authorization"]) == ("/services/collector/event", f"Splunk {SECRET}")
    assert (sent["event"]["query"], sent["time"]) == (AWKWARD, pytest.approx(row.created_at, abs=0.001))


@pytest.mark.parametrize("tls", [False, True])
def test_syslog_counts_as_delivered_only_once_it_is_read(db, tmp_path, monkeypatch, tls):
    ca = PrivateCa(tmp_path)
    with SyslogReceiver(ca.server_context() if tls else None) as receiver:
        Sink.objects.create(name="syslog", kind="syslog", url=receiver.url)
        store(300, query=AWKWARD)
        receiver.reads = False
        deliver()
        assert SinkCursor.objects.get().error == "SSLCertVerificationError" or not tls
        monkeypatch.setenv("SSL_CERT_FILE", str(ca.ca_file))
        deliver()
        assert SinkCursor.objects.get().seal == 0
        receiver.reads = True
        deliver()
    assert SinkCursor.objects.get().seal == Seal.objects.count()
    assert [each["query"] for each in of_type(receiver.events, "search")] == [AWKWARD] * 300
    assert re.match(r"<110>1 \d{4}-\S+Z \S+ bowen - seal - \{", receiver.messages[-1])


@pytest.mark.parametrize("status", [503, 307])
def test_an_outage_loses_nothing_and_shows_as_lag(receiver, status):
    def lag():
        publish_lags()
        return metrics.registry().get_sample_value("bowen_sink_lag_seconds", {"sink": "siem"})

    rows, receiver.status = store(1200, query="tides " * 200), status
    deliver()
    assert (SinkCursor.objects.get().error, Alert.objects.count()) == (f"HTTP {status}", 0)
    for model in (Seal, Sink):
        model.objects.update(created_at=timezone.now() - timedelta(minutes=6))
    deliver(), deliver()
    assert lag() >= 360

    receiver.status = 200
    deliver(), deliver()
    assert sorted(each["id"] for each in of_type(receiver.events, "search")) == sorted(row.id for row in rows)
    assert max(len(body) for _, _, body in receiver.requests) <= 500_000
    assert ([alert.event for alert in Alert.objects.order_by("pk")], lag()) == (["sink_behind", "sink_back"], 0)


@pytest.mark.parametrize("privacy", ["hashed", "none"])
async def test_rows_are_sent_as_todays_privacy_setting_allows(receiver, world, privacy):
    await world.add("tavily")
    attempts = [{"provider": "tavily", "outcome": "refused", "detail": "xyzzy"}]
    store(query="xyzzy", error="bad: xyzzy", attempts=attempts, urls=["xyzzy"], options='{"domains": "xyzzy"}')
    await world.change(AuditSettings.load(), privacy=privacy)
    await world.search("xyzzy")
    deliver()

    assert "xyzzy" not in str(receiver.events)
    assert [each["query"] for each in of_type(receiver.events, "search")] == [world.rows()[-1].query] * 2


def test_a_flood_of_refusals_is_a_few_rows_which_expire_with_a_receipt(receiver):
    for number in range(1000):
        refused_access.note("token", f"address {number}")
    refused_access.store()
    counts = list(RefusedAccess.objects.values_list("count", flat=True))
    assert (len(counts), sum(counts)) == (refused_access.MAX_NAMED + 1, 1000)

    RefusedAccess.objects.update(created_at=timezone.now() - timedelta(days=31))
    seal()
    clean_up()
    Sink.objects.update(enabled=False)
    refused_access.note("token", "nobody asks")
    refused_access.store()
    assert (RefusedAccess.objects.count(), verify().findings, verify().deleted) == (0, [], len(counts))


def load(tmp_path, *sinks):
    (tmp_path / "bowen.yaml").write_text(yaml.safe_dump({"audit": {"sinks": list(sinks)}}))
    return import_settings(read_yaml(tmp_path / "bowen.yaml"), serving=True)


def test_the_file_adds_changes_and_pauses_sinks(db, tmp_path):
    http = {"kind": "http", "url": f"http://127.0.0.1:1/{SECRET}", "headers": {"X-Key": SECRET}}
    splunk = {"kind": "splunk_hec", "url": "http://127.0.0.1:1", "token": SECRET, "name": "splunk"}
    assert load(tmp_path, http, splunk, http) == []
    assert [sink.name for sink in Sink.objects.all()] == ["http-127-0-0-1", "http-127-0-0-1-2", "splunk"]
    assert SECRET not in str([*Sink.objects.values(), *Change.objects.values()])
    assert sum(value.model is Sink for value in encrypted_values()) == 6  # which is what `rotate_keys` rotates

    assert load(tmp_path, {"kind": "http", "url": http["url"], "headers": {}}) == []
    assert [(sink.enabled, bool(sink.headers)) for sink in Sink.objects.all()] == [(1, 0), (0, 1), (0, 0)]
    load(tmp_path, splunk)
    assert Sink.objects.get(enabled=True).token == SECRET


@pytest.mark.parametrize(
    ("entry", "field"),
    [
        ({"kind": "kafka"}, "kind"),
        ({"url": f"ftp://me:{SECRET}@host"}, "url"),
        ({"url": "http://[oops"}, "url"),
        ({"kind": "syslog", "url": "tcp://host"}, "url"),
        ({"headers": {"X-Key": f"{SECRET}\r\nHost: x"}}, "headers"),
        ({"headers": {f"X-Key:{SECRET}": None}}, "headers"),
        ({"token": SECRET}, "token"),
    ],
)
def test_a_bad_entry_names_its_line_and_no_secret(db, tmp_path, entry, field):
    with pytest.raises(SettingsError, match=rf"line \d, audit.sinks.0.{field}: ") as error:
        load(tmp_path, {"kind": "http", "url": "http://127.0.0.1:1"} | entry)
    assert SECRET not in str(error.value)


async def test_a_superuser_adds_tests_and_edits_a_sink(world):
    admin = await staff(world)
    with HttpReceiver() as receiver:
        page = await admin.submit(f"{SINKS}add/", name="siem", url=f"{receiver.url}/{SECRET}", headers="no colon")
        assert "Name: value" in page.errors and SECRET not in page.html
        page = await admin.save(page, headers=f"X-Key: {SECRET}")
        assert receiver.url in page.text and SECRET not in page.html
        one = f"{SINKS}{Sink.objects.get().pk}/"

        await admin.submit(f"{one}change/", name="renamed")
        assert "A test was sent to renamed" in (await admin.post(f"{one}run/test/")).text
        await admin.submit(f"{one}change/", forget="on")
        await admin.post(f"{one}run/test/")
        assert [(path, headers["x-key"]) for path, headers, _ in receiver.requests] == [
            (f"/{SECRET}", SECRET),
            (f"/{SECRET}", None),
        ]
        receiver.status = 401
        deliver()
        assert "HTTP 401" in (await admin.get(SINKS)).text
    await admin.post(f"{one}delete/", post="yes")
    assert not Sink.objects.exists()
