"""The routes that bypass Django's handler. Each works with and without a trailing slash."""

from collections.abc import Mapping

from channels.routing import URLRouter
from django.urls import re_path

from mcpapi.asgi import App
from mcpapi.compat.facades.anthropic import AnthropicMessagesView
from mcpapi.compat.facades.exa import ExaAnswerView, ExaContentsView, ExaSearchView
from mcpapi.compat.facades.firecrawl import FirecrawlScrapeView, FirecrawlSearchView
from mcpapi.compat.facades.firecrawl_sites import (
    FirecrawlCrawlView,
    FirecrawlJobErrorsView,
    FirecrawlJobView,
    FirecrawlMapView,
)
from mcpapi.compat.facades.openai import OpenAIChatView, OpenAIModelsView
from mcpapi.compat.facades.openai_responses import OpenAIResponsesView
from mcpapi.compat.facades.openwebui import OpenWebUILoaderView, OpenWebUISearchView
from mcpapi.compat.facades.perplexity import PerplexitySearchView
from mcpapi.compat.facades.searxng import SearxngConfigView, SearxngSearchView
from mcpapi.compat.facades.tavily import TavilySearchView
from mcpapi.compat.facades.tavily_reading import TavilyCrawlView, TavilyExtractView, TavilyMapView
from mcpapi.compat.go import ToolCallView, ToolListView
from mcpapi.compat.websearch import AnswerView
from mcpapi.front_page import front_page
from mcpapi.mcp.sse import SseConsumer, post_message
from mcpapi.mcp.streamable import StreamableHttp
from mcpapi.rest.me import MeView
from mcpapi.rest.probes import HealthView, ReadyView, StatusView
from mcpapi.rest.search import BatchView, CitedAnswerView, ContextView, CrawlView, ExtractView, MapView, SearchView

_FIRECRAWL = "(?:compat/firecrawl/+)?v2"  # also at the root, since its Python SDK drops the path of a base URL

# Apps may double the slash when they join a base URL and a path, hence `/+`.
FACADE_ROUTES: Mapping[str, App] = {
    "compat/searxng(?:/+search)?": SearxngSearchView.as_asgi(),  # Dify and LangChain call the base address itself
    "compat/searxng/+config": SearxngConfigView.as_asgi(),
    "compat/tavily/+search": TavilySearchView.as_asgi(),
    "compat/tavily/+extract": TavilyExtractView.as_asgi(),
    "compat/tavily/+crawl": TavilyCrawlView.as_asgi(),
    "compat/tavily/+map": TavilyMapView.as_asgi(),
    "compat/openwebui/+search": OpenWebUISearchView.as_asgi(),
    "compat/openwebui/+load": OpenWebUILoaderView.as_asgi(),
    "compat/perplexity/+(?:v1/)?search(?:/[^/]+)?": PerplexitySearchView.as_asgi(),  # LiteLLM adds its tool's name
    f"{_FIRECRAWL}/+search": FirecrawlSearchView.as_asgi(),
    f"{_FIRECRAWL}/+scrape": FirecrawlScrapeView.as_asgi(),
    f"{_FIRECRAWL}/+map": FirecrawlMapView.as_asgi(),
    f"{_FIRECRAWL}/+crawl": FirecrawlCrawlView.as_asgi(),
    f"{_FIRECRAWL}/+crawl/[^/]+": FirecrawlJobView.as_asgi(),
    f"{_FIRECRAWL}/+crawl/[^/]+/errors": FirecrawlJobErrorsView.as_asgi(),
    "compat/exa/+search": ExaSearchView.as_asgi(),
    "compat/exa/+contents": ExaContentsView.as_asgi(),
    "compat/exa/+answer": ExaAnswerView.as_asgi(),
    "compat/openai/+v1/+models(?:/.+)?": OpenAIModelsView.as_asgi(),  # a model's name may hold slashes
    "compat/openai/+v1/+chat/completions": OpenAIChatView.as_asgi(),
    "compat/openai/+v1/+responses": OpenAIResponsesView.as_asgi(),
    "compat/anthropic/+v1/+messages": AnthropicMessagesView.as_asgi(),
}
# Tried in order, so the busiest come first.
ROUTES: Mapping[str, App] = {
    "api/v1/search": SearchView.as_asgi(),
    "mcp": StreamableHttp(),
    "api/v1/batch": BatchView.as_asgi(),
    "api/v1/context": ContextView.as_asgi(),
    "api/v1/answer": CitedAnswerView.as_asgi(),
    "api/v1/extract": ExtractView.as_asgi(),
    "api/v1/crawl": CrawlView.as_asgi(),
    "api/v1/map": MapView.as_asgi(),
    "api/v1/me": MeView.as_asgi(),
    "api/mcp": StreamableHttp("tavily", names_sessions=True),
    "messages": post_message,
    "sse": SseConsumer.as_asgi(),
    "tools/list": ToolListView.as_asgi(),
    "tools/call": ToolCallView.as_asgi(),
    "search": AnswerView.as_asgi(),
    "health": HealthView.as_asgi(),
    "ready": ReadyView.as_asgi(),
    "status": StatusView.as_asgi(),
    "": front_page,
    **FACADE_ROUTES,
}


def router(django: App) -> App:
    patterns = [(rf"^{path}/?$", app) for path, app in ROUTES.items()]
    routed: App = URLRouter([re_path(pattern, app) for pattern, app in [*patterns, ("", django)]])  # type: ignore[arg-type]
    return routed
