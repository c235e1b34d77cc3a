"""The routes that take Django's ordinary way, with all its middleware."""

from django.urls import include, path

# Management goes first: Go Bowen's JSON routes are under /admin/ too.
urlpatterns = [path("", include("mcpapi.management.urls")), path("", include("bowen.console.urls"))]
