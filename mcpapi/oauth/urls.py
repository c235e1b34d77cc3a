from django.urls import re_path

from mcpapi.oauth import views

urlpatterns = [
    re_path(r"^\.well-known/oauth-protected-resource(?P<suffix>/.*)?$", views.resource_metadata),
    re_path(r"^\.well-known/oauth-authorization-server(?P<suffix>/.*)?$", views.server_metadata),
    re_path(r"^\.well-known/", views.not_found),
    re_path(r"^oauth/register/?$", views.register),
    re_path(r"^oauth/token/?$", views.by_oauthlib, {"method": "create_token_response"}),
    re_path(r"^oauth/revoke/?$", views.by_oauthlib, {"method": "create_revocation_response"}),
]
