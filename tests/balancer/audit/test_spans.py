import sys

import pytest

from balancer.core.traceparent import parse_traceparent
from balancer.models import AuditSettings
from bowen.doctor.system_checks import tracing
from tests.support.mcp_clients import official_client
from tests.support.services import eventually
from tests.support.spans import PARENT, TRACE, TRACEPARENT, Collector

HEADER = {"traceparent": TRACEPARENT}


@pytest.fixture
async def collector(world, settings, monkeypatch):
    with Collector() as collector:
        await collector.trace(world, settings, monkeypatch)
        yield collector


async def test_a_call_and_its_attempts_go_under_the_callers_span(world, collector):
    tavily, brave = await world.add("tavily"), await world.add("brave")
    tavily.behaviour.fault = "outage"
    reply = await world.http.post("/api/v1/search", json={"query": "tides"}, headers=HEADER)
    await world.restart()

    *attempts, call = collector.spans
    assert (call.name, call.trace, call.parent, call.failed) == ("bowen.search", TRACE, PARENT, False)
    assert (call.attributes["bowen.id"], call.attributes["bowen.query"]) == (reply.json()["id"], "tides")
    assert [(each.name, each.parent, each.failed) for each in attempts] == [
        *[("bowen.attempt tavily", call.id, True)] * len(tavily.calls),
        ("bowen.attempt brave", call.id, False),
    ]
    assert TRACE not in repr([tavily.calls, brave.calls])
    assert not any(key in repr(collector.spans) for key in (*tavily.keys, *brave.keys))


async def test_a_call_with_no_parent_starts_a_trace_that_its_row_names(world, collector):
    await world.many(1)  # there is no provider
    await world.restart()
    (span,) = collector.spans
    assert (span.parent, span.failed, world.rows()[0].options["trace_id"]) == ("", True, span.trace)
    assert span.attributes["error.type"] == world.rows()[0].error.partition(":")[0]


async def test_a_trace_that_its_caller_did_not_sample_is_not_sent(world, collector):
    await world.add("tavily")
    await world.http.post("/api/v1/search", json={"query": "tides"}, headers={"traceparent": TRACEPARENT[:-1] + "0"})
    await world.restart()
    assert (collector.spans, world.rows()[0].options["trace_id"]) == ([], TRACE)


@pytest.mark.parametrize("privacy", ["hashed", "none"])
async def test_spans_keep_to_the_privacy_setting(world, collector, privacy):
    await world.add("tavily")
    await world.change(AuditSettings.load(), privacy=privacy)
    await world.search("tides")
    await world.restart()
    assert len(collector.spans) == 2
    assert "tides" not in repr(collector.spans)


@pytest.mark.parametrize("path", ["api/v1/search", "search", "compat/tavily/search", "compat/perplexity/search"])
async def test_the_audit_keeps_the_trace_id_while_no_spans_are_sent(world, path):
    await world.add("tavily")
    await world.change(AuditSettings.load(), privacy="none")
    await world.http.post(f"/{path}", json={"query": "tides"}, headers=HEADER)
    assert (world.gateway.tracer, world.rows()[0].options["trace_id"]) == (None, TRACE)


@pytest.mark.parametrize(
    "value", [None, 7, "", "tides", TRACEPARENT.upper(), f"00-{'0' * 32}-{PARENT}-01", f"ff-{TRACE}-{PARENT}-01"]
)
def test_a_malformed_traceparent_is_ignored(value):
    assert parse_traceparent(value) is None


def test_doctor_names_a_missing_extra(settings, monkeypatch):
    settings.OTLP_TRACES = True
    monkeypatch.setitem(sys.modules, "balancer.audit.spans", None)
    (result,) = tracing()
    assert (result.level, "[otel]" in result.text) == ("FAIL", True)


async def test_mcp_meta_names_the_parent_on_every_transport(install):
    install.add("tavily")
    with Collector() as collector:
        install.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = collector.url
        server = install.serve()
        for transport in ("mcp", "sse", "stdio"):
            async with official_client(transport, install, server) as client:
                await client.call_tool("web_search", {"query": f"tides {transport}"}, meta=HEADER)
        server.stop()  # it sends what it still holds
        eventually(lambda: len(collector.spans) == 6)
    calls = [each for each in collector.spans if each.name == "bowen.search"]
    assert sorted((each.attributes["bowen.door"], each.trace, each.parent) for each in calls) == [
        (door, TRACE, PARENT) for door in ("mcp", "sse", "stdio")
    ]
