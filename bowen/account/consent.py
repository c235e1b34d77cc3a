"""OAuth's authorization endpoint: the page on which a person lets an app search in their name."""

from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from oauthlib import oauth2
from oauthlib.common import add_params_to_uri

from balancer.core.addresses import is_loopback_http
from balancer.models import App, Person
from balancer.people.holders import may_search
from bowen.account.pages import for_a_person
from bowen.console.site import site
from mcpapi.oauth import apps
from mcpapi.oauth.server import SCOPE, SERVER
from mcpapi.oauth.views import while_on


@while_on
@for_a_person
def authorize(request: HttpRequest, person: Person) -> HttpResponse:
    """Shows the consent page, or on POST redirects to the app with a code or a denial.

    Login is required first, so that an anonymous visitor cannot make Bowen fetch an app's metadata document or
    redirect a browser.
    """
    asked = request.GET.copy()
    asked.pop("response_mode", None)
    uri = f"{request.path}?{asked.urlencode()}"  # the form posts to this URL, so GET and POST get the same checks
    try:
        apps.fetch_if_a_document(asked.get("client_id", ""), request.META.get("REMOTE_ADDR", ""))
        _scopes, checked = SERVER.validate_authorization_request(uri)
    except apps.Refused as error:
        return site.refusal(request, 400, _("This app cannot be connected: %s") % error)
    except oauth2.InvalidClientIdError:
        return site.refusal(
            request, 400, _("This app is unknown or switched off. Remove Bowen from it, and add it again.")
        )
    except oauth2.FatalClientError as error:  # the redirect URI cannot be trusted, so do not redirect
        return site.refusal(request, 400, _("This app cannot be connected: %s") % error.description)
    except oauth2.OAuth2Error as error:
        # Anyone can register a redirect URI, so redirect errors only to loopback or to an app this person connected.
        is_known = person.grants.filter(app__client_id=asked.get("client_id")).exists()
        if is_known or is_loopback_http(error.redirect_uri):
            return _back(error.in_uri(error.redirect_uri))
        return site.refusal(request, 400, _("This app cannot be connected: %s") % (error.description or error.error))
    if not may_search(person):
        return site.refusal(request, 403, _("You are switched off in Bowen, or must sign in again."))
    if request.method != "POST":
        return _ask(request, checked["request"].client, checked["redirect_uri"])
    if "allow" not in request.POST:
        return _back(oauth2.AccessDeniedError(state=checked["state"]).in_uri(checked["redirect_uri"]))
    with transaction.atomic():
        headers, _body, _status = SERVER.create_authorization_response(
            uri, scopes=[SCOPE], credentials={"user": person}
        )
    return _back(headers["Location"])


def _ask(request: HttpRequest, app: App, redirect_uri: str) -> HttpResponse:
    parts = urlsplit(redirect_uri)
    return site.page(
        request,
        "account/consent.html",
        _("Connect an app"),
        app=app,
        publisher=urlsplit(app.client_id).hostname if app.fetched_at else "",
        redirect_uri=redirect_uri,
        destination=parts.netloc if parts.scheme in ("http", "https") else f"{parts.scheme}:",
        is_local=is_loopback_http(redirect_uri) or parts.scheme != "https",
    )


def _back(url: str) -> HttpResponse:
    """Redirects to the app, adding `iss` to identify this server (RFC 9207).

    HttpResponseRedirect is not used, because it rejects the custom URL schemes of native apps.
    """
    return HttpResponse(status=303, headers={"Location": add_params_to_uri(url, [("iss", settings.BOWEN_PUBLIC_URL)])})
