"""The four tools of tavily_mcp. What Bowen has no field for goes to a Tavily upstream unchanged."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field

from balancer.core.errors import SearchError
from balancer.core.reading_request import CrawlRequest, ExtractRequest, MapRequest
from balancer.core.request import Number, Request, SearchRequest, is_absent, parse
from mcpapi.tavily_fields import MAX_PAGES_READ, NEAREST, country_code, look_back
from mcpapi.tools.reading import run_crawl, run_extract, run_map
from mcpapi.tools.search import search_for, tool_reply
from mcpapi.tools.tool import Tool, ToolCall, ToolReply
from providers.relay import loops
from providers.relay.text import Item, render
from providers.relay.tools import TOOLS


class _LookBack(Request):
    days: Annotated[int, Field(ge=1, le=36500), Number] | None = None


def _split(arguments: Mapping[str, Any], kind: type[Request]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Splits the arguments into Bowen's fields and those that only Tavily knows."""
    given = {name: value for name, value in arguments.items() if not is_absent(value) and name != "api_key"}
    fields = {name: value for name, value in given.items() if name in kind.model_fields}
    return fields, {name: value for name, value in given.items() if name not in fields}


async def _search(call: ToolCall) -> ToolReply:
    if loops.THIS_PROCESS in loops.passed(call.arguments):
        raise SearchError(508, "loop", "This Bowen is its own upstream. Change the address of its tavily_mcp provider.")
    fields, passthrough = _split(call.arguments, SearchRequest)
    for name, nearest in NEAREST.items():
        if isinstance(value := fields.get(name), str) and value in nearest:
            passthrough[name], fields[name] = value, nearest[value]
    if isinstance(fields.get("country"), str) and len(fields["country"].strip()) > 2:  # Tavily takes a name
        passthrough["country"] = fields.pop("country")
        with suppress(ValueError):  # Tavily may know a name that Bowen does not
            fields["country"] = country_code(passthrough["country"].strip().lower())
    if passthrough.get("include_raw_content"):
        fields.setdefault("read_top", MAX_PAGES_READ)
    if days := parse(_LookBack, {"days": passthrough.get("days")}).days:
        passthrough["days"] = days
        fields |= look_back(days, fields, call.gateway.runtime.clock())
    reply = await search_for(call, fields, passthrough)
    items = [
        Item(title=each.title, url=each.url, snippet=f"{each.snippet}\n{each.content or ''}") for each in reply.results
    ]
    return tool_reply(reply)._replace(text=render(items, reply.answer))


async def _extract(call: ToolCall) -> ToolReply:
    fields, passthrough = _split(call.arguments, ExtractRequest)
    if "chunks_per_source" in passthrough and "query" in fields:  # it means nothing to Tavily without the query
        passthrough["query"] = fields["query"]
    return await run_extract(call._replace(arguments=fields), passthrough)


async def _crawl(call: ToolCall) -> ToolReply:
    fields, passthrough = _split(call.arguments, CrawlRequest)
    return await run_crawl(call._replace(arguments=fields), passthrough)


async def _map(call: ToolCall) -> ToolReply:
    fields, passthrough = _split(call.arguments, MapRequest)
    if "depth" in passthrough:
        fields["max_depth"] = passthrough.pop("depth")
    return await run_map(call._replace(arguments=fields), passthrough)


TAVILY_TOOLS = tuple(
    Tool(name, TOOLS[name].description, TOOLS[name].schema, run)
    for name, run in {"search": _search, "extract": _extract, "crawl": _crawl, "map": _map}.items()
)
