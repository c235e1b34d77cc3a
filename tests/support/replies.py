"""Short ways to read replies."""

from balancer.core.reply import SearchReply

LATEST, PREFIX = "2026-07-28", "io.modelcontextprotocol"
ENVELOPE = {f"{PREFIX}/protocolVersion": LATEST, f"{PREFIX}/clientCapabilities": {}}
ROUTING = {"mcp-protocol-version": LATEST, "mcp-method": "tools/call", "mcp-name": "web_search"}


def outcomes(reply):
    return [(each["provider"], each["outcome"]) for each in reply.body()["attempts"]]


def served(replies):
    return sum(isinstance(reply, SearchReply) for reply in replies)


def rpc(method, params=None, id=1):
    return {"jsonrpc": "2.0", "method": method, "params": params or {}} | ({} if id is None else {"id": id})


def tool_call(arguments, name="web_search", id=1):
    return rpc("tools/call", {"name": name, "arguments": arguments}, id)


def in_an_envelope(message, **meta):
    return message | {"params": message["params"] | {"_meta": ENVELOPE | meta}}


def initialize(revision="2025-06-18"):
    client = {"name": "test", "version": "1"}
    return rpc("initialize", {"protocolVersion": revision, "capabilities": {}, "clientInfo": client}, 0)


INITIALIZED = rpc("notifications/initialized", id=None)
