"""Answers an ordinary `tools/call` over HTTP without the SDK's transport, which costs about as much as the search.

Any message that is not plainly such a call is left to the SDK, so every protocol error is still the SDK's.
"""

from typing import Any, NamedTuple

import mcp_types as types
import orjson
import structlog
from pydantic_core import from_json

from mcpapi.mcp.server import Session, run_tool
from mcpapi.tools.tool import Tool

# Later revisions wrap each call in an envelope, which the SDK checks.
REVISIONS = frozenset({"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", None})

_MESSAGE_KEYS = {"jsonrpc", "id", "method", "params"}
_PARAMS_KEYS = {"name", "arguments"}
_MAX_ID = 2**63 - 1  # what orjson can write

log = structlog.get_logger(__name__)


class PlainCall(NamedTuple):
    id: int | str
    tool: Tool
    arguments: dict[str, Any]


def read_plain_call(body: bytes, revision: str | None, session: Session) -> PlainCall | None:
    """The call, if the message has only an id, the name of one of the session's tools, and arguments."""
    try:
        message = from_json(body) if revision in REVISIONS else None
    except ValueError:
        return None
    if not (type(message) is dict and message.keys() == _MESSAGE_KEYS):
        return None
    params, call_id = message["params"], message["id"]
    is_call = message["jsonrpc"] == "2.0" and message["method"] == "tools/call"
    has_id = type(call_id) is str or (type(call_id) is int and abs(call_id) <= _MAX_ID)
    if not (is_call and has_id and type(params) is dict and params.keys() == _PARAMS_KEYS):
        return None
    tool = session.tools.get(params["name"]) if type(params["name"]) is str else None
    return PlainCall(call_id, tool, params["arguments"]) if tool and type(params["arguments"]) is dict else None


async def answer(call: PlainCall, session: Session) -> bytes:
    """The JSON-RPC response."""
    try:
        return orjson.dumps(
            {"jsonrpc": "2.0", "id": call.id, "result": await run_tool(call.tool, session, call.arguments)}
        )
    except Exception as cause:
        log.error("A tool crashed", tool=call.tool.name, exc_info=cause)
        error = {"code": types.INTERNAL_ERROR, "message": "Bowen failed. Its log has the cause."}
        return orjson.dumps({"jsonrpc": "2.0", "id": call.id, "error": error})
