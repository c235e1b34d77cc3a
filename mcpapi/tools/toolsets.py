"""The sets of tools that a client can ask for."""

from collections.abc import Mapping
from functools import lru_cache

from balancer.core.errors import SearchError
from balancer.core.text import split_list
from mcpapi.tools.answer import ANSWER
from mcpapi.tools.context import WEB_CONTEXT
from mcpapi.tools.reading import CRAWL, EXTRACT, MAP
from mcpapi.tools.search import PLAIN_WEB_SEARCH, WEB_SEARCH
from mcpapi.tools.smart import SMART_TOOLS
from mcpapi.tools.tavily import TAVILY_TOOLS
from mcpapi.tools.tool import Tool

TOOLSETS: Mapping[str, tuple[Tool, ...]] = {
    "default": (WEB_SEARCH, WEB_CONTEXT, EXTRACT, CRAWL, MAP),
    "minimal": (PLAIN_WEB_SEARCH,),
    "smart": SMART_TOOLS,
    "answer": (ANSWER,),
    "tavily": TAVILY_TOOLS,
}


@lru_cache(maxsize=64)
def tools_of(toolsets: str) -> Mapping[str, Tool]:
    """The tools of these comma-separated sets, by name. On a clash the first set wins."""
    tools: dict[str, Tool] = {}
    for name in split_list(toolsets.lower()) or ["default"]:
        if name not in TOOLSETS:
            raise SearchError.bad_input("toolset", f"there is no set {name[:40]!r}; there are: {', '.join(TOOLSETS)}")
        for tool in TOOLSETS[name]:
            tools.setdefault(tool.name, tool)
    return tools
