"""MCP over SSE: `GET /sse` holds a stream open for answers, and `POST /messages`, on any node, sends requests."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import anyio
import mcp_types as types
from anyio.abc import AsyncResource
from channels.consumer import AsyncConsumer
from channels.exceptions import StopConsumer
from django.conf import settings
from mcp.shared.message import ServerMessageMetadata, SessionMessage
from pydantic import ValidationError

from balancer.core import metrics
from balancer.core.callers import ClientConfig
from balancer.core.errors import ErrorCode, SearchError
from balancer.limits.concurrency import FairLimit
from mcpapi.asgi import Message, Receive, Scope, Send, method_not_allowed, query_value, read_body, respond
from mcpapi.auth.access import Access
from mcpapi.mcp import relay
from mcpapi.mcp.relay import Post
from mcpapi.mcp.server import CallerSession, Context, build_server
from mcpapi.tools.toolsets import tools_of

MAX_STREAMS = 5000
MAX_UNANSWERED_BYTES = 64 * 1024 * 1024

_CHECK_TOKENS_EVERY = 1.0
# Added to each request's size to cover its task, so the limit in bytes also limits the number of requests.
BYTES_A_REQUEST = 16 * 1024
_UNREAD_MESSAGES = 256
_HEADERS = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-store"), (b"x-accel-buffering", b"no")]


class OpenStreams:
    """This process's open streams. Each client gets a fair share, and a stream closes when its token is invalid."""

    def __init__(self) -> None:
        self._by_id: dict[str, SseConsumer] = {}
        self._limit = FairLimit(MAX_STREAMS, "streams", retry_after=5)
        self._limit.own_share_code = ErrorCode.TOO_MANY_STREAMS
        self._watching: asyncio.Task[None] | None = None

    def __len__(self) -> int:
        return len(self._by_id)

    def get(self, session_id: str, client: str) -> "SseConsumer | None":
        """The stream with this id, if this client opened it."""
        stream = self._by_id.get(session_id)
        return stream if stream and stream.client == client else None

    @contextmanager
    def holding(self, stream: "SseConsumer") -> Iterator[None]:
        """Registers the stream, and closes it if its token stops working. Raises SearchError if over the limit."""
        with self._limit.held(stream.client), metrics.STREAMS.track_inprogress():
            self._by_id[stream.id] = stream
            self._watching = self._watching or asyncio.create_task(self._close_revoked())
            try:
                yield
            finally:
                del self._by_id[stream.id]
                if not self._by_id:
                    self._watching.cancel()
                    self._watching = None

    async def _close_revoked(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_TOKENS_EVERY)
            holders: dict[str, str | None] = {}  # thousands of streams may share one token
            for stream in list(self._by_id.values()):
                if stream.token not in holders:
                    try:
                        holders[stream.token] = await stream.access.client_name(stream.token)
                    except SearchError:
                        # The token is no longer cached and the lookup failed. It may be revoked, so close its streams.
                        holders[stream.token] = None
                if holders[stream.token] != stream.client:
                    stream.close()


streams = OpenStreams()
# A POST is over once it has its 202, so nothing else limits a client that sends requests and reads no answers.
_unanswered = FairLimit(MAX_UNANSWERED_BYTES, "bytes of unanswered SSE requests")


def _session_of(context: Context) -> CallerSession:
    assert isinstance(context.request, CallerSession)
    return context.request


_server = build_server(_session_of)


class SseConsumer(AsyncConsumer):  # type: ignore[misc]
    """One stream. Messages go from `deliver` through an inbox to the MCP server, whose answers go to `answer`."""

    # The relay joins the channel layer in the background, so that a stream opens and lives without Redis.
    channel_layer_alias = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.access = access = Access.of(scope)
        self.opener = await access.caller("sse")
        if scope["method"] != "GET":
            raise method_not_allowed("GET")
        self._gateway, self.client = access.gateway, self.opener.client.name
        self._tools = tools_of(query_value(scope, "toolset") or self.opener.client.toolset)
        self.token = access.token()
        self.id = secrets.token_urlsafe(24)
        self._tasks: list[asyncio.Task[None]] = []
        self._request_sizes: defaultdict[object, list[int]] = defaultdict(list)  # by id, which a client may repeat
        with streams.holding(self):
            self._inbox, self._incoming = anyio.create_memory_object_stream[SessionMessage | Exception](
                _UNREAD_MESSAGES
            )
            try:
                await super().__call__(scope, receive, send)
            finally:
                self._inbox.close()
                self.close()
                _unanswered.release(self.client, sum(map(sum, self._request_sizes.values())))
                self._request_sizes.clear()
                await asyncio.gather(*self._tasks, return_exceptions=True)

    async def dispatch(self, message: Message) -> None:
        """Starts the stream on the request's first ASGI message, and stops when the caller disconnects.

        Channels' own version closes database connections for each message, in a thread. A stream opens none.
        """
        if message["type"] == "http.disconnect":
            raise StopConsumer
        if not self._tasks:
            self._tasks.append(asyncio.create_task(self._stream()))

    def deliver(self, post: Post, message: types.JSONRPCMessage | None = None) -> None:
        """Hands a posted message to the MCP server. Raises SearchError if over a limit, or the stream has ended."""
        message = message or _parsed(post.body)
        # The client's present limits and permissions apply, not those that it had when the stream opened.
        caller = post.caller(self._present_client(), self.opener)
        request_id = message.id if isinstance(message, types.JSONRPCRequest) else None

        async def on_cancelled() -> None:
            self._release(request_id)

        session = CallerSession(self._gateway, caller, self._tools)
        metadata = ServerMessageMetadata(request_context=session, on_request_unanswered=on_cancelled)
        size = len(post.body) + BYTES_A_REQUEST
        if request_id is not None:
            _unanswered.require(self.client, size)
        try:
            self._inbox.send_nowait(SessionMessage(message, metadata))
        except anyio.WouldBlock:
            raise SearchError(
                503, ErrorCode.OVERLOADED, "This stream has too many unread messages.", retry_after=1
            ) from None
        except (anyio.BrokenResourceError, anyio.ClosedResourceError):
            raise _no_session() from None
        if request_id is not None:
            _unanswered.take(self.client, size)
            self._request_sizes[request_id].append(size)

    def _present_client(self) -> ClientConfig:
        gateway, opener = self._gateway, self.opener.client
        if opener.person:  # if the person's token has just expired or been revoked, the stream closes within a second
            return gateway.people.holding(self.token, gateway.runtime.clock()) or opener
        return gateway.clients.named(opener.name)

    async def answer(self, message: types.JSONRPCMessage) -> None:
        """Writes a message to the stream. It waits while the caller is not reading."""
        try:
            await self._write(f"event: message\ndata: {message.model_dump_json(by_alias=True, exclude_unset=True)}\n\n")
        finally:
            if isinstance(message, types.JSONRPCResponse | types.JSONRPCError):
                self._release(message.id)

    def _release(self, request_id: object) -> None:
        if sizes := self._request_sizes.get(request_id):
            _unanswered.release(self.client, sizes.pop())
            if not sizes:
                del self._request_sizes[request_id]

    def close(self) -> None:
        """Stops the stream's calls and ends its response."""
        for task in self._tasks:
            task.cancel()

    async def _stream(self) -> None:
        try:
            await self.send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            if self._gateway.redis.configured:
                await self._join_relay()
            # Relative, so that it resolves under whatever prefix a proxy serves this at.
            step_up = "../" if self.scope["path"].endswith("/") else ""
            await self._write(f"event: endpoint\ndata: {step_up}messages?session_id={self.id}\n\n")
            self._tasks.append(asyncio.create_task(self._beat()))
            with self._incoming:
                await _server.run(self._incoming, _Outbox(self), _server.create_initialization_options())
        finally:
            with suppress(Exception):
                await self.send({"type": "http.response.body", "body": b""})

    async def _join_relay(self) -> None:
        listener = relay.Listener(self._gateway.redis, self.id, self.client, self.deliver)
        self._tasks.append(asyncio.create_task(listener.run()))
        await listener.first_try.wait()

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(settings.BOWEN_SSE_HEARTBEAT)
            await self._write(": ping\n\n")

    async def _write(self, text: str) -> None:
        await self.send({"type": "http.response.body", "body": text.encode(), "more_body": True})


class _Outbox(AsyncResource):
    """Gives a consumer the shape of the stream that the MCP SDK writes its answers to."""

    def __init__(self, consumer: SseConsumer) -> None:
        self._consumer = consumer

    async def send(self, item: SessionMessage, /) -> None:
        await self._consumer.answer(item.message)

    async def aclose(self) -> None:
        """Does nothing, since the consumer ends the response."""


async def post_message(scope: Scope, receive: Receive, send: Send) -> None:
    access = Access.of(scope)
    caller = await access.caller("sse")
    if scope["method"] != "POST":
        raise method_not_allowed("POST")
    session_id = query_value(scope, "session_id")
    body, traceparent = await read_body(receive), str(caller.trace_parent or "")
    post = Post(body, caller.end_user, caller.run, caller.address, caller.recording, caller.replay, traceparent)
    message = _parsed(post.body)
    if stream := streams.get(session_id, caller.client.name):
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
    return SearchError(404, ErrorCode.NO_SESSION, "There is no such session. Open /sse again.")
