"""The routes that apps call themselves: discovery, registration, tokens and revocation."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from balancer.backoffice.history import acting_as
from balancer.core.errors import ErrorCode, SearchError
from balancer.people.holders import resource_url
from balancer.people.tokens import is_genuine
from mcpapi.oauth import apps
from providers.models import Vault

View = Callable[..., HttpResponse]

_AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"]


def not_found(*_: object, **__: object) -> HttpResponse:
    """A 404 in JSON, which clients that probe for OAuth can read."""
    advice = "There is no such route." if settings.BOWEN_OAUTH else "OAuth is off. Send a client token."
    return JsonResponse(SearchError(404, ErrorCode.NOT_FOUND, advice).body(), status=404)


def while_on(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        response = view(request, **kwargs) if settings.BOWEN_OAUTH else not_found()
        response["Cache-Control"] = "no-store"
        return response

    return guarded


def _is_for(suffix: str | None, *paths: str) -> bool:
    """Whether the path after the well-known name is one of `paths`, with or without Bowen's path prefix.

    Clients put the well-known name first, and the prefix after it (RFC 8414, 9728).
    """
    prefix = urlsplit(settings.BOWEN_PUBLIC_URL).path
    return (suffix or "").rstrip("/") in (*paths, *(prefix + path for path in paths))


@while_on
@require_safe
def resource_metadata(request: HttpRequest, suffix: str | None = None) -> HttpResponse:
    if not _is_for(suffix, "", "/mcp"):
        return not_found()
    return JsonResponse(
        {
            "resource": resource_url(),
            "resource_name": "Bowen",
            "authorization_servers": [settings.BOWEN_PUBLIC_URL],
            "scopes_supported": ["search"],
            "bearer_methods_supported": ["header"],
        }
    )


@while_on
@require_safe
def server_metadata(request: HttpRequest, suffix: str | None = None) -> HttpResponse:
    if not _is_for(suffix, ""):
        return not_found()
    base = settings.BOWEN_PUBLIC_URL
    return JsonResponse(
        {
            "issuer": base,
            "authorization_endpoint": f"{base}/oauth/authorize",
            "token_endpoint": f"{base}/oauth/token",
            "registration_endpoint": f"{base}/oauth/register",
            "revocation_endpoint": f"{base}/oauth/revoke",
            "scopes_supported": ["search", "offline_access"],
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": ["authorization_code", "refresh_token"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": _AUTH_METHODS,
            "revocation_endpoint_auth_methods_supported": _AUTH_METHODS,
            "client_id_metadata_document_supported": True,
            "authorization_response_iss_parameter_supported": True,
        }
    )


@csrf_exempt
@while_on
@require_POST
def register(request: HttpRequest) -> HttpResponse:
    try:
        return JsonResponse(apps.register(request.body, request.META.get("REMOTE_ADDR", "")), status=201)
    except apps.Refused as error:
        headers = {"Retry-After": "600"} if error.status == 429 else {}
        body = {"error": error.code, "error_description": str(error)}
        return JsonResponse(body, status=error.status, headers=headers)


@csrf_exempt
@while_on
@require_POST
def by_oauthlib(request: HttpRequest, method: str) -> HttpResponse:
    """Answers a request for a token or a revocation, with this method of oauthlib's server."""
    from oauthlib.oauth2 import OAuth2Error  # loaded only where OAuth is in use

    from mcpapi.oauth.server import SERVER

    headers = {"Authorization": request.headers.get("authorization", ""), "Content-Type": request.content_type}
    # Open a transaction only for a token that Bowen signed: on SQLite it takes the write lock, which an
    # unauthenticated caller must not be able to hold.
    pepper = Vault.pepper()
    may_write = any(is_genuine(request.POST.get(name, ""), pepper) for name in ("code", "refresh_token", "token"))
    with transaction.atomic() if may_write else nullcontext(), acting_as("OAuth", request.META.get("REMOTE_ADDR", "")):
        try:
            sent, body, status = getattr(SERVER, method)(request.path, "POST", request.POST.urlencode(), headers)
        except OAuth2Error as error:
            sent, body, status = {"Content-Type": "application/json"}, error.json, error.status_code
    return HttpResponse(body, status=status, headers=sent)
