"""Carries a POST to the node that holds its SSE stream, over the channel layer."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from channels.layers import get_channel_layer

from balancer.core.callers import Caller, ClientConfig
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.traceparent import parse_traceparent
from balancer.storage.redis import SharedRedis

_RENEW_EVERY = 5.0
_LEASE_SECONDS = 15


class Post(NamedTuple):
    body: bytes
    end_user: str
    run: str
    address: str
    recording: str = ""
    replay: bool = False
    traceparent: str = ""

    def caller(self, client: ClientConfig, opener: Caller) -> Caller:
        end_user, run = self.end_user or opener.end_user, self.run or opener.run
        recording, replay = self.recording or opener.recording, self.replay or opener.replay
        parent = parse_traceparent(self.traceparent)
        return Caller(client, opener.interface, end_user, run, self.address, recording, replay, parent)


def _lease(session_id: str, client: str) -> str:
    """The Redis key that holds a stream's channel name. It includes the client, so no other client can find it."""
    return f"bowen:sse:{client}:{session_id}"


async def forward(redis: SharedRedis, session_id: str, client: str, post: Post) -> bool:
    """Sends a message to the node that holds its stream.

    False if no node holds that stream. Sending to a dead channel would succeed, so a lease marks the live ones.
    """

    async def send() -> bool:
        channel = await redis.client.get(_lease(session_id, client))
        if not isinstance(channel, bytes) or not (await redis.client.pubsub_numsub(channel))[0][1]:
            return False
        await get_channel_layer().send(channel.decode(), {"type": "mcp.post", "post": list(post)})
        return True

    sent = await redis.call(send)
    if sent is None and redis.configured:
        message = "This stream is on another node, which cannot be reached while Redis is unavailable. Use /mcp."
        raise SearchError(503, ErrorCode.REDIS_UNAVAILABLE, message, retry_after=2)
    return bool(sent)


class Listener:
    """Keeps one stream reachable from other nodes for as long as it runs, through outages of Redis."""

    def __init__(self, redis: SharedRedis, session_id: str, client: str, deliver: Callable[[Post], None]) -> None:
        self._redis, self._deliver = redis, deliver
        self._lease = _lease(session_id, client)
        self.first_try = asyncio.Event()

    async def run(self) -> None:
        redis, layer = self._redis, get_channel_layer()
        while not (channel := await redis.call(layer.new_channel)):
            self.first_try.set()
            await asyncio.sleep(1)
        receiving = asyncio.create_task(self._receive(channel))
        try:
            while (task := asyncio.current_task()) and not task.cancelling():  # a Redis call can swallow CancelledError
                renewed = await redis.call(lambda: redis.client.set(self._lease, channel, ex=_LEASE_SECONDS))
                self.first_try.set()
                await asyncio.sleep(_RENEW_EVERY if renewed else 1)
        finally:
            receiving.cancel()

    async def _receive(self, channel: str) -> None:
        while True:
            message = await get_channel_layer().receive(channel)
            with suppress(SearchError):  # the POST already got its 202, so the error cannot be reported
                self._deliver(Post(*message["post"]))
