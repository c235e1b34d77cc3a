"""`GET /`: the list of endpoints, as text or as a page."""

from django.template.loader import render_to_string

from balancer.status import VERSION
from mcpapi.asgi import Receive, Scope, Send, method_not_allowed, respond
from mcpapi.auth.access import Access
from mcpapi.monitor import monitor_url

ENDPOINTS = (
    ("POST", "/mcp", "MCP over Streamable HTTP"),
    ("GET", "/sse", "MCP over SSE, with POST /messages"),
    ("POST", "/api/v1/search", "Search; GET takes the same fields"),
    ("POST", "/api/v1/context", "A question in, cited passages out"),
    ("POST", "/api/v1/extract", "Read pages; also /api/v1/crawl and /api/v1/map"),
    ("GET", "/compat/searxng", "SearXNG's API; /compat also has tavily, openwebui and perplexity"),
    ("POST", "/v2/scrape", "Firecrawl's API, also under /compat/firecrawl; Exa's is under /compat/exa"),
    ("GET", "/compat/openai/v1/models", "OpenAI's API, for cited answers; Anthropic's is under /compat/anthropic"),
    ("GET", "/api/v1/searches", "The audit"),
    ("GET", "/api/docs", "The whole REST API"),
    ("POST", "/tools/list", "The tools, over plain HTTP"),
    ("POST", "/tools/call", "Call a tool, over plain HTTP"),
    ("GET", "/health", "Whether Bowen is up"),
    ("GET", "/ready", "Whether it can serve searches"),
    ("GET", "/status", "Providers and the cache"),
    ("GET", "/admin/", "The admin"),
)


async def front_page(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["method"] not in ("GET", "HEAD"):
        raise method_not_allowed("GET")
    root = scope["root_path"]
    if "text/html" in Access.of(scope).headers.get("accept", ""):
        context = {"endpoints": ENDPOINTS, "root": root, "version": VERSION, "monitor": monitor_url()}
        page = render_to_string("bowen/front.html", context)
        return await respond(send, 200, page.encode(), "text/html; charset=utf-8")
    width = len(root) + max(len(path) for _, path, _ in ENDPOINTS) + 2
    lines = [f"{method:<5}{root + path:<{width}}{purpose}" for method, path, purpose in ENDPOINTS]
    text = "\n".join([f"Bowen {VERSION}, a web-search gateway", "", *lines, ""])
    return await respond(send, 200, text.encode(), "text/plain; charset=utf-8")
