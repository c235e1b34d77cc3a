"""Single sign-on by OpenID Connect's authorization code flow with PKCE. oauthlib builds the requests."""

import json
import secrets
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import structlog
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from oauthlib.oauth2 import WebApplicationClient

from balancer.audit import refused_access
from balancer.backoffice.history import acting_as
from balancer.models import SignInSettings
from balancer.people.issuer import BadToken, Claims, IssuerError, issuer
from balancer.people.issuer_groups import TooManyGroups, with_groups
from balancer.people.renewal import OFFLINE_SCOPE, asking_for_refresh_tokens, keep_refresh_token
from balancer.people.sign_in import NotAdmitted, sign_in
from bowen.console.running import sso_callback_url
from bowen.console.site import site

_SECONDS_TO_LOG_IN = 900
_BACKEND = "django.contrib.auth.backends.ModelBackend"
_SCOPE_REFUSED = ("invalid_scope", "not_allowed")  # the second is Keycloak's, from its token endpoint

log = structlog.get_logger(__name__)


@never_cache
def begin(request: HttpRequest) -> HttpResponse:
    if not settings.BOWEN_OIDC_CLIENT_ID:
        return site.refusal(request, 404, _("Single sign-on is not set up."))
    return _to_issuer(request, request.GET.get("next", ""), may_renew=True)


def _to_issuer(request: HttpRequest, next_url: str, *, may_renew: bool) -> HttpResponse:
    try:
        metadata = issuer().metadata()
    except IssuerError as error:
        return _issuer_failed(request, error)
    endpoint, row = metadata["authorization_endpoint"], SignInSettings.load()
    more_scopes, parameters = asking_for_refresh_tokens(metadata) if may_renew and row.renew else ([], {})
    client, state = WebApplicationClient(settings.BOWEN_OIDC_CLIENT_ID), secrets.token_hex(16)
    kept = {"nonce": secrets.token_hex(16), "verifier": secrets.token_urlsafe(48), "next": next_url}
    kept["more_scopes"] = " ".join(more_scopes)
    # oauthlib rejects a plain-HTTP issuer, even on loopback, so give it a dummy URL and use only the query string.
    asked = client.prepare_request_uri(
        "https://issuer",
        redirect_uri=sso_callback_url(request),
        scope=list(dict.fromkeys(["openid", *row.scopes.replace(",", " ").split(), *more_scopes])),
        state=state,
        nonce=kept["nonce"],
        code_challenge=client.create_code_challenge(kept["verifier"], "S256"),
        code_challenge_method="S256",
        **parameters,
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
        return site.refusal(request, 404, _("Single sign-on is not set up."))
    cookie = f"bowen_sso_{request.GET.get('state', '')}"
    if not (kept := request.get_signed_cookie(cookie, "", max_age=_SECONDS_TO_LOG_IN)):
        return site.refusal(request, 400, _("This login was not begun in this browser, or took too long. Try again."))
    response = _log_in(request, json.loads(kept))
    response.delete_cookie(cookie, path=reverse("sso_callback"))
    return response


def _log_in(request: HttpRequest, kept: dict[str, str]) -> HttpResponse:
    address = request.META.get("REMOTE_ADDR", "")
    if kept.get("more_scopes") and request.GET.get("error") in _SCOPE_REFUSED:
        return _again_without_renewal(request, kept)
    if not (code := request.GET.get("code")):
        return site.refusal(request, 403, _("The issuer did not let you in (%s).") % request.GET.get("error", "")[:50])
    try:
        claims, tokens = _trade_code(request, code, kept)
        with acting_as("single sign-on", address):
            person = sign_in(claims)
    except TooManyGroups as error:
        advice = _(
            "You are in more groups than the issuer puts in a token (%s). Nothing was changed. Whoever runs Bowen "
            "can add User.Read to its scopes, or have the issuer send only the groups that are assigned to Bowen."
        )
        return site.refusal(request, 502, advice % error)
    except IssuerError as error:
        if kept.get("more_scopes") and error.code in _SCOPE_REFUSED:
            return _again_without_renewal(request, kept)
        return _issuer_failed(request, error)
    except BadToken as error:
        refused_access.note("login", address)
        return site.refusal(request, 403, _("The issuer's answer was refused: %s.") % error)
    except NotAdmitted as error:
        refused_access.note("login", address)
        return site.refusal(request, 403, str(error))
    auth.login(request, person.user, _BACKEND)
    row = SignInSettings.load()
    is_renewed = row.renew and keep_refresh_token(person, tokens)
    request.session.set_expiry(timedelta(seconds=settings.SESSION_COOKIE_AGE if is_renewed else row.max_age))
    usual = reverse("admin:index" if person.user.is_staff else "account")
    return HttpResponseRedirect(kept["next"] if url_has_allowed_host_and_scheme(kept["next"], None) else usual)


def _trade_code(request: HttpRequest, code: str, kept: dict[str, str]) -> tuple[Claims, dict[str, Any]]:
    """Trades the code for the person's verified claims and the issuer's tokens. Raises BadToken or IssuerError."""
    name = issuer().metadata()["issuer"]
    if request.GET.get("iss", name) != name:
        raise BadToken("it came from another issuer")
    grant = {"grant_type": "authorization_code", "code": code, "code_verifier": kept["verifier"]}
    tokens = issuer().request_tokens(grant | {"redirect_uri": sso_callback_url(request)})
    claims = issuer().verify_id_token(str(tokens.get("id_token")))
    if claims.get("nonce") != kept["nonce"]:
        raise BadToken("it belongs to another login")
    return with_groups(claims, str(tokens.get("access_token")), SignInSettings.load()), tokens


def _again_without_renewal(request: HttpRequest, kept: dict[str, str]) -> HttpResponse:
    """An issuer may list the scope for refresh tokens, and still refuse it to this app or this person."""
    log.warning(f"The issuer refused the scope {OFFLINE_SCOPE}, so this sign-in will not be renewed")
    return _to_issuer(request, kept["next"], may_renew=False)


def _issuer_failed(request: HttpRequest, error: IssuerError) -> HttpResponse:
    log.warning("Single sign-on failed at the issuer", cause=str(error))
    return site.refusal(
        request, 502, _("The issuer cannot be used: %s. Those who have a password can still log in.") % error
    )
