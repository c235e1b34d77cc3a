"""The sets of tools that a client can ask for, and each tool's schema as that client is shown it."""

from collections.abc import Mapping
from functools import lru_cache
from typing import get_args

from balancer.core.callers import ClientConfig
from balancer.core.errors import SearchError
from balancer.core.request import MODES, describe_modes
from balancer.core.text import split_list
from balancer.gateway import Gateway
from balancer.routing.writers import model_names
from mcpapi.tools.answer import ANSWER
from mcpapi.tools.context import WEB_ANSWER, WEB_CONTEXT
from mcpapi.tools.reading import CRAWL, EXTRACT, MAP
from mcpapi.tools.search import PLAIN_WEB_SEARCH, WEB_SEARCH
from mcpapi.tools.smart import SMART_TOOLS
from mcpapi.tools.tavily import TAVILY_TOOLS
from mcpapi.tools.tool import McpTool, Schema
from providers.values import Topic

TOOLSETS: Mapping[str, tuple[McpTool, ...]] = {
    "default": (WEB_SEARCH, WEB_CONTEXT, WEB_ANSWER, EXTRACT, CRAWL, MAP),
    "minimal": (PLAIN_WEB_SEARCH,),
    "smart": SMART_TOOLS,
    "answer": (ANSWER,),
    "tavily": TAVILY_TOOLS,
}

_MAX_NAMES_CHARS = 300


@lru_cache(maxsize=64)
def tools_of(toolsets: str) -> Mapping[str, McpTool]:
    """The tools of these comma-separated sets, by name. On a clash the first set wins."""
    tools: dict[str, McpTool] = {}
    for name in split_list(toolsets.lower()) or ["default"]:
        if name not in TOOLSETS:
            raise SearchError.bad_input("toolset", f"there is no set {name[:40]!r}; there are: {', '.join(TOOLSETS)}")
        for tool in TOOLSETS[name]:
            tools.setdefault(tool.name, tool)
    return tools


def listed_tools(tools: Mapping[str, McpTool], gateway: Gateway, client: ClientConfig) -> list[McpTool]:
    """The tools that the client may call, less `web_answer` if nothing can write an answer."""
    allowed = [tool for tool in tools.values() if client.may_call(tool.operation)]
    return [tool for tool in allowed if tool is not WEB_ANSWER or model_names(gateway.pools, client)]


def listed_schema(tool: McpTool, gateway: Gateway, client: ClientConfig) -> Schema:
    """The tool's arguments, with the modes, topics and providers that are usable now."""
    fields = dict(tool.input_schema["properties"])
    usable = [pool.config for pool in gateway.pools.nameable_by(client, "search", "answer")]
    if not usable:
        # Offer every choice: a client keeps the tool list for its whole session, and a key may be added soon.
        return tool.input_schema
    if fields.get("mode", {}).get("enum") == list(MODES):
        searchers = [each.adapter for each in usable if "search" in each.adapter.operations]
        works = {
            "free": any(each.role == "public_engine" for each in searchers),
            "answer": bool(gateway.pools.nameable_by(client, "answer", "write")),
        }
        modes = {mode: meaning for mode, meaning in MODES.items() if works.get(mode, bool(searchers))}
        fields["mode"] = fields["mode"] | {"enum": list(modes), "description": describe_modes(modes)}
    if fields.get("topic", {}).get("enum") == list(get_args(Topic)):
        topics = [topic for topic in get_args(Topic) if any(topic in each.adapter.topics for each in usable)]
        fields["topic"] = fields["topic"] | {"enum": topics}
    if "providers" in fields:
        names = ", ".join(each.name + " (private: used only when named)" * each.private for each in usable)
        names = names if len(names) <= _MAX_NAMES_CHARS else names[:_MAX_NAMES_CHARS].rpartition(",")[0]
        fields["providers"] = fields["providers"] | {"description": f"Providers to prefer, in order, from: {names}."}
    return tool.input_schema | {"properties": fields}
