"""Each route works with and without a trailing slash."""

from typing import Any

from django.urls import re_path
from rest_framework.routers import SimpleRouter

from mcpapi.management import compat
from mcpapi.management.base import NAME, ListViewSet, NoSuchRoute
from mcpapi.management.clients import ClientViewSet
from mcpapi.management.docs import Docs, Schema
from mcpapi.management.keys import Keys
from mcpapi.management.people import Apps, People, Teams
from mcpapi.management.policies import ClientPolicies
from mcpapi.management.providers import Breakers, Providers, Scenes
from mcpapi.management.recordings import Recordings
from mcpapi.management.reports import HistoryViewSet, StatsView, Usages
from mcpapi.management.searches import Searches
from mcpapi.management.settings import Settings

_LISTS: dict[str, type[ListViewSet[Any]]] = {
    "providers": Providers,
    "keys": Keys,
    "breakers": Breakers,
    "scenes": Scenes,
    "clients": ClientViewSet,
    "teams": Teams,
    "people": People,
    "apps": Apps,
    "policies": ClientPolicies,
    "usage": Usages,
    "searches": Searches,
    "recordings": Recordings,
    "history": HistoryViewSet,
}
_router = SimpleRouter()
_router.trailing_slash = "/?"
for _name, _rows in _LISTS.items():
    _router.register(f"api/v1/{_name}", _rows, basename=f"api-{_name}")

urlpatterns = [
    *_router.urls,
    re_path(r"^api/v1/settings/?$", Settings.as_view(), name="api-settings"),
    re_path(r"^api/v1/stats/?$", StatsView.as_view(), name="api-stats"),
    re_path(r"^api/schema/?$", Schema.as_view(), name="api-schema"),
    re_path(r"^api/docs/?$", Docs.as_view(), name="api-docs"),
    re_path(r"^admin/keys/?$", compat.AllKeys.as_view(), name="go-keys"),
    re_path(rf"^admin/provider/(?P<name>{NAME})/enable/?$", compat.Switch.as_view(enabled=True), name="go-enable"),
    re_path(rf"^admin/provider/(?P<name>{NAME})/disable/?$", compat.Switch.as_view(enabled=False), name="go-disable"),
    re_path(r"^admin/cache/clear/?$", compat.ClearCache.as_view(), name="go-clear-cache"),
    re_path(r"^providers/?$", compat.Gateways.as_view(), name="gateways"),
    re_path(r"^(?:api|admin/provider)(?:/|$)", NoSuchRoute.as_view(), name="api-unknown"),
]
