"""The admin site. Only the URLconf imports it, so a process that only searches never loads it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.admin.exceptions import DisallowedModelAdminLookup
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.templatetags.static import static
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext as _
from unfold.forms import AuthenticationForm
from unfold.sites import UnfoldAdminSite

from balancer import models
from balancer.backoffice import roles
from balancer.backoffice.history import acting_as
from bowen.account.sessions import has_lapsed
from bowen.console.admins.alerts import AlertAdmin, AlertChannelAdmin
from bowen.console.admins.base import Refusal, require
from bowen.console.admins.breakers import BreakerAdmin
from bowen.console.admins.clients import ClientAdmin
from bowen.console.admins.history import ChangeAdmin
from bowen.console.admins.keys import ApiKeyAdmin
from bowen.console.admins.people import AppAdmin, PersonAdmin, SignInAdmin
from bowen.console.admins.policies import ClientPolicyAdmin, PolicyAdmin
from bowen.console.admins.providers import ProviderAdmin
from bowen.console.admins.ranking import RankingAdmin
from bowen.console.admins.recordings import RecordingAdmin
from bowen.console.admins.scenes import SceneAdmin
from bowen.console.admins.seals import SealAdmin
from bowen.console.admins.searches import SearchLogAdmin
from bowen.console.admins.settings import AuditAdmin, CacheAdmin, RoutingAdmin
from bowen.console.admins.sinks import SinkAdmin
from bowen.console.admins.teams import TeamAdmin
from bowen.console.admins.usage import UsageAdmin
from bowen.console.admins.users import GroupAdmin, UserAdmin
from bowen.console.compare.pages import ComparePages
from bowen.console.dashboard import dashboard
from bowen.console.display import Words
from bowen.console.navigation import find_pages, sidebar
from bowen.console.playground.reading import read_page
from bowen.console.playground.runs import playground
from bowen.console.policy_pages import recent_hits, try_text
from bowen.console.spend import spend_page
from providers.models import ApiKey, Provider

View = Callable[..., HttpResponse]


class LoginForm(AuthenticationForm):  # type: ignore[misc]
    """The password login, for the admin and the account pages alike."""

    error_messages = auth_forms.AuthenticationForm.error_messages  # the admin's own ask for a staff account

    def confirm_login_allowed(self, user: User) -> None:
        """Users who are not staff have a page only where people have accounts."""
        if not user.is_active or not (user.is_staff or settings.BOWEN_PEOPLE):
            raise self.get_invalid_login_error()
        is_limited = settings.BOWEN_OIDC_CLIENT_ID and not models.SignInSettings.load().rules().passwords_for_all
        if is_limited and not user.is_superuser:
            raise forms.ValidationError(_("Only superusers may log in with a password. Use single sign-on."))
        if has_lapsed(user):
            raise forms.ValidationError(_("The issuer has not confirmed you lately. Use single sign-on."))


class Console(UnfoldAdminSite):  # type: ignore[misc]
    login_form = LoginForm
    login_template = "console/login.html"
    logout_template = "console/logged_out.html"

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if (
            settings.BOWEN_PEOPLE
            and request.method == "GET"
            and request.user.is_authenticated
            and not request.user.is_staff
        ):
            return HttpResponseRedirect(reverse("account"))
        response: HttpResponse = super().login(request, {"sso": bool(settings.BOWEN_OIDC_CLIENT_ID)})
        return response

    def admin_view(self, view: View, cacheable: bool = False) -> View:
        @wraps(view)
        def accountable(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            try:
                with acting_as(request.user, request.META.get("REMOTE_ADDR", "")):
                    return view(request, *args, **kwargs)
            except Refusal as refusal:
                return self.refusal(request, 403, refusal.reason, refusal.back)
            except PermissionDenied:
                return self.refusal(request, 403, _("Your role does not allow this. A superuser can change your role."))
            except DisallowedModelAdminLookup:
                return self.refusal(request, 400, _("This list cannot be filtered in that way."))
            except Http404:
                return self.refusal(request, 404, _("There is no such page. What it showed may have been deleted."))

        wrapped: View = super().admin_view(accountable, cacheable)
        return wrapped

    def extra_urls(self) -> list[URLPattern]:
        return [
            path("playground/", self.admin_view(self.playground), name="playground"),
            path("playground/read/", self.admin_view(self.playground_read), name="playground_read"),
            path("policy/try/", self.admin_view(self.policy_try), name="policy_try"),
            path("policy/hits/", self.admin_view(self.policy_hits), name="policy_hits"),
            path("spend/", self.admin_view(self.spend), name="spend"),
            *ComparePages(self.page).urls(self.admin_view),
        ]

    def extra_context(self, context: dict[str, Any], request: HttpRequest) -> dict[str, Any]:
        icon = static("bowen/icon.svg")
        return context | {
            "demo": settings.BOWEN_DEMO,
            "site_subheader": _("Web search for agents"),
            "site_icon": icon,
            "site_favicons": [{"rel": "icon", "href": icon, "type": "image/svg+xml"}],
            "styles": [static("bowen/console.css")],
            "scripts": [static("bowen/console.js"), static("bowen/forms.js")],
        }

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        return sidebar(request)

    def search(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        pages = find_pages(request, request.GET.get("s", ""))
        return TemplateResponse(request, "console/found_pages.html", {"pages": pages})

    def page(self, request: HttpRequest, template: str, title: Words, **context: object) -> TemplateResponse:
        request.current_app = self.name
        return TemplateResponse(request, template, {**self.each_context(request), "title": title, **context})

    def refusal(self, request: HttpRequest, status: int, advice: str, back: str = "") -> HttpResponse:
        response = self.page(request, "console/refusal.html", "Bowen", advice=advice, back=back)
        response.status_code = status
        return response

    def index(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        # A user with no role still needs a page from which to log out.
        content = dashboard(request) if request.user.has_perm(roles.VIEW_DASHBOARD) else {}
        return self.page(request, "console/dashboard.html", _("Dashboard"), **content)

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> HttpResponse:
        return HttpResponseRedirect(reverse("admin:index"))

    def playground(self, request: HttpRequest) -> HttpResponse:
        require(request.user.has_perm(roles.USE_PLAYGROUND))
        return self.page(request, "console/playground.html", _("Playground"), **playground(request))

    def playground_read(self, request: HttpRequest) -> HttpResponse:
        require(request.user.has_perm(roles.USE_PLAYGROUND))
        return self.page(request, "console/playground_read.html", _("Read a page"), **read_page(request))

    def policy_try(self, request: HttpRequest) -> HttpResponse:
        require(all(roles.may(request.user, "view", model) for model in (models.PolicySettings, models.ClientPolicy)))
        return self.page(request, "console/policy_try.html", _("Try a text"), **try_text(request))

    def policy_hits(self, request: HttpRequest) -> HttpResponse:
        require(roles.may_read_queries(request.user))
        return self.page(request, "console/policy_hits.html", _("Policy hits"), **recent_hits(request))

    def spend(self, request: HttpRequest) -> HttpResponse:
        return spend_page(request, self.page)


def locked_out(request: HttpRequest, response: HttpResponse | None, credentials: object) -> HttpResponse:
    """The 429 page that django-axes returns after too many wrong passwords."""
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    page = site.refusal(request, 429, _("Too many wrong passwords. Try again in %d minutes.") % (seconds // 60))
    page["Retry-After"] = seconds
    rendered: HttpResponse = page.render()  # type: ignore[attr-defined]
    return rendered


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """The 403 page for a form that fails the CSRF check."""
    advice = _("Nothing was done: the form is from another login or address, or cookies are off. Go back and retry.")
    return site.refusal(request, 403, f"{advice} ({reason})")


site = Console()
for _model, _pages in {
    Provider: ProviderAdmin,
    ApiKey: ApiKeyAdmin,
    models.Breaker: BreakerAdmin,
    models.Client: ClientAdmin,
    models.Team: TeamAdmin,
    models.Person: PersonAdmin,
    models.App: AppAdmin,
    models.SignInSettings: SignInAdmin,
    models.SearchLog: SearchLogAdmin,
    models.Recording: RecordingAdmin,
    models.Usage: UsageAdmin,
    models.Alert: AlertAdmin,
    models.Change: ChangeAdmin,
    models.Seal: SealAdmin,
    models.RoutingSettings: RoutingAdmin,
    models.RankingSettings: RankingAdmin,
    models.Scene: SceneAdmin,
    models.CacheSettings: CacheAdmin,
    models.AuditSettings: AuditAdmin,
    models.PolicySettings: PolicyAdmin,
    models.ClientPolicy: ClientPolicyAdmin,
    models.AlertChannel: AlertChannelAdmin,
    models.Sink: SinkAdmin,
    User: UserAdmin,
    Group: GroupAdmin,
}.items():
    site.register(_model, _pages)
