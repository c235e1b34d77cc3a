"""The routes that bypass Django's handler. Each works with and without a trailing slash."""

from collections.abc import Mapping

from channels.routing import URLRouter
from django.urls import re_path

from mcpapi.asgi import App
from mcpapi.compat.facades.routes import FACADE_ROUTES
from mcpapi.compat.go import ToolCallView, ToolListView
from mcpapi.compat.websearch import AnswerView
from mcpapi.front_page import front_page
from mcpapi.mcp.sse import SseConsumer, post_message
from mcpapi.mcp.streamable import StreamableHttp
from mcpapi.rest.batch import BatchView
from mcpapi.rest.me import MeView
from mcpapi.rest.probes import HealthView, ReadyView, StatusView
from mcpapi.rest.reading import CrawlView, ExtractView, MapView
from mcpapi.rest.search import ContextView, SearchView

ROUTES: Mapping[str, App] = {
    "api/v1/search": SearchView.as_asgi(),
    "api/v1/batch": BatchView.as_asgi(),
    "api/v1/context": ContextView.as_asgi(),
    "api/v1/extract": ExtractView.as_asgi(),
    "api/v1/crawl": CrawlView.as_asgi(),
    "api/v1/map": MapView.as_asgi(),
    "api/v1/me": MeView.as_asgi(),
    "mcp": StreamableHttp(),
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
