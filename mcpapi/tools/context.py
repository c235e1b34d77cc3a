"""The `web_context` tool."""

from balancer.core.context_request import ContextRequest, context_defaults
from balancer.core.request import parse
from balancer.pipeline import context
from mcpapi.tools.schemas import input_schema
from mcpapi.tools.search import preamble
from mcpapi.tools.tool import McpTool, McpToolCall, McpToolReply

# The tool takes a search's other fields too. They are left out of its schema, which costs tokens in every chat.
_FIELDS = ("query", "queries", "max_chars", "time_range")


async def _web_context(call: McpToolCall) -> McpToolReply:
    """Replies with text alone, since clients would show the model both the text and any structured content."""
    asked = parse(ContextRequest, call.arguments, context_defaults(call.caller.client.defaults))
    reply = await context(call.gateway, asked, call.caller)
    return McpToolReply(f"{preamble(reply.notes, truncated=False)}\n\n{reply.text or 'No results.'}", full=reply.body())


WEB_CONTEXT = McpTool(
    "web_context",
    "Answer a question from the web: searches, reads the pages, and gives only the best passages, with numbered "
    "sources to cite. Prefer it to web_search when you need facts or an explanation rather than a list of links. "
    "For a passage's whole section, call extract with the source's URL and the passage's heading as section "
    "('Parent > Heading' if the heading is a common one).",
    input_schema(ContextRequest, _FIELDS),
    _web_context,
    operation="context",
)
