"""`web_context` gives a question's best passages, and `web_answer` an answer written from them."""

from balancer.core.answer_reply import AnswerReply
from balancer.core.answer_request import AnswerRequest
from balancer.core.context_request import ContextRequest, context_defaults
from balancer.core.request import parse
from balancer.pipeline import answer, context
from mcpapi.tools.schemas import input_schema
from mcpapi.tools.search import preamble
from mcpapi.tools.tool import McpTool, McpToolCall, McpToolReply
from mcpapi.tools.web_text import enclosed

# The tools take a search's other fields too. They are left out of the schemas, which cost tokens in every chat.
_CONTEXT_FIELDS = ("query", "queries", "max_chars", "time_range")
_ANSWER_FIELDS = ("query", "time_range")
_MAX_QUOTED_CHARS = 200


async def _web_context(call: McpToolCall) -> McpToolReply:
    """Replies with text alone, since clients would show the model both the text and any structured content."""
    asked = parse(ContextRequest, call.arguments, context_defaults(call.caller.client.defaults))
    reply = await context(call.gateway, asked, call.caller)
    return McpToolReply(f"{preamble(reply.notes, truncated=False)}\n\n{reply.text or 'No results.'}", full=reply.body())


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


WEB_CONTEXT = McpTool(
    "web_context",
    "Answer a question from the web: searches, reads the pages, and gives only the best passages, with numbered "
    "sources to cite. Prefer it to web_search when you need facts or an explanation rather than a list of links. "
    "For a passage's whole section, call extract with the source's URL and the passage's heading as section "
    "('Parent > Heading' if the heading is a common one).",
    input_schema(ContextRequest, _CONTEXT_FIELDS),
    _web_context,
    operation="context",
)
WEB_ANSWER = McpTool(
    "web_answer",
    "Get a short written answer from the web, with numbered sources. Another model writes it from the best passages, "
    "and each citation is checked. Prefer web_context to read the passages yourself.",
    input_schema(AnswerRequest, _ANSWER_FIELDS),
    _web_answer,
    operation="answer",
)
