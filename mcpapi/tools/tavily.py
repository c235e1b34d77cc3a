"""The four tools of tavily_mcp. What Bowen has no field for goes to a Tavily upstream unchanged."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from balancer.core.errors import ErrorCode, SearchError
from balancer.core.field_types import Number
from balancer.core.reading_request import CrawlRequest, ExtractRequest, MapRequest
from balancer.core.request import Request, SearchRequest, is_absent, parse
from mcpapi.compat.tavily_fields import (
    MAX_PAGES_READ,
    NEAREST,
    country_code,
    explicit_defaults,
    listed_images,
    look_back,
    path_fields,
    with_images,
    with_relevance,
)
from mcpapi.tools.reading import run_crawl, run_extract, run_map
from mcpapi.tools.search import request_for, search_for, tool_reply
from mcpapi.tools.tool import McpTool, McpToolCall, McpToolReply
from providers.relay import loops
from providers.relay.text import Item, render
from providers.relay.tools import TOOLS


class _Options(Request):
    days: Annotated[int, Field(ge=1, le=36500), Number] | None = None
    include_images: bool = False
    include_image_descriptions: bool = False


def _split(arguments: Mapping[str, Any], kind: type[Request]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Splits the arguments into Bowen's fields and those that only Tavily knows."""
    given = {name: value for name, value in arguments.items() if not is_absent(value) and name != "api_key"}
    fields = {name: value for name, value in given.items() if name in kind.model_fields}
    return fields, {name: value for name, value in given.items() if name not in fields}


def _split_with_paths(arguments: Mapping[str, Any], kind: type[Request]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Like `_split`, but Tavily's path patterns are both passed on and turned into Bowen's."""
    fields, passthrough = _split(arguments, kind)
    if "exclude_paths" in fields:
        passthrough["exclude_paths"] = fields.pop("exclude_paths")
    return fields | path_fields(passthrough), passthrough


async def _search(call: McpToolCall) -> McpToolReply:
    if loops.THIS_PROCESS in loops.passed(call.arguments):
        raise SearchError(
            508, ErrorCode.LOOP, "This Bowen is its own upstream. Change the address of its tavily_mcp provider."
        )
    call = call._replace(caller=replace(call.caller, marks_stale=False))  # its text has no place for notes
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
    if passthrough.get("auto_parameters"):
        passthrough = explicit_defaults(fields) | passthrough
    options = parse(_Options, passthrough).request
    if days := options.days:
        passthrough["days"] = days
        fields |= look_back(days, fields, call.gateway.runtime.clock())
    reply = await search_for(call, fields, passthrough)
    if options.include_images:
        reply = await with_images(call.gateway, request_for(call, fields), call.caller, reply)
    items = [
        Item(title=each.title, url=each.url, snippet=f"{each.snippet}\n{each.content or ''}") for each in reply.results
    ]
    forms = tool_reply(replace(reply, results=with_relevance(reply.results)))
    if options.include_images:
        for body in filter(None, (forms.structured, forms.full)):
            body["images"] = listed_images(reply, described=options.include_image_descriptions)
    return forms._replace(text=render(items, reply.answer, [each.url for each in reply.images]))


async def _extract(call: McpToolCall) -> McpToolReply:
    fields, passthrough = _split(call.arguments, ExtractRequest)
    if "chunks_per_source" in passthrough and "query" in fields:  # Tavily needs the query to pick the chunks
        passthrough["query"] = fields["query"]
    return await run_extract(
        call._replace(arguments=fields, caller=replace(call.caller, whole_pages=True)), passthrough
    )


async def _crawl(call: McpToolCall) -> McpToolReply:
    fields, passthrough = _split_with_paths(call.arguments, CrawlRequest)
    return await run_crawl(call._replace(arguments=fields), passthrough)


async def _map(call: McpToolCall) -> McpToolReply:
    fields, passthrough = _split_with_paths(call.arguments, MapRequest)
    if "depth" in passthrough:
        fields["max_depth"] = passthrough.pop("depth")
    return await run_map(call._replace(arguments=fields), passthrough)


TAVILY_TOOLS = tuple(
    McpTool(name, TOOLS[name].description, TOOLS[name].schema, run, operation=name)
    for name, run in {"search": _search, "extract": _extract, "crawl": _crawl, "map": _map}.items()
)
