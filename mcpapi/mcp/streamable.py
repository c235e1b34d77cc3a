"""MCP over Streamable HTTP. It keeps no session, so any node can take any call."""

import secrets
from contextlib import nullcontext

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from mcpapi.asgi import (
    Message,
    Receive,
    Scope,
    Send,
    cancelled_if_the_caller_leaves,
    method_not_allowed,
    query_value,
    read_body,
    replaying,
    respond,
)
from mcpapi.auth.access import Access
from mcpapi.mcp.plain_call import answer, read_plain_call
from mcpapi.mcp.server import CallerSession, Context, build_server
from mcpapi.tools.toolsets import tools_of

_SESSION = "bowen.session"
_STANDARD_HEADERS = [(b"accept", b"application/json, text/event-stream"), (b"content-type", b"application/json")]


def _session_of(context: Context) -> CallerSession:
    assert context.request is not None
    session: CallerSession = context.request.scope[_SESSION]
    return session


_server = build_server(_session_of)
_SERVER_INFO = _server.server_info_stamp


class StreamableHttp:
    def __init__(self, toolset: str = "", *, names_sessions: bool = False) -> None:
        """With `names_sessions`, replies carry an Mcp-Session-Id, which some old clients insist on."""
        self._toolset, self._names_sessions = toolset, names_sessions

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        access = Access.of(scope)
        caller = await access.caller("mcp")
        if scope["method"] != "POST":
            raise method_not_allowed("POST")
        tools = tools_of(query_value(scope, "toolset") or self._toolset or caller.client.toolset)
        scope[_SESSION] = session = CallerSession(access.gateway, caller, tools)
        body = await read_body(receive)
        send = _naming(send, access) if self._names_sessions else send
        streams = _streams(access, body)
        if not streams and (call := read_plain_call(body, access.headers, session)):
            # Only the latest revision says that closing the connection cancels a call.
            with cancelled_if_the_caller_leaves(receive) if call.has_envelope else nullcontext():
                response = await answer(call, session, _SERVER_INFO)
            await respond(send, 200, response, "application/json")
            return
        # Hand-written clients send any Accept and Content-Type, and the SDK would refuse them.
        scope["headers"] = [pair for pair in scope["headers"] if pair[0] not in (b"accept", b"content-type")]
        scope["headers"] += _STANDARD_HEADERS
        manager = StreamableHTTPSessionManager(
            _server, stateless=True, json_response=not streams, json_cancel_on_disconnect=True
        )
        async with manager.run():
            await manager.handle_request(scope, replaying(body, receive), send)


def _streams(access: Access, body: bytes) -> bool:
    """Whether to answer with an event stream.

    A stream costs more than plain JSON, so it is kept for calls that may need progress or keep-alives.
    """
    accept = access.headers.get("accept", "")
    if "text/event-stream" not in accept:
        return False
    may_be_long = b'"crawl"' in body or (b"tools/call" in body and access.gateway.pools.ready("answer", "write"))
    return bool(may_be_long) or b"progressToken" in body or "application/json" not in accept


def _naming(send: Send, access: Access) -> Send:
    async def send_named(message: Message) -> None:
        if message["type"] == "http.response.start" and "mcp-session-id" not in access.headers:
            message = {**message, "headers": [*message["headers"], (b"mcp-session-id", secrets.token_hex(16).encode())]}
        await send(message)

    return send_named
