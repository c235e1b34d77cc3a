"""The routes of the facades."""

from collections.abc import Mapping

from mcpapi.asgi import App
from mcpapi.compat.facades.openwebui import OpenWebUILoaderView, OpenWebUISearchView
from mcpapi.compat.facades.perplexity import PerplexitySearchView
from mcpapi.compat.facades.searxng import SearxngConfigView, SearxngSearchView
from mcpapi.compat.facades.tavily import TavilySearchView
from mcpapi.compat.facades.tavily_reading import TavilyCrawlView, TavilyExtractView, TavilyMapView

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
}
