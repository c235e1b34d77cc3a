"""The subset of MCP that is needed to call a relay, independent of any HTTP library."""

import json
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from providers.errors import Outcome, ProviderError
from providers.exchange import Reply
from providers.parsing.events import events, is_stream
from providers.parsing.markup import one_line
from providers.parsing.shapes import as_list, text

SESSION_HEADER = "mcp-session-id"

Headers = dict[str, str]
Post = Callable[[Headers, Mapping[str, Any]], Awaitable[Reply]]

HEADERS = {"accept": "application/json, text/event-stream"}
_REVISION = "2025-03-26"
_INVALID_PARAMS = -32602


class ToolResult(NamedTuple):
    text: str
    document: Mapping[str, Any]  # the structured content, or the text if that is a JSON object
    failed: bool


async def open_session(post: Post, client_name: str, credentials: Iterable[Headers]) -> tuple[Reply, Headers]:
    """Makes the MCP handshake, with the first credential that gets no 401.

    Returns the reply to `initialize`, which the caller must check, and the headers for every later request.
    """
    params = {"protocolVersion": _REVISION, "capabilities": {}, "clientInfo": {"name": client_name, "version": "1"}}
    for credential in credentials:
        headers = HEADERS | credential
        reply = await post(headers, {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params})
        if reply.status != 401:
            break
    if 200 <= reply.status < 300:
        headers |= _session_headers(reply)
        await post(headers, {"jsonrpc": "2.0", "method": "notifications/initialized"})
    return reply, headers


def tool_call(number: int, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {"name": name, "arguments": arguments}}


def _session_headers(reply: Reply) -> Headers:
    """What every later request must carry, from the reply to `initialize`. A stateless server names no session."""
    agreed = {
        "mcp-protocol-version": text(result_of(reply).get("protocolVersion")),
        SESSION_HEADER: reply.headers.get(SESSION_HEADER, ""),
    }
    return {name: value for name, value in agreed.items() if value and value.isascii() and value.isprintable()}


def lost_session(reply: Reply) -> bool:
    return reply.status in (400, 404) and b"session" in reply.body.lower()


def result_of(reply: Reply) -> dict[str, Any]:
    """The result in a JSON-RPC reply, or raises ProviderError. A stream may hold notifications before it."""
    for message in events(reply) if is_stream(reply) else [reply.json()]:
        if isinstance(message, dict) and isinstance(message.get("result"), dict):
            result: dict[str, Any] = message["result"]
            return result
        if isinstance(message, dict) and (error := message.get("error")):
            error = error if isinstance(error, dict) else {"message": error}
            outcome = Outcome.REFUSED if error.get("code") == _INVALID_PARAMS else Outcome.OUTAGE
            raise ProviderError(outcome, one_line(text(error.get("message"))) or "the call failed")
    raise ProviderError(Outcome.OUTAGE, "the reply holds no MCP result")


def tool_result(result: Mapping[str, Any]) -> ToolResult:
    blocks = as_list(result.get("content"))
    whole = "\n".join(text(block.get("text")) for block in blocks if isinstance(block, dict) and "text" in block)
    document = result.get("structuredContent")
    if not document and whole.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            document = json.loads(whole)
    document = document if isinstance(document, dict) else {}
    # Some servers report a failure as a success that holds an error.
    return ToolResult(whole, document, bool(result.get("isError") or document.get("error")))
