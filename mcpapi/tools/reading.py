"""The tools that read pages."""

from collections.abc import Mapping
from typing import Any

from balancer.core.errors import ErrorCode, SearchError
from balancer.core.reading_reply import MapReply, ReadingReply, ReplyPage
from balancer.core.reading_request import CrawlRequest, ExtractRequest, MapRequest
from balancer.core.request import parse
from balancer.pipeline import crawl, extract, map_site
from mcpapi.tools.schemas import input_schema, output_schema
from mcpapi.tools.search import in_all_forms, preamble
from mcpapi.tools.tool import McpTool, McpToolCall, McpToolReply
from mcpapi.tools.web_text import enclosed, inset

# Under the 25,000 tokens at which some clients refuse a tool's reply, even in Chinese.
MAX_CHARS = 20_000

PAGES_SCHEMA = output_schema(ReadingReply)
_WHICH_PAGES = ("sitemap", "include_paths", "exclude_paths")


async def run_extract(call: McpToolCall, passthrough: Mapping[str, Any] | None = None) -> McpToolReply:
    asked = parse(ExtractRequest, call.arguments, {"max_chars": MAX_CHARS})
    reply = await extract(call.gateway, asked.with_details(passthrough=passthrough or {}), call.caller)
    # A later part may start inside code, and plain text has no fences.
    fenced_code = asked.request.format == "markdown" and not asked.request.offset
    return _tool_reply(reply, fenced_code=fenced_code, in_section=bool(asked.request.section))


async def run_crawl(call: McpToolCall, passthrough: Mapping[str, Any] | None = None) -> McpToolReply:
    asked = parse(CrawlRequest, call.arguments, {"max_chars": MAX_CHARS})
    reply = await crawl(call.gateway, asked.with_details(passthrough=passthrough or {}), call.caller)
    return _tool_reply(reply, fenced_code=asked.request.format == "markdown")


async def run_map(call: McpToolCall, passthrough: Mapping[str, Any] | None = None) -> McpToolReply:
    asked = parse(MapRequest, call.arguments)
    return _tool_reply(await map_site(call.gateway, asked.with_details(passthrough=passthrough or {}), call.caller))


def _tool_reply(reply: ReadingReply | MapReply, *, fenced_code: bool = False, in_section: bool = False) -> McpToolReply:
    failures = [f"Failed: {each.url} ({each.error})" for each in reply.failed]
    if not reply.urls:
        raise SearchError(502, ErrorCode.NOTHING_READ, "\n".join(["No page could be read.", *failures]))
    blocks = ["\n".join([preamble(reply.notes, truncated=reply.truncated), *failures])]
    if isinstance(reply, MapReply):
        blocks.append("\n".join(reply.urls))
    else:
        blocks += [_page_text(number, page, fenced_code, in_section) for number, page in enumerate(reply.results, 1)]
    return in_all_forms("\n\n".join(blocks), reply)


def _page_text(number: int, page: ReplyPage, fenced_code: bool, in_section: bool) -> str:
    byline = ", ".join(filter(None, (page.author, page.published)))
    lines = [inset(f"{number}. {page.title}{f' ({byline})' if byline else ''}\n{page.url}")]
    if page.content:
        lines.append(enclosed(page.content, fenced_code=fenced_code))
    if page.outline:
        lines.append("Sections (to read one, call extract with its #name as section):")
        lines += [f" {line}" for line in page.outline_lines()]
    if page.next_offset is not None and page.content:
        fields = "the same section and offset" if in_section else "offset"  # it counts from the section's start
        lines.append(f"To read on, call extract with {fields} {page.next_offset} (of {page.total_chars} characters).")
    elif page.next_offset is not None:
        lines.append(f"To go on, repeat the call with offset {page.next_offset}.")
    return "\n".join(lines)


EXTRACT = McpTool(
    "extract",
    "Read web pages, PDFs and office files as Markdown. "
    "Give a query, and a long page is cut to the passages that match it. "
    "A URL's #fragment, or section, gives just that section, whole.",
    input_schema(ExtractRequest, ("urls", "query", "format", "max_chars", "offset", "outline", "section")),
    run_extract,
    PAGES_SCHEMA,
    "extract",
)
CRAWL = McpTool(
    "crawl",
    "Read a page, and the pages of its site that it leads to.",
    input_schema(CrawlRequest, ("url", "max_depth", "limit", "instructions", *_WHICH_PAGES, "max_chars")),
    run_crawl,
    PAGES_SCHEMA,
    "crawl",
)
MAP = McpTool(
    "map",
    "List a site's URLs, without their text.",
    input_schema(MapRequest, ("url", "max_depth", "limit", *_WHICH_PAGES)),
    run_map,
    output_schema(MapReply),
    "map",
)
