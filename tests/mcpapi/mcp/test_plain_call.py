import json
from dataclasses import replace

import pytest

from mcpapi.mcp import plain_call, streamable
from mcpapi.tools.toolsets import tools_of
from tests.support.replies import LATEST, PREFIX, ROUTING, in_an_envelope, tool_call

pytestmark = pytest.mark.fake_clock

SEARCH = {"query": "潮汐 tides", "cache": False}


@pytest.fixture
def sdk_calls(monkeypatch):
    calls, manager = [], streamable.StreamableHTTPSessionManager
    monkeypatch.setattr(streamable, "StreamableHTTPSessionManager", lambda *a, **k: calls.append(1) or manager(*a, **k))
    return calls


def comparable(reply):
    body = reply.json()
    for name in ("id", "latency_ms"):
        body["result"].get("structuredContent", {}).pop(name, None)
    return reply.status_code, reply.headers["content-type"], body


@pytest.mark.parametrize("revision", [None, *plain_call.HANDSHAKE_REVISIONS, LATEST])
async def test_a_plain_call_gets_the_reply_that_the_sdk_gives(world, sdk_calls, monkeypatch, revision):
    await world.add("tavily")
    headers = ROUTING if revision == LATEST else {"mcp-protocol-version": revision} if revision else {}

    for arguments, call_id in ((SEARCH, 7), (SEARCH, "七"), ({"query": ""}, -1)):
        message = tool_call(arguments, id=call_id)
        message = in_an_envelope(message) if revision == LATEST else message
        sdk_calls.clear()

        ours = await world.http.post("/mcp", json=message, headers=headers)
        assert not sdk_calls
        with monkeypatch.context() as patch:
            patch.setattr(streamable, "read_plain_call", lambda *_: None)
            theirs = await world.http.post("/mcp", json=message, headers=headers)

        assert comparable(ours) == comparable(theirs)
        assert ours.json()["result"]["isError"] is (arguments != SEARCH)


@pytest.mark.parametrize(
    "message",
    [
        tool_call(SEARCH, id=True),
        tool_call(SEARCH, id=1.5),
        tool_call(SEARCH, id=2**64),
        tool_call(SEARCH, id=None),
        tool_call(SEARCH, name="unknown"),
        tool_call(SEARCH, name=["web_search"]),
        tool_call("tides"),
        tool_call(SEARCH) | {"params": {"name": "web_search", "_meta": "none"}},
        tool_call(SEARCH) | {"jsonrpc": "1.0"},
        tool_call(SEARCH) | {"method": "prompts/get"},
        tool_call(SEARCH) | {"params": []},
        [tool_call(SEARCH)],
    ],
    ids=lambda message: json.dumps(message)[:120],
)
async def test_any_other_message_is_left_to_the_sdk(world, sdk_calls, message):
    reply = await world.http.post("/mcp", json=message)

    assert sdk_calls
    assert reply.status_code < 500


@pytest.mark.parametrize(
    ("message", "headers"),
    [
        (tool_call(SEARCH), ROUTING),
        (in_an_envelope(tool_call(SEARCH)), ROUTING | {"mcp-name": "extract"}),
        (in_an_envelope(tool_call(SEARCH)), ROUTING | {"mcp-protocol-version": "2099-01-01"}),
        (in_an_envelope(tool_call(SEARCH), **{f"{PREFIX}/clientCapabilities": 1}), ROUTING),
    ],
)
async def test_a_wrong_envelope_is_refused(world, message, headers):
    reply = await world.http.post("/mcp", json=message, headers=headers)

    assert reply.status_code == 400


async def test_a_tool_that_crashes_gives_an_internal_error_without_its_cause(world, monkeypatch):
    async def crash(call):
        raise KeyError("a secret")

    broken = {"web_search": replace(tools_of("")["web_search"], run=crash)}
    monkeypatch.setattr(streamable, "tools_of", lambda _: broken)

    reply = await world.http.post("/mcp", json=tool_call(SEARCH, id=3))

    assert (reply.json()["id"], reply.json()["error"]["code"]) == (3, -32603)
    assert "secret" not in reply.text
