"""Single sign-on by OpenID Connect's authorization code flow with PKCE. oauthlib builds the requests."""

import json
import secrets
from datetime import timedelta
from typing import Any
from urllib.parse import quote_plus, urlsplit

import structlog
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from oauthlib.oauth2 import WebApplicationClient

from balancer.audit import refused_access
from balancer.backoffice.history import acting_as
from balancer.models import SignInSettings
from balancer.people.issuer import BadToken, Claims, IssuerError, call, issuer
from balancer.people.sign_in import NotAdmitted, groups_in, sign_in
from bowen.account.pages import refusal

_SECONDS_TO_LOG_IN = 900
_BACKEND = "django.contrib.auth.backends.ModelBackend"

log = structlog.get_logger(__name__)


@never_cache
def begin(request: HttpRequest) -> HttpResponse:
    if not settings.BOWEN_OIDC_CLIENT_ID:
        return refusal(request, 404, _("Single sign-on is not set up."))
    try:
        endpoint = issuer().metadata()["authorization_endpoint"]
    except IssuerError as error:
        return _issuer_failed(request, error)
    client, state = WebApplicationClient(settings.BOWEN_OIDC_CLIENT_ID), secrets.token_hex(16)
    kept = {"nonce": secrets.token_hex(16), "verifier": secrets.token_urlsafe(48), "next": request.GET.get("next", "")}
    # oauthlib rejects a plain-HTTP issuer, even on loopback, so give it a dummy URL and use only the query string.
    asked = client.prepare_request_uri(
        "https://issuer",
        redirect_uri=_callback(request),
        scope=list(dict.fromkeys(["openid", *SignInSettings.load().scopes.replace(",", " ").split()])),
        state=state,
        nonce=kept["nonce"],
        code_challenge=client.create_code_challenge(kept["verifier"], "S256"),
        code_challenge_method="S256",
    )
    response = HttpResponseRedirect(f"{endpoint}{'&' if '?' in endpoint else '?'}{urlsplit(asked).query}")
    # One cookie per login attempt, so that two tabs can log in at once and anonymous visitors create no session rows.
    response.set_signed_cookie(
        f"bowen_sso_{state}",
        json.dumps(kept),
        max_age=_SECONDS_TO_LOG_IN,
        path=reverse("sso_callback"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


@never_cache
def finish(request: HttpRequest) -> HttpResponse:
    if not settings.BOWEN_OIDC_CLIENT_ID:
        return refusal(request, 404, _("Single sign-on is not set up."))
    cookie = f"bowen_sso_{request.GET.get('state', '')}"
    if not (kept := request.get_signed_cookie(cookie, "", max_age=_SECONDS_TO_LOG_IN)):
        return refusal(request, 400, _("This login was not begun in this browser, or took too long. Try again."))
    response = _log_in(request, json.loads(kept))
    response.delete_cookie(cookie, path=reverse("sso_callback"))
    return response


def _log_in(request: HttpRequest, kept: dict[str, str]) -> HttpResponse:
    address = request.META.get("REMOTE_ADDR", "")
    if not (code := request.GET.get("code")):
        return refusal(request, 403, _("The issuer did not let you in (%s).") % request.GET.get("error", "")[:50])
    try:
        claims = _claims(request, code, kept)
        with acting_as("single sign-on", address):
            person = sign_in(claims)
    except IssuerError as error:
        return _issuer_failed(request, error)
    except BadToken as error:
        refused_access.note("login", address)
        return refusal(request, 403, _("The issuer's answer was refused: %s.") % error)
    except NotAdmitted as error:
        refused_access.note("login", address)
        return refusal(request, 403, str(error))
    auth.login(request, person.user, _BACKEND)
    request.session.set_expiry(timezone.now() + timedelta(seconds=SignInSettings.load().max_age))
    usual = reverse("admin:index" if person.user.is_staff else "account")
    return HttpResponseRedirect(kept["next"] if url_has_allowed_host_and_scheme(kept["next"], None) else usual)


def _claims(request: HttpRequest, code: str, kept: dict[str, str]) -> Claims:
    """Trades the code for the person's verified claims. Raises BadToken or IssuerError."""
    metadata, client_id = issuer().metadata(), settings.BOWEN_OIDC_CLIENT_ID
    if request.GET.get("iss", metadata["issuer"]) != metadata["issuer"]:
        raise BadToken("it came from another issuer")
    tokens = call("POST", metadata["token_endpoint"], **_token_request(request, code, kept["verifier"], metadata))
    claims = issuer().verify(str(tokens.get("id_token")), client_id)
    if claims.get("nonce") != kept["nonce"] or claims.get("azp", client_id) != client_id:
        raise BadToken("it belongs to another login")
    if groups_in(claims, SignInSettings.load().groups_claim) is None and metadata.get("userinfo_endpoint"):
        # Some issuers return the groups only from the userinfo endpoint.
        more = call(
            "GET", metadata["userinfo_endpoint"], headers={"authorization": f"Bearer {tokens.get('access_token')}"}
        )
        claims = more | claims if more.get("sub") == claims["sub"] else claims
    return claims


def _token_request(request: HttpRequest, code: str, verifier: str, metadata: dict[str, Any]) -> dict[str, Any]:
    client_id, secret = settings.BOWEN_OIDC_CLIENT_ID, settings.BOWEN_OIDC_CLIENT_SECRET
    methods = metadata.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
    in_header = bool(secret) and "client_secret_basic" in methods
    body = WebApplicationClient(client_id).prepare_request_body(
        code,
        _callback(request),
        code_verifier=verifier,
        include_client_id=not in_header,
        client_secret=None if in_header else secret or None,
    )
    headers = {"content-type": "application/x-www-form-urlencoded", "accept": "application/json"}
    return {
        "content": body,
        "headers": headers,
        "auth": (quote_plus(client_id), quote_plus(secret)) if in_header else None,
    }


def _callback(request: HttpRequest) -> str:
    public = settings.BOWEN_PUBLIC_URL
    return f"{public}/sso/callback/" if public else request.build_absolute_uri(reverse("sso_callback"))


def _issuer_failed(request: HttpRequest, error: IssuerError) -> HttpResponse:
    log.warning("Single sign-on failed at the issuer", cause=str(error))
    return refusal(
        request, 502, _("The issuer cannot be used: %s. Those who have a password can still log in.") % error
    )
