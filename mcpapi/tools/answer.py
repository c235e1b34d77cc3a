"""web-search-mcp's one tool: a written answer with its sources."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from balancer.core.errors import SearchError
from balancer.core.field_types import MAX_QUERY_CHARS, MAX_RESULTS, Name, Text
from balancer.core.request import Derived, Request, parse
from mcpapi.tools.schemas import input_schema
from mcpapi.tools.search import REPLY_SCHEMA, search_for, tool_reply
from mcpapi.tools.tool import McpTool, McpToolCall, McpToolReply


class AnswerArguments(Request):
    query: Annotated[Text, Field(min_length=1, max_length=MAX_QUERY_CHARS)] = Field(description="The question.")
    provider: Name | None = Field(None, description="Ask only the gateway or model provider of this name.")


def search_fields(call: McpToolCall) -> Mapping[str, Any]:
    """Converts the call to search fields. Arguments that web-search-mcp lacks pass through as ordinary fields."""
    request = parse(AnswerArguments, call.arguments).request
    fields = {"query": request.query, "max_results": MAX_RESULTS, **(request.model_extra or {}), "mode": "answer"}
    gateways = [pool.config.name for pool in call.gateway.pools.offering("answer", "write")]
    if request.provider and call.gateway.pools.names_a_private(call.caller.client, [request.provider]):
        return fields | {"providers": [request.provider], "fallback": False}
    if not request.provider:
        return fields
    name = "-".join(request.provider.split())  # as gateway names are normalised when imported from settings
    if not gateways:
        return fields | {"providers": Derived(None, [name]), "fallback": Derived(None, False)}
    if name not in gateways:
        known = ", ".join(filter(call.caller.client.may_use, gateways)) or "none"
        name = call.gateway.screen_of(call.caller.client).scrubbed(name)
        raise SearchError.bad_input("provider", f"there is no gateway {name!r}; there are: {known}")
    return fields | {"providers": [name], "fallback": False}


async def _answer(call: McpToolCall) -> McpToolReply:
    return tool_reply(await search_for(call, search_fields(call)))


ANSWER = McpTool(
    "web_search",
    "Ask a model that searches the web. Gives its answer and sources. It can take a minute or two.",
    input_schema(AnswerArguments, ("query", "provider")),
    _answer,
    REPLY_SCHEMA,
)
