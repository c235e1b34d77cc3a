"""The `web_answer` tool."""

from balancer.core.answer_reply import AnswerReply
from balancer.core.answer_request import AnswerRequest
from balancer.core.context_request import context_defaults
from balancer.core.request import parse
from balancer.pipeline import answer
from mcpapi.tools.schemas import input_schema
from mcpapi.tools.search import preamble
from mcpapi.tools.tool import McpTool, McpToolCall, McpToolReply
from mcpapi.tools.web_text import enclosed

# The tool takes the other fields too. They are left out of its schema, which costs tokens in every chat.
_FIELDS = ("query", "time_range")
_MAX_QUOTED_CHARS = 200


async def _web_answer(call: McpToolCall) -> McpToolReply:
    asked = parse(AnswerRequest, call.arguments, context_defaults(call.caller.client.defaults))
    reply = await answer(call.gateway, asked, call.caller)
    parts = [preamble(reply.notes, truncated=False), enclosed(reply.answer), sources_text(reply)]
    return McpToolReply("\n\n".join(filter(None, parts)), full=reply.body())


def sources_text(reply: AnswerReply) -> str:
    """The sources that the answer cites, or all if it cites none, and then each sentence that is unsupported."""
    cited = {each.source for each in reply.citations}
    shown = [] if reply.weak else [each for each in reply.sources if each.n in cited or not cited]
    doubted = dict.fromkeys(reply.answer[each.start : each.end] for each in reply.citations if not each.supported)
    lines = [f"[{each.n}] {each.title} {each.url}" for each in shown]
    return "\n".join(lines + [f"Unsupported: {' '.join(each.split())[:_MAX_QUOTED_CHARS]}" for each in doubted])


WEB_ANSWER = McpTool(
    "web_answer",
    "Get a short written answer from the web, with numbered sources. Another model writes it from the best passages, "
    "and each citation is checked. Prefer web_context to read the passages yourself.",
    input_schema(AnswerRequest, _FIELDS),
    _web_answer,
    operation="answer",
)
