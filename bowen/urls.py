"""The routes served by Django's normal handler, with all its middleware."""

from django.urls import include, path

from bowen.console.site import site

# Management goes first: Go Bowen's JSON routes are under /admin/ too.
urlpatterns = [
    *(path("", include(module)) for module in ("mcpapi.management.urls", "mcpapi.oauth.urls", "bowen.account.urls")),
    path("admin/", site.urls),
]
