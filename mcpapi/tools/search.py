"""The `web_search` tool, and the form in which every search tool replies."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from balancer.core.reply import Result, SearchReply
from balancer.core.request import Parsed, SearchRequest, parse
from balancer.core.shape import JsonBody
from balancer.pipeline import search
from mcpapi.tools.schemas import input_schema, output_schema
from mcpapi.tools.tool import McpTool, McpToolCall, McpToolReply
from mcpapi.tools.web_text import UNTRUSTED, enclosed, inset

MAX_CHARS = 12_000

REPLY_SCHEMA = output_schema(SearchReply)


async def search_for(
    call: McpToolCall, fields: Mapping[str, Any], passthrough: Mapping[str, Any] | None = None, *, led: bool = False
) -> SearchReply:
    """Searches with these fields. The client's defaults, then `MAX_CHARS`, fill in any that are missing."""
    asked = request_for(call, fields)
    asked = asked.with_details(passthrough=passthrough or {}, text_frame=_text_frame, providers_lead=led)
    return await search(call.gateway, asked, call.caller)


def request_for(call: McpToolCall, fields: Mapping[str, Any]) -> Parsed[SearchRequest]:
    return parse(SearchRequest, fields, {"max_chars": MAX_CHARS, **call.caller.client.defaults})


def tool_reply(reply: SearchReply) -> McpToolReply:
    return in_all_forms(_markdown(reply.for_text or reply), reply)


def in_all_forms(text: str, reply: JsonBody) -> McpToolReply:
    """The reply as text and as JSON. The JSON for models omits the attempts, and adds the `UNTRUSTED` notice."""
    full = reply.body()
    structured = {name: value for name, value in full.items() if name != "attempts"} | {"notice": UNTRUSTED}
    return McpToolReply(text, structured, full)


def _markdown(reply: SearchReply) -> str:
    blocks = [preamble(reply.notes, truncated=reply.truncated)]
    if reply.answer:
        blocks.append(f"Answer: {inset(reply.answer)}")
    for number, result in enumerate(reply.results, 1):
        dated = f" ({result.published})" if result.published else ""
        lines = [f"{number}. {result.title}{dated}", result.url, _image_line(result), result.snippet]
        block = inset("\n".join(line for line in lines if line))
        blocks.append(f"{block}\n{enclosed(result.content)}" if result.content else block)
    if len(blocks) == 1:
        blocks.append("No results.")
    return "\n\n".join(blocks)


def _image_line(result: Result) -> str:
    if not (image := result.image):
        return ""
    return f"Image: {image.url}" + (f" ({image.width}x{image.height})" if image.width and image.height else "")


def _text_frame(bare: SearchReply) -> int:
    """The number of characters in the text reply besides the answer, the snippets and the pages' content."""
    tags = len(enclosed("")) * sum(each.content is not None for each in bare.results)
    return len(_markdown(replace(bare, truncated=True, answer="."))) + 2 * len("\n ") * len(bare.results) + tags


def preamble(notes: Sequence[str], *, truncated: bool) -> str:
    notes = [*notes, "Text was cut to fit max_chars."] if truncated else notes
    return "\n".join([*(f"Note: {note}" for note in notes), UNTRUSTED])


async def _web_search(call: McpToolCall) -> McpToolReply:
    return tool_reply(await search_for(call, call.arguments))


_DESCRIPTION = "Search the web for current information. Gives each page's title, URL and a passage from it."
# Fields that the tool accepts but leaves out of its schema, which costs tokens in every conversation.
_UNLISTED = ("fallback", "scene", "safe_search", "cache", "timeout", "recording", "replay")
_FIELDS = [name for name in SearchRequest.model_fields if name not in _UNLISTED]

WEB_SEARCH = McpTool("web_search", _DESCRIPTION, input_schema(SearchRequest, _FIELDS), _web_search, REPLY_SCHEMA)
PLAIN_WEB_SEARCH = McpTool(
    "web_search", _DESCRIPTION, input_schema(SearchRequest, ["query"]), _web_search, REPLY_SCHEMA
)
