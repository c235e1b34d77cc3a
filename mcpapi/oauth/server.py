"""oauthlib's authorization server, on Bowen's rows: the code grant with S256, and rotating refresh tokens."""

import base64
import hmac
import re
from datetime import timedelta
from typing import Any
from urllib.parse import unquote_plus

from django.utils import timezone
from oauthlib import oauth2
from oauthlib.common import Request

from balancer.core.callers import hash_token
from balancer.models import App, Token
from balancer.people.holders import may_search, resource_url
from balancer.people.tokens import connect_app, is_genuine, new_token, store_token
from mcpapi.oauth.apps import is_registered, stored_app
from providers.models import Vault

SCOPE = "search"
CODE_LIFE = timedelta(minutes=1)
ACCESS_LIFE = timedelta(hours=1)
REFRESH_LIFE = timedelta(days=30)
# How long a used refresh token still works, since clients may refresh twice at once. Reuse after that is treated as
# theft, and revokes the grant.
REFRESH_GRACE = timedelta(seconds=30)

_CHALLENGE = re.compile(r"[A-Za-z0-9_-]{43}")


class _InvalidTarget(oauth2.OAuth2Error):  # type: ignore[misc]
    error = "invalid_target"  # RFC 8707


class _Validator(oauth2.RequestValidator):  # type: ignore[misc]
    """oauthlib's callbacks. `request.stored` is the row of the code or refresh token that a request presents."""

    def validate_client_id(self, client_id: str, request: Request) -> bool:
        request.client = stored_app(client_id)
        return bool(request.client)

    def validate_redirect_uri(self, client_id: str, redirect_uri: str, request: Request) -> bool:
        return is_registered(request.client, redirect_uri)

    def get_default_redirect_uri(self, client_id: str, request: Request) -> str | None:
        uris: list[str] = request.client.redirect_uris
        return uris[0] if len(uris) == 1 else None

    def validate_response_type(self, client_id: str, response_type: str, client: App, request: Request) -> bool:
        return response_type == "code"

    def validate_grant_type(self, client_id: str, grant_type: str, client: App, request: Request) -> bool:
        return grant_type in ("authorization_code", "refresh_token")

    def is_pkce_required(self, client_id: str, request: Request) -> bool:
        return True

    def get_default_scopes(self, *_: object) -> list[str]:
        return [SCOPE]

    get_original_scopes = get_default_scopes

    def validate_scopes(self, *_: object) -> bool:
        """Accepts any requested scope, such as `offline_access`. Only `SCOPE` is ever granted."""
        return True

    is_within_original_scope = validate_scopes

    def save_authorization_code(self, client_id: str, code: dict[str, str], request: Request) -> None:
        code["code"] = new_token(Token.Kind.CODE)
        grant = connect_app(request.user, request.client, resource_url())
        store_token(code["code"], grant, CODE_LIFE, redirect_uri=request.redirect_uri, challenge=request.code_challenge)

    def client_authentication_required(self, request: Request) -> bool:
        """Always true, since `authenticate_client` also accepts an app that has no secret."""
        return True

    def authenticate_client(self, request: Request) -> bool:
        client_id, secret = _basic(request.headers.get("Authorization")) or (request.client_id, request.client_secret)
        request.client = app = stored_app(client_id)
        if not app or request.client_id not in (None, client_id):
            return False
        return not app.token_hash or hmac.compare_digest(app.token_hash, hash_token(secret or ""))

    def validate_code(self, client_id: str, code: str, client: App, request: Request) -> bool:
        return _accept(code, Token.Kind.CODE, timedelta(), request)

    def validate_refresh_token(self, refresh_token: str, client: App, request: Request) -> bool:
        return _accept(refresh_token, Token.Kind.REFRESH, REFRESH_GRACE, request)

    def get_code_challenge(self, code: str, request: Request) -> str:
        return str(request.stored.challenge)

    def get_code_challenge_method(self, code: str, request: Request) -> str:
        return "S256"

    def confirm_redirect_uri(self, client_id: str, code: str, redirect_uri: str, client: App, request: Request) -> bool:
        return bool(redirect_uri == request.stored.redirect_uri)

    def save_bearer_token(self, token: dict[str, Any], request: Request) -> None:
        stored, now = request.stored, timezone.now()
        if not stored.used_at:
            # Also mark any sibling token from a double refresh as used, so that only one chain of tokens continues.
            stored.grant.tokens.filter(kind=stored.kind, used_at=None).update(used_at=now)
        token["scope"] = SCOPE
        store_token(token["access_token"], stored.grant, ACCESS_LIFE)
        store_token(token["refresh_token"], stored.grant, REFRESH_LIFE)
        App.objects.filter(pk=request.client.pk).update(used_at=now)

    def invalidate_authorization_code(self, *_: object) -> None:
        """Does nothing, since `save_bearer_token` has already marked the code as used."""

    def revoke_token(self, token: str, token_type_hint: str, request: Request) -> None:
        if stored := _find(token, request.client):
            stored.grant.delete()

    def is_origin_allowed(self, *_: object) -> bool:
        """Always false, so that oauthlib adds no CORS headers: `mcpapi.entry.middleware` adds them."""
        return False


def _find(token: str, app: App) -> Token | None:
    """The row of this app's token, or None. Locks it, so that concurrent uses run in turn and reuse is detected."""
    if not is_genuine(token, Vault.pepper()):
        return None
    return Token.objects.select_for_update(of=["self"]).filter(hash=hash_token(token), grant__app=app).first()


def _accept(token: str, kind: Token.Kind, grace: timedelta, request: Request) -> bool:
    now = timezone.now()
    request.stored = stored = _find(token, request.client)
    if not stored or stored.kind != kind:
        return False
    if stored.used_at and now - stored.used_at >= grace:
        stored.grant.delete()
        return False
    request.user, request.scopes = stored.grant.person, [SCOPE]
    return now < stored.expires_at and stored.grant.resource == resource_url() and may_search(stored.grant.person)


def _basic(header: str | None) -> tuple[str, str] | None:
    scheme, _, value = (header or "").partition(" ")
    try:
        name, _, secret = base64.b64decode(value).decode().partition(":")
    except ValueError:
        return None
    return (unquote_plus(name), unquote_plus(secret)) if scheme.lower() == "basic" else None


def _check_resource(request: Request) -> dict[str, str]:
    """Refuses a `resource` other than Bowen's `/mcp` URL or its base URL, which some clients send. It is optional."""
    ours = (resource_url().lower(), resource_url().lower().removesuffix("/mcp"))
    given = [value for name, value in (*request.uri_query_params, *(request.decoded_body or ())) if name == "resource"]
    if any(each and each.rstrip("/").lower() not in ours for each in given):
        description = f"Tokens are given only for {resource_url()}."
        raise _InvalidTarget(description, request=request)
    return {}


def _check_challenge(request: Request) -> dict[str, str]:
    if request.code_challenge_method != "S256" or not _CHALLENGE.fullmatch(request.code_challenge):
        raise oauth2.InvalidRequestError("PKCE with S256 is required.", request=request)
    return {}


def _build() -> Any:
    server = oauth2.WebApplicationServer(
        _Validator(),
        token_generator=lambda _: new_token(Token.Kind.ACCESS),
        token_expires_in=int(ACCESS_LIFE.total_seconds()),
        refresh_token_generator=lambda _: new_token(Token.Kind.REFRESH),
    )
    server.catch_errors = False
    server.auth_grant.custom_validators.post_auth.extend([_check_challenge, _check_resource])
    for grant in (server.auth_grant, server.refresh_grant):
        grant.custom_validators.pre_token.append(_check_resource)
    return server


SERVER = _build()
