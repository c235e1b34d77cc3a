"""MCP over SSE: `GET /sse` holds the stream, and `POST /messages` feeds it from any node."""

import asyncio
import secrets
from contextlib import suppress
from typing import Any

import anyio
import mcp_types as types
from channels.consumer import AsyncConsumer
from channels.exceptions import StopConsumer
from django.conf import settings
from mcp.shared.message import ServerMessageMetadata, SessionMessage
from pydantic import ValidationError

from balancer.core.errors import SearchError
from mcpapi.asgi import Message, Receive, Scope, Send, method_not_allowed, query_value, read_body, respond
from mcpapi.auth.access import Access
from mcpapi.mcp import relay
from mcpapi.mcp.relay import Post
from mcpapi.mcp.server import Context, Session, build_server
from mcpapi.tools.toolsets import tools_of

MAX_STREAMS = 5000

_UNREAD_MESSAGES = 256
_HEADERS = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-store"), (b"x-accel-buffering", b"no")]

streams: dict[str, "SseConsumer"] = {}  # those that this process holds


def _session_of(context: Context) -> Session:
    assert isinstance(context.request, Session)
    return context.request


_server = build_server(_session_of)


class SseConsumer(AsyncConsumer):  # type: ignore[misc]
    # The relay joins the channel layer in the background, so that a stream opens and lives without Redis.
    channel_layer_alias = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        access = Access.of(scope)
        self.opener = await access.caller("sse")
        if scope["method"] != "GET":
            raise method_not_allowed("GET")
        self._gateway = access.gateway
        self._tools = tools_of(query_value(scope, "toolset") or self.opener.client.toolset)
        if len(streams) >= MAX_STREAMS:
            message = f"This worker is at its limit of {MAX_STREAMS:,} streams."
            raise SearchError(503, "overloaded", message, retry_after=5)
        self._id = secrets.token_urlsafe(24)
        self._inbox, self._incoming = anyio.create_memory_object_stream[SessionMessage | Exception](_UNREAD_MESSAGES)
        self._tasks: list[asyncio.Task[None]] = []
        streams[self._id] = self
        try:
            await super().__call__(scope, receive, send)
        finally:
            del streams[self._id]
            self._inbox.close()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def dispatch(self, message: Message) -> None:
        """Channels' own visits a thread for each message, to close database connections that this never opens."""
        if message["type"] == "http.disconnect":
            raise StopConsumer
        if not self._tasks:
            self._tasks.append(asyncio.create_task(self._stream()))

    def deliver(self, post: Post, message: types.JSONRPCMessage | None = None) -> None:
        """Limits and permissions are the client's present ones, not those it had when the stream opened."""
        caller = post.caller(self._gateway.clients.named(self.opener.client.name), self.opener)
        metadata = ServerMessageMetadata(request_context=Session(self._gateway, caller, self._tools))
        try:
            self._inbox.send_nowait(SessionMessage(message or _parsed(post.body), metadata))
        except anyio.WouldBlock:
            raise SearchError(503, "overloaded", "This stream has too many unread messages.", retry_after=1) from None
        except (anyio.BrokenResourceError, anyio.ClosedResourceError):
            raise _no_session() from None

    async def _stream(self) -> None:
        try:
            if self._gateway.redis.configured:
                await self._join_relay()
            await self.send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            # Relative, so that it resolves under whatever prefix a proxy serves this at.
            step_up = "../" if self.scope["path"].endswith("/") else ""
            await self._write(f"event: endpoint\ndata: {step_up}messages?session_id={self._id}\n\n")
            self._tasks.append(asyncio.create_task(self._beat()))
            with self._incoming:
                await _server.run(self._incoming, _Outbox(self), _server.create_initialization_options())
        finally:
            with suppress(Exception):
                await self.send({"type": "http.response.body", "body": b""})

    async def _join_relay(self) -> None:
        listener = relay.Listener(self._gateway.redis, self._id, self.opener.client.name, self.deliver)
        self._tasks.append(asyncio.create_task(listener.run()))
        await listener.first_try.wait()

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(settings.BOWEN_SSE_HEARTBEAT)
            await self._write(": ping\n\n")

    async def _write(self, text: str) -> None:
        await self.send({"type": "http.response.body", "body": text.encode(), "more_body": True})


class _Outbox:
    """The SDK's write stream, straight onto the wire."""

    def __init__(self, consumer: SseConsumer) -> None:
        self._write = consumer._write

    async def send(self, item: SessionMessage, /) -> None:
        await self._write(
            f"event: message\ndata: {item.message.model_dump_json(by_alias=True, exclude_unset=True)}\n\n"
        )

    async def aclose(self) -> None:
        """The consumer ends the response."""

    async def __aenter__(self) -> "_Outbox":
        return self

    async def __aexit__(self, *_: Any) -> None:
        await self.aclose()


async def post_message(scope: Scope, receive: Receive, send: Send) -> None:
    access = Access.of(scope)
    caller = await access.caller("sse")
    if scope["method"] != "POST":
        raise method_not_allowed("POST")
    session_id = query_value(scope, "session_id") or query_value(scope, "sessionId")
    post = Post(await read_body(receive), caller.end_user, caller.run, caller.address)
    message = _parsed(post.body)
    if (stream := streams.get(session_id)) and stream.opener.client.name == caller.client.name:
        stream.deliver(post, message)
    elif not await relay.forward(access.gateway.redis, session_id, caller.client.name, post):
        raise _no_session()
    await respond(send, 202, b"", "text/plain")


def _parsed(body: bytes) -> types.JSONRPCMessage:
    try:
        return types.jsonrpc_message_adapter.validate_json(body, by_name=False)
    except ValidationError:
        raise SearchError.bad_input(None, "The body is not one JSON-RPC message in UTF-8.") from None


def _no_session() -> SearchError:
    return SearchError(404, "no_session", "There is no such session. Open /sse again.")
