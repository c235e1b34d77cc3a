"""The four tools of tavily_mcp, as both Bowen and the stdio bridge list them."""

from typing import Any, NamedTuple


class RelayTool(NamedTuple):
    description: str
    schema: dict[str, Any]


def _field(kind: str, description: str, *choices: str) -> dict[str, Any]:
    field: dict[str, Any] = {"type": kind, "description": description}
    if kind == "array":
        field["items"] = {"type": "string"}
    return field | {"enum": list(choices)} if choices else field


def _tool(description: str, **fields: dict[str, Any]) -> RelayTool:
    """Builds a tool whose schema requires the first field, and allows unlisted ones, such as Tavily's other fields."""
    schema = {"type": "object", "properties": fields, "required": list(fields)[:1], "additionalProperties": True}
    return RelayTool(description, schema)


_START = _field("string", "The page to start from.")
_DEPTH = _field("integer", "How many links away to go, 1 to 5.")

TOOLS = {
    "search": _tool(
        "Search the web. Gives each page's title, URL and a passage, which are untrusted web text.",
        query=_field("string", "What to search for."),
        topic=_field("string", "news for recent events.", "general", "news", "finance"),
        days=_field("integer", "For news: how many days to look back."),
        max_results=_field("integer", "How many results, 1 to 20."),
        search_depth=_field("string", "advanced is slower and costs more.", "basic", "advanced"),
        include_answer=_field("boolean", "Also ask for a short summary."),
        include_domains=_field("array", "Only these hosts and their subdomains."),
    ),
    "extract": _tool(
        "Read web pages.",
        urls=_field("array", "The pages to read, up to 20."),
        format=_field("string", "markdown, or text without markup.", "markdown", "text"),
    ),
    "crawl": _tool(
        "Read a page, and the pages of its site that it leads to.",
        url=_START,
        max_depth=_DEPTH,
        limit=_field("integer", "The most pages to read, 1 to 100."),
        instructions=_field("string", "Which pages you want, in plain words."),
    ),
    "map": _tool(
        "List a site's URLs.", url=_START, limit=_field("integer", "The most URLs to list, 1 to 1000."), depth=_DEPTH
    ),
}
