"""What matches, who may record and replay, and the limits."""

import asyncio
from datetime import UTC, datetime

import pytest
from django.db import OperationalError

from balancer.backoffice.erase import apply_retention, erase
from balancer.models import AuditSettings, Client, RecordedCall, Recording
from balancer.recordings import limits, rows
from bowen.demo.simulators.messages import json_reply
from tests.support.recordings import SEARCH, as_client, ask, exported, found

pytestmark = pytest.mark.fake_clock


@pytest.fixture
async def tavily(world):
    await as_client(world)
    return await world.add("tavily")


async def test_a_replay_has_its_own_id_and_no_cost(world, tavily):
    first, again = await ask(world), await ask(world)
    assert found(again) == found(first) and len(tavily.calls) == 1
    assert (again["attempts"], again["cached"], again.get("cost_usd", 0)) == ([], True, 0)
    assert [(str(row.id), row.options["replayed"], row.cost > 0) for row in world.rows()] == [
        (first["id"], False, True),
        (again["id"], True, False),
    ]


async def test_a_call_that_names_no_recording_opens_no_connection_for_one(world, tavily):
    await ask(world, recording=None)
    assert world.gateway.recordings._database is None
    assert not Recording.objects.exists() and "replayed" not in world.rows()[0].options


@pytest.mark.parametrize(
    ("fields", "differs"),
    [
        ({"timeout": 3, "cache": True, "max_results": "5", "topic": "GENERAL", "unknown": 1}, None),
        ({"exclude_domains": "b.example, a.example"}, None),
        ({"query": " spring   tides "}, None),
        ({"query": "Spring tide"}, "query"),
        ({"max_results": 6, "time_range": "day"}, "max_results, time_range"),
        ({"exclude_domains": None}, "exclude_domains"),
    ],
)
async def test_what_matches_and_what_a_miss_says(world, tavily, fields, differs):
    usual = {"query": "spring tides", "exclude_domains": ["a.example", "b.example"]}
    for query in ("kiln glaze", "spring tides", "潮汐"):
        await ask(world, **usual | {"query": query})
    reply = await ask(world, **usual | fields, replay=True, status=404 if differs else 200)
    assert len(tavily.calls) == 3
    if differs:
        assert reply["code"] == "not_recorded"
        assert reply["message"].endswith(
            f'The nearest recorded call is search "spring tides", which differs in: {differs}.'
        )
        assert world.rows()[-1].outcome == "refused"


async def test_a_call_with_other_defaults_is_recorded_beside_the_first(world, tavily):
    assert (await ask(world))["total_count"] == 5
    await world.change(Client.objects.get(), defaults={"max_results": 2})
    assert (await ask(world, replay=True))["total_count"] == 5
    assert [(await ask(world, **fields))["total_count"] for fields in ({}, {"max_results": 5}, {"replay": True})] == [
        2,
        5,
        2,
    ]
    assert len(tavily.calls) == 2


async def test_a_field_names_the_recording_over_a_header_but_cannot_undo_a_replay(world, tavily):
    await ask(world, headers={"X-Bowen-Recording": "other"})
    assert [each.name for each in Recording.objects.all()] == ["run"]
    await ask(world, "waves", replay=False, headers={"X-Bowen-Replay": "true"}, status=404)


@pytest.mark.parametrize(
    ("fields", "headers", "field"),
    [
        ({"recording": None, "replay": True}, {}, "recording"),
        ({"recording": "x" * 201}, {}, "recording"),
        ({"recording": ["run"]}, {}, "recording"),
        ({"recording": "\x00"}, {}, "recording"),
        ({}, {"X-Bowen-Recording": "x" * 201}, "recording"),
        ({}, {"X-Bowen-Replay": "perhaps"}, "replay"),
    ],
)
async def test_bad_input_buys_nothing(world, tavily, fields, headers, field):
    assert (await ask(world, headers=headers, status=400, **fields))["field"] == field
    assert not tavily.calls


async def test_a_passed_on_field_that_a_file_cannot_hold_buys_nothing(world, tavily):
    arguments = {"query": "tides", "recording": "run", "odd": 10**30}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "search", "arguments": arguments}}
    assert "cannot be recorded" in (await world.http.post("/api/mcp", json=call)).text
    assert not tavily.calls


async def test_a_failure_is_not_recorded(world, tavily):
    tavily.behaviour.fault = "outage"
    await ask(world, status=502)
    assert not Recording.objects.exists()


async def test_identical_calls_at_once_all_get_what_a_replay_will(world, tavily):
    tavily.behaviour.latency = 1
    hits = [{"title": "T", "url": f"https://sea.example/{number}", "content": "Tides."} for number in range(3)]
    tavily.behaviour.canned = [json_reply({"results": [hit]}) for hit in hits]
    replies = await asyncio.gather(*(ask(world, timeout=10 + number) for number in range(3)))
    assert len(tavily.calls) == 3 and RecordedCall.objects.count() == 1
    assert [found(each) for each in replies] == [found(await ask(world, replay=True))] * 3
    assert all(each["attempts"] for each in replies)


async def test_a_recording_is_its_clients_alone_and_follows_its_name(world, tavily):
    await ask(world)
    await world.change(Client.objects.get(), name="renamed")
    await ask(world, replay=True)
    await as_client(world, "app")
    assert "tides" not in (await ask(world, replay=True, status=404))["message"]
    Client.objects.get(name="renamed").delete()
    assert not RecordedCall.objects.exists()


async def test_a_replay_checks_the_allowed_providers_and_the_limits_again(world, tavily):
    await world.add("brave")
    await ask(world)
    await world.change(Client.objects.get(), allowed_providers=["brave"])
    for replay in (True, False):
        assert "may not use the provider tavily" in (await ask(world, replay=replay, status=403))["message"]
    await world.change(Client.objects.get(), allowed_providers=["tavily"], daily_limit=0)
    await ask(world, status=429)


async def test_anonymous_cannot_record(world, tavily):
    del world.http.headers["authorization"]
    assert "token" in (await ask(world, status=403))["message"]
    assert (await world.http.post(SEARCH, json={"query": "a"}, headers={"X-Bowen-Recording": "run"})).status_code == 403
    assert not tavily.calls and not Recording.objects.exists()


@pytest.mark.parametrize("privacy", ["hashed", "none"])
async def test_recording_needs_leave_where_the_audit_keeps_no_text(world, tavily, privacy):
    await ask(world, "before")
    await world.change(AuditSettings.load(), privacy=privacy)
    assert "allow_recordings" in (await ask(world, status=403))["message"]
    await ask(world, "before")
    await ask(world, "missed", replay=True, status=404)
    assert len(tavily.calls) == 1
    assert [(row.options, row.error) for row in world.rows()[2:]] == [
        ({"cache": False, "replayed": True}, ""),
        ({"cache": False, "replayed": False}, "not_recorded"),
    ]
    await world.change(AuditSettings.load(), allow_recordings=True)
    await ask(world)
    assert RecordedCall.objects.count() == 2


@pytest.mark.parametrize(("limit", "name"), [("MAX_CALLS", "run"), ("MAX_RECORDINGS_A_CLIENT", "second")])
async def test_past_a_count_a_call_is_refused_before_it_is_bought(world, tavily, monkeypatch, limit, name):
    monkeypatch.setattr(limits, limit, 1)
    await ask(world)
    error = await ask(world, "waves", recording=name, status=409)
    assert error["code"] == "recording_full" and "at most 1 " in error["message"]
    await ask(world)
    assert len(tavily.calls) == Recording.objects.count() == 1


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_BYTES_A_CLIENT"])
async def test_a_reply_too_large_to_record_is_served_with_a_note(world, tavily, monkeypatch, limit):
    await ask(world)
    size = Recording.objects.get().size
    assert size == len(exported().partition(b"\n")[2])
    monkeypatch.setattr(limits, limit, size + 100)
    reply = await ask(world, "waves")
    assert reply["results"] and reply["notes"][-1].startswith("This call was not recorded. There is no room")
    assert (Recording.objects.get().size, RecordedCall.objects.count()) == (size, 1)
    monkeypatch.setattr(limits, limit, size)
    await ask(world, "waves", status=409)


async def test_without_the_database_nothing_is_bought_and_nothing_bought_is_lost(world, tavily, monkeypatch):
    def fail(*_):
        raise OperationalError

    monkeypatch.setattr(rows, "add", fail)
    assert "database is unavailable" in (await ask(world))["notes"][-1]
    monkeypatch.setattr(rows, "entries", fail)
    assert (await ask(world, status=503))["code"] == "recordings_unavailable"
    assert len(tavily.calls) == 1


async def test_erase_covers_recorded_calls_and_retention_does_not(world, tavily):
    world.set_time(datetime(2020, 1, 1, tzinfo=UTC))
    await ask(world, "old")
    world.set_time(datetime(2021, 1, 1, tzinfo=UTC))
    await ask(world, "ada's", headers={"X-Bowen-User": "ada"})
    await ask(world, "kept")
    await as_client(world, "other")
    await ask(world, "other's", recording="theirs")
    await world.change(AuditSettings.load(), retention_days=1)
    apply_retention()
    assert (len(world.rows()), RecordedCall.objects.count()) == (0, 4)

    assert "recorded_calls" not in erase(end_user=" ").additional_data["facts"]
    for filters in ({"end_user": "ada"}, {"before": datetime(2020, 6, 1, tzinfo=UTC)}, {"client": "other"}):
        assert erase(**filters).additional_data["facts"]["recorded_calls"] == 1
    [left], [line] = Recording.objects.all(), exported().splitlines(keepends=True)[1:]
    assert b'"query":"kept"' in line and (left.call_count, left.size) == (1, len(line))
    erase()
    assert not Recording.objects.exists()
