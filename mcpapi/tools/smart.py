"""The eight tools of smart-search-mcp."""

from collections.abc import Callable
from typing import Any

from balancer.core.errors import SearchError
from balancer.core.request import Derived, SearchRequest, is_absent
from mcpapi.tools.schemas import input_schema
from mcpapi.tools.search import REPLY_SCHEMA, search_for, tool_reply
from mcpapi.tools.tool import McpTool, McpToolCall, McpToolReply

_QUERY, _COUNT = input_schema(SearchRequest, ("query", "max_results"))["properties"].values()
# No enum, since operators add scenes.
_MODE = {
    "type": "string",
    "description": "auto, tech (code and papers), deep_qa (explanations), news_realtime, or free (keyless engines). "
    "Leave it out to have it chosen from the query.",
}
_THEIR_NAMES = {"max_results": "count", "scene": "mode"}


def _tool(
    name: str,
    description: str,
    routing: Callable[[McpToolCall], dict[str, Any]],
    *,
    led: bool = False,
    **more_fields: Any,
) -> McpTool:
    async def run(call: McpToolCall) -> McpToolReply:
        fields = {name: value for name, value in call.arguments.items() if name != "count"}
        if not is_absent(count := call.arguments.get("count")):
            fields["max_results"] = count
        try:
            return tool_reply(await search_for(call, fields | routing(call), led=led))
        except SearchError as error:
            if theirs := _THEIR_NAMES.get(error.field or ""):
                raise SearchError.bad_input(theirs, error.message.partition(": ")[2]) from error
            raise

    schema = {"type": "object", "properties": {"query": _QUERY, "count": _COUNT, **more_fields}, "required": ["query"]}
    return McpTool(name, description, schema, run, REPLY_SCHEMA)


def _by_mode(call: McpToolCall) -> dict[str, Any]:
    mode = call.arguments.get("mode")
    return {"mode": "free"} if str(mode).strip().lower() == "free" else {"mode": "smart", "scene": mode}


def _of_kind(call: McpToolCall, kind: str) -> list[str]:
    """The names of the providers of this kind. An operator may have renamed one, or have several."""
    pools = sorted(call.gateway.pools.offering("search"), key=lambda pool: pool.config.priority)
    names = [pool.config.name for pool in pools if pool.config.adapter.kind == kind]
    return [name for name in names if call.caller.client.may_use(name)] or names or [kind]


def _only(name: str, kind: str, label: str) -> McpTool:
    description = f"Search {label} with no key, and with no fallback."
    return _tool(
        name,
        description,
        lambda call: {"mode": "first", "providers": Derived(_of_kind(call, kind), [kind]), "fallback": False},
    )


def _first(kind: str, strength: str) -> McpTool:
    return _tool(
        f"search_{kind}",
        f"Search with {kind.capitalize()}, {strength}. Other providers take over if it fails.",
        lambda call: {"mode": "smart", "scene": "auto", "providers": Derived(_of_kind(call, kind), f"{kind} first")},
        led=True,
    )


SMART_TOOLS = (
    _tool(
        "smart_search",
        "Search the web with the two providers that suit the query best, and merge their results. Prefer this tool.",
        _by_mode,
        mode=_MODE,
    ),
    _tool("search_free", "Search with the keyless engines only, spending no credit.", lambda _: {"mode": "free"}),
    _only("search_bing", "bing_web", "Bing's web page"),
    _only("search_duckduckgo", "duckduckgo", "DuckDuckGo"),
    _first("firecrawl", "which quotes the pages themselves"),
    _first("exa", "which matches by meaning and suits code and papers"),
    _first("tavily", "which suits questions"),
    _first("brave", "which suits news"),
)
