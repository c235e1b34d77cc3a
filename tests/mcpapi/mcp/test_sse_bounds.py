import asyncio

import pytest

from balancer.models import Client
from bowen.application import build_application
from mcpapi.mcp import sse
from tests.support.observed import sample
from tests.support.replies import INITIALIZED, initialize, tool_call

pytestmark = pytest.mark.fake_clock


class Stream:
    """`GET /sse` as an ASGI server would run it, since httpx's transport waits for a response to end."""

    def __init__(self, world, token):
        self._world, self._token = world, token
        self.reading, self.events = asyncio.Event(), asyncio.Queue()
        self._received = asyncio.Queue()

    async def __aenter__(self):
        self.reading.set()
        self._received.put_nowait({"type": "http.request"})
        headers = [(b"host", b"localhost"), (b"x-api-key", self._token.encode())]
        scope = {
            "type": "http",
            "http_version": "1.1",
            "method": "GET",
            "path": "/sse",
            "query_string": b"",
            "headers": headers,
        }
        app = build_application(self._world.gateway, on_loopback=True)
        self.task = asyncio.create_task(app(scope, self._received.get, self._send))
        self._endpoint = "/" + (await self.events.get()).split()[-1].decode()
        await self.post(initialize("2025-11-25"))
        await self.events.get()
        await self.post(INITIALIZED)
        return self

    async def __aexit__(self, *_):
        self._received.put_nowait({"type": "http.disconnect"})
        await self.task

    async def post(self, message):
        return await self._world.http.post(self._endpoint, json=message, headers={"x-api-key": self._token})

    async def _send(self, message):
        if message.get("more_body"):
            await self.reading.wait()
            self.events.put_nowait(message["body"])
        elif message["type"] == "http.response.body":
            self._received.put_nowait({"type": "http.disconnect"})


async def test_a_stream_with_no_token_closes_at_the_installs_first_token(world, settings):
    settings.BOWEN_ANONYMOUS = "auto"
    async with Stream(world, "") as stream:
        await world.token()
        await asyncio.sleep(2)
        assert stream.task.done()


@pytest.mark.parametrize(
    "end",
    [lambda row: row.issue_token(), lambda row: row.delete(), lambda row: setattr(row, "enabled", False) or row.save()],
    ids=["replaced", "deleted", "switched off"],
)
async def test_a_stream_closes_when_its_token_stops_working(world, end):
    async with Stream(world, await world.token("app")) as ours, Stream(world, await world.token("other")) as theirs:
        await asyncio.sleep(3)
        assert sample("bowen_streams") == 2

        end(Client.objects.get(name="app"))
        await asyncio.sleep(2)

        assert (ours.task.done(), theirs.task.done(), sample("bowen_streams")) == (True, False, 1)


async def test_a_client_that_reads_no_answers_is_refused_until_it_does(world):
    large = {"jsonrpc": "2.0", "id": 1, "method": "ping", "params": {"padding": "x" * 1_000_000}}
    async with Stream(world, await world.token("app")) as ours, Stream(world, await world.token("other")) as theirs:
        ours.reading.clear()
        replies = [await ours.post(large) for _ in range(60)]

        assert [reply.status_code for reply in replies] == [202] * 57 + [429] * 3
        assert replies[-1].headers["retry-after"] and "unanswered SSE requests" in replies[-1].text
        assert (await theirs.post(large)).status_code == 202

        ours.reading.set()
        await asyncio.sleep(1)
        assert (ours.events.qsize(), sse._unanswered.used) == (57, 0)


async def test_requests_that_are_cancelled_or_cut_off_give_their_room_back(world):
    await world.add("tavily", latency=5)
    async with Stream(world, await world.token("app")) as stream:
        for number in (1, 2):
            await stream.post(tool_call({"query": f"tides {number}"}, id=number))
        await asyncio.sleep(1)
        both = sse._unanswered.used
        await stream.post({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}})
        await asyncio.sleep(1)
        assert sse._unanswered.used == both / 2 > 0
    assert sse._unanswered.used == 0
