from collections.abc import Mapping

from mcpapi.asgi import App

FACADE_ROUTES: Mapping[str, App] = {}
