"""Clients, their limits, and the page that shows a token once."""

import time
from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import cache
from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget

from balancer.backoffice import roles
from balancer.core.errors import SearchError
from balancer.core.policy import OPERATIONS
from balancer.limits.periods import day_at, month_at
from balancer.models import Client, ClientPolicy, Recording, SearchLog, Usage
from balancer.models.anonymous import TOKENS_REQUIRED
from balancer.models.client import TOKENLESS
from bowen.console import display
from bowen.console.admins.base import Pages, Summary, SwitchedAdmin, column, listed, require
from bowen.console.display import admin_url
from bowen.console.fields import MomentField
from bowen.console.forms import PlainForm
from bowen.console.running import public_url
from bowen.console.states import callers_for, refusal_html
from bowen.console.widgets import Checkboxes
from bowen.snippets import snippets
from mcpapi.tools.toolsets import TOOLSETS, tools_of
from providers.models import Provider

Used = dict[tuple[str, str], float]


def _ticked_names(field: str, label: display.Words, names: Iterable[str] = ()) -> forms.MultipleChoiceField:
    advice = Client._meta.get_field(field).help_text  # type: ignore[union-attr]
    choices = [(name, name) for name in names]
    return forms.MultipleChoiceField(
        label=label, required=False, widget=Checkboxes(), choices=choices, help_text=advice
    )


class ProviderChoicesForm(forms.ModelForm):  # type: ignore[type-arg]
    """The provider checkboxes that the client and team forms share."""

    allowed_providers = _ticked_names("allowed_providers", _("Allowed providers"))
    private_providers = _ticked_names("private_providers", _("Private providers"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        offered = {
            "allowed_providers": Provider.objects.all(),
            "private_providers": Provider.objects.filter(private=True),
        }
        for field in offered.keys() & self.fields.keys():
            # A deleted provider stays ticked, or saving the form could silently allow all the others.
            names = dict.fromkeys([*offered[field].values_list("name", flat=True), *getattr(self.instance, field)])
            self.fields[field].choices = [(name, name) for name in names]  # type: ignore[attr-defined]


class ClientForm(ProviderChoicesForm):
    expires_at = MomentField(
        label=_("Expires (UTC)"),
        end_of_day=True,
        help_text=_("After this time its token is refused. A date alone means the end of that day."),
    )
    operations = _ticked_names("operations", _("Operations"), OPERATIONS)

    class Meta:
        widgets = {"defaults": UnfoldAdminTextareaWidget({"rows": 3})}
        help_texts = {
            "toolset": format_lazy("{} ({})", Client._meta.get_field("toolset").help_text, ", ".join(TOOLSETS))
        }

    def clean_toolset(self) -> str:
        toolset: str = self.cleaned_data["toolset"]
        try:
            tools_of(toolset)
        except SearchError:
            raise forms.ValidationError(_("Use one of: %(kinds)s.") % {"kinds": ", ".join(TOOLSETS)}) from None
        return toolset


class GraceForm(PlainForm):
    replaces = forms.CharField(required=False, widget=forms.HiddenInput)
    grace = forms.TypedChoiceField(
        label=_("The old token keeps working"),
        coerce=lambda hours: timedelta(hours=int(hours)),
        initial=1,
        choices=[(0, _("Not at all")), (1, _("For an hour")), (24, _("For a day")), (168, _("For a week"))],
    )


def _state_html(tone: display.Tone, label: display.Words, detail: str = "") -> str:
    return display.detailed(display.pill(tone, label), detail)


def client_state(request: HttpRequest, client: Client) -> str:
    now = timezone.now()
    if not client.enabled:
        return _state_html("off", _("Switched off"))
    if client.expires_at and client.expires_at <= now:
        return _state_html("bad", _("Expired"), display.moment(client.expires_at))
    if not client.token_hash and client.name not in TOKENLESS:
        return _state_html("warn", _("No token"))
    if refusal := callers_for(request).of_client(client.name):
        return refusal_html(request, refusal)
    expiry = _("Expires at %(time)s.") % {"time": display.moment(client.expires_at)} if client.expires_at else ""
    return _state_html("good", _("Active"), expiry)


def _tokens_ending(clients: Iterable[Client]) -> list[str]:
    counts = {client.name: client.token_count for client in clients if client.token_count}
    warning = gettext("Tokens that will stop working at once: %(count)d, held by %(clients)s.")
    return [warning % {"count": sum(counts.values()), "clients": listed(counts)}] if counts else []


def _why_refused(client: Client) -> str:
    """Why even a new token of this client would be refused, or ""."""
    if not client.enabled:
        return gettext("This client is switched off, so its token is refused until you switch it on.")
    if client.expires_at and client.expires_at <= timezone.now():
        return gettext("This client has expired, so its token is refused until you change when it expires.")
    return ""


def client_usage() -> Used:
    """Today's and this month's usage, keyed by (scope, "day" or "month")."""
    periods = {day_at(time.time()).name: "day", month_at(time.time()).name: "month"}
    return {(row.scope, periods[row.period]): row.amount for row in Usage.objects.filter(period__in=periods)}


def usage_gauge(used: Used, scope: str, period: str, *limits: float | None) -> str:
    """A gauge of one scope's usage against the lowest of these limits."""
    limit = min((each for each in limits if each is not None), default=None)
    return display.gauge(used.get((scope, period), 0), limit, display.money if "dollars" in scope else display.count)


def usage_columns(id_prefix: str = "") -> list[Any]:
    """List columns that show a client's or person's usage against their own limits and their team's."""
    used = cache(client_usage)

    def gauge(unit: str, period: str, limit: str) -> Callable[[Any], str]:
        return lambda row: usage_gauge(
            used(),
            f"{unit}:{id_prefix}{row.pk}",
            period,
            getattr(row, limit, None),
            getattr(row.team, f"member_{limit}", None),
        )

    return [
        column(_("Today"), gauge("searches", "day", "daily_limit")),
        column(_("This month"), gauge("searches", "month", "monthly_limit")),
        column(_("Spend"), gauge("dollars", "month", "monthly_budget")),
    ]


class ClientAdmin(SwitchedAdmin):
    intro = _(
        "A client is an app, agent or person with its own token and limits. To limit searches that carry no token, "
        "add a client named anonymous, local (stdio and the terminal) or console (the playground)."
    )
    form = ClientForm
    actions = ("enable", "disable", "revoke")
    list_display = ("title",)
    search_fields = ("name",)
    list_select_related = ("team",)
    lookups = ("team",)
    fieldsets = (
        (None, {"fields": ("name", "enabled", "team", "expires_at", "is_admin")}),
        (
            _("Limits"),
            {"fields": ("rate_limit", "max_in_flight", "daily_limit", "monthly_limit", "run_limit", "monthly_budget")},
        ),
        (
            _("What it can use"),
            {"fields": ("allowed_providers", "private_providers", "operations", "toolset", "defaults")},
        ),
    )

    def columns(self, request: HttpRequest) -> list[Any]:
        return [column(_("State"), lambda client: client_state(request, client)), *usage_columns()]

    @admin.display(description=_("Client"), ordering="name")
    def title(self, client: Client) -> str:
        token = f"{client.token_hint} {_('admin token') if client.is_admin else ''}"
        return display.detailed(client.name, token, client.team)

    def summary(self, request: HttpRequest, client: Client) -> Summary:
        grace = ""
        if client.in_grace:
            grace = _("The old token works until %(time)s.") % {"time": display.moment(client.old_token_until)}
        facts = super().summary(request, client)
        facts.insert(1, (_("Token"), display.detailed(client.token_hint or display.NOTHING, grace)))
        if hasattr(client, "policy") and roles.may(request.user, "view", ClientPolicy):
            facts.append((_("Policy"), display.link(admin_url(client.policy), _("Its policy"))))
        elif roles.may(request.user, "add", ClientPolicy) and roles.may_touch_client(request.user, client):
            adding = f"{admin_url(ClientPolicy, 'add')}?client={client.pk}"
            facts.append((_("Policy"), display.link(adding, _("Add a policy"))))
        if roles.may_read_queries(request.user):
            facts.append((_("Audit"), display.link(admin_url(SearchLog) + f"?client={client.name}", _("Its searches"))))
        return facts

    def buttons(self, request: HttpRequest, client: Client) -> list[str]:
        if not self.has_change_permission(request, client):
            return []
        question = " ".join(_tokens_ending([client]))
        return [
            *(self.action_buttons(request, client, "revoke", question=question) if client.token_hash else ()),
            display.link_button(admin_url(client, "token"), _("New token")),
            *self.action_buttons(request, client, "disable" if client.enabled else "enable"),
        ]

    def consequences_of_change(self, stored: Client, edited: Client) -> list[str]:
        if not (edited.is_admin and not stored.is_admin and (ending := _tokens_ending([stored]))):
            return []
        return [
            *ending,
            gettext("A token that was given out earlier never becomes an admin token. Make a new one afterwards."),
        ]

    def consequences_of_deleting(self, rows: list[Client]) -> list[str]:
        count = Recording.objects.filter(client__in={row.name for row in rows} - set(TOKENLESS)).count()
        recordings = [gettext("Recordings that will be deleted too: %d.") % count] if count else []
        return [*_tokens_ending(rows), *recordings]

    def has_change_permission(self, request: HttpRequest, obj: Client | None = None) -> bool:
        return super().has_change_permission(request) and (not obj or roles.may_touch_client(request.user, obj))

    def has_delete_permission(self, request: HttpRequest, obj: Client | None = None) -> bool:
        return super().has_delete_permission(request) and (not obj or roles.may_touch_client(request.user, obj))

    @admin.action(description=_("Revoke token"), permissions=["change"])
    @transaction.atomic
    def revoke(self, request: HttpRequest, rows: QuerySet[Client]) -> HttpResponse | None:
        clients = self.changeable(request, rows)
        if page := self.ask_first(request, clients, _("Revoke token"), _tokens_ending(clients)):
            return page
        for client in clients:
            client.revoke_token()
        self.message_user(request, _("Token revoked: %s.") % listed(clients), "success")
        return None

    def more_pages(self) -> Pages:
        return {"token": ("<int:pk>/token/", self.token_view)}

    def save_model(self, request: HttpRequest, obj: Client, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        self._say_if_first_token(request, obj)  # an admin token may have become an ordinary one

    def _say_if_first_token(self, request: HttpRequest, client: Client) -> None:
        if client.ended_anonymous:
            self.message_user(request, TOKENS_REQUIRED, "warning")

    def response_add(self, request: HttpRequest, obj: Client, post_url_continue: str | None = None) -> HttpResponse:
        if obj.name not in TOKENLESS:
            return self._issue(request, obj, timedelta())
        response: HttpResponse = super().response_add(request, obj, post_url_continue)
        return response

    @transaction.atomic
    def token_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        require(self.has_change_permission(request))
        client = get_object_or_404(Client.objects.select_for_update(), pk=pk)
        require(self.has_change_permission(request, client))
        current = client.token_hint or "none"
        # Reloading the page that shows a new token resubmits this form, which must not replace the token again.
        resent = request.POST.get("replaces", current) != current
        if resent:
            self.message_user(request, _("The token has changed since that page was opened. None was made."), "warning")
        form = GraceForm(
            request.POST if request.method == "POST" and not resent else None, initial={"replaces": current}
        )
        if not client.token_hash:
            del form.fields["grace"]
        if form.is_valid():
            return self._issue(request, client, form.cleaned_data.get("grace", timedelta()))
        warnings = [refusal] if (refusal := _why_refused(client)) else []
        if client.in_grace:
            warning = gettext("The token before the present one works until %(time)s. A new token ends it at once.")
            warnings.append(warning % {"time": display.moment(client.old_token_until)})
        return self.page(
            request,
            "console/form_page.html",
            _("A new token for %s") % client,
            form=form,
            warnings=warnings,
            intro=_("The new token is shown only once. The client's limits and usage stay."),
            submit=_("Make the token"),
            back=admin_url(client),
        )

    def _issue(self, request: HttpRequest, client: Client, grace: timedelta) -> HttpResponse:
        """Issues a token and shows it. A redirect would have to keep the token in a cookie or the session."""
        token = client.issue_token(grace)
        self._say_if_first_token(request, client)
        return self.page(
            request,
            "console/token.html",
            _("A new token for %s") % client,
            client=client,
            token=token,
            refusal=_why_refused(client),
            snippets=snippets(public_url(request), token),
            back=admin_url(Client),
            address=admin_url(client),
        )
