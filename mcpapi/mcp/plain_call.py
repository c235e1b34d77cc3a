"""Answers an ordinary `tools/call` over HTTP without the SDK's transport, which costs about as much as the search.

This way takes 14 µs of CPU where the SDK's takes 1,429.
Any message that is not plainly such a call is left to the SDK, so every protocol error is still the SDK's.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import mcp_types as types
import orjson
import structlog
from mcp.shared.inbound import InboundModernRoute, classify_inbound_request
from mcp_types.methods import validate_client_request
from pydantic_core import from_json

from mcpapi.mcp.server import CallerSession, run_tool
from mcpapi.tools.tool import McpTool

HANDSHAKE_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
# The MCP protocol revision with no `initialize` handshake. Instead, each request carries the protocol version and the
# client's capabilities in `_meta` (the "envelope"), and each result carries the server's info.
ENVELOPE_REVISION = "2026-07-28"

_DEFAULT_REVISION = "2025-03-26"
_MESSAGE_KEYS = {"jsonrpc", "id", "method", "params"}
_PARAMS_KEYS = {"name", "arguments", "_meta"}
_MAX_ID = 2**63 - 1  # the largest signed 64-bit integer; orjson cannot write integers beyond 64 bits

log = structlog.get_logger(__name__)


class PlainCall(NamedTuple):
    id: int | str
    tool: McpTool
    params: dict[str, Any]
    has_envelope: bool


def read_plain_call(body: bytes, headers: Mapping[str, str], session: CallerSession) -> PlainCall | None:
    """Parses a valid `tools/call` for one of the session's tools. Returns None for anything the SDK must handle."""
    revision = headers.get("mcp-protocol-version", _DEFAULT_REVISION)
    has_envelope = revision == ENVELOPE_REVISION
    try:
        message = from_json(body)
        if not ((has_envelope or revision in HANDSHAKE_REVISIONS) and _is_tool_call(message)):
            return None
        validate_client_request("tools/call", revision, params := message["params"])
    except ValueError:
        return None
    if has_envelope and not isinstance(classify_inbound_request(message, headers=headers), InboundModernRoute):
        return None
    tool = session.tools.get(params["name"])
    return PlainCall(message["id"], tool, params, has_envelope) if tool else None


def _is_tool_call(message: Any) -> bool:
    if not (type(message) is dict and message.keys() == _MESSAGE_KEYS):
        return False
    params, call_id = message["params"], message["id"]
    has_id = type(call_id) is str or (type(call_id) is int and abs(call_id) <= _MAX_ID)
    is_call = message["jsonrpc"] == "2.0" and message["method"] == "tools/call"
    return is_call and has_id and type(params) is dict and params.keys() <= _PARAMS_KEYS


async def answer(call: PlainCall, session: CallerSession, server_info: Mapping[str, Any]) -> bytes:
    """Runs the tool and returns the encoded JSON-RPC response."""
    try:
        result = await run_tool(call.tool, session, call.params.get("arguments"), call.params.get("_meta"))
        if call.has_envelope:
            result |= {"resultType": "complete", "_meta": {types.SERVER_INFO_META_KEY: server_info}}
        return orjson.dumps({"jsonrpc": "2.0", "id": call.id, "result": result})
    except Exception as cause:
        log.error("A tool crashed", tool=call.tool.name, exc_info=cause)
        error = {"code": types.INTERNAL_ERROR, "message": "Bowen failed. Its log has the cause."}
        return orjson.dumps({"jsonrpc": "2.0", "id": call.id, "error": error})
