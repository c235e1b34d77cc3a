from typing import Any

from asgiref.sync import async_to_sync
from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.decorators import method_decorator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget, UnfoldBooleanSwitchWidget

from balancer.backoffice import roles
from balancer.backoffice.credentials import credential_moves
from balancer.backoffice.history import record_event
from balancer.backoffice.jobs.stored_text import translated
from balancer.core.errors import SearchError
from balancer.models import Breaker, Client
from balancer.trial import Trial, trial_config, try_provider
from bowen.console import display, states
from bowen.console.admins.base import (
    OptionalSecretAdmin,
    Pages,
    Summary,
    SwitchedAdmin,
    listed,
    require,
)
from bowen.console.admins.breakers import BreakerActions
from bowen.console.declarations import DeclarationField, in_readers_language
from bowen.console.display import Words, admin_url
from bowen.console.running import caller_of, gateway_of
from bowen.console.widgets import AddressInput, SecretInput
from providers.keys import is_key
from providers.models import ApiKey, Provider
from providers.registry import ADAPTERS
from providers.validators import demo_refuses, validate_proxy


class ProviderForm(forms.ModelForm):  # type: ignore[type-arg]
    new_proxy = forms.CharField(
        label=_("Proxy"),
        required=False,
        validators=[validate_proxy],
        widget=SecretInput(),
        help_text=_("An HTTP or SOCKS address. It is stored encrypted and never shown. Leave empty to keep it."),
    )
    request = DeclarationField(
        'path: /find\nparams: {q: "{query}", n: "{max_results}"}',
        label=_("Request"),
        help_text=_("YAML or JSON: method, path, params, headers and json. Write {key} where the key goes."),
    )
    response = DeclarationField(
        "results: data.docs\ntitle: name\nurl: link\nsnippet: text",
        label=_("Response"),
        help_text=_("In JMESPath: the list of results, and in each its title, url, snippet, published and content."),
    )
    drop_proxy = forms.BooleanField(label=_("Remove the proxy"), required=False, widget=UnfoldBooleanSwitchWidget())

    class Meta:
        widgets = {"base_url": AddressInput(), "options": UnfoldAdminTextareaWidget({"rows": 3})}
        help_texts = {"kind": _("The service that it is. Several providers can be of one kind.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "kind" in self.fields:
            kinds = [(kind, adapter.label) for kind, adapter in ADAPTERS.items()]
            stored = [] if self.instance.kind in ADAPTERS else [(self.instance.kind, self.instance.kind)]
            self.fields["kind"].widget = UnfoldAdminSelectWidget(choices=stored + kinds)

    def full_clean(self) -> None:
        super().full_clean()
        for name in self.errors.keys() & {"request", "response", "options"}:
            for error in self.errors[name].as_data():
                error.message = in_readers_language(str(error.message))


class ProviderAdmin(OptionalSecretAdmin, BreakerActions, SwitchedAdmin):
    intro = _(
        "Providers are tried from the lowest priority up. Keyless engines come last, and only as BOWEN_KEYLESS allows."
    )
    form = ProviderForm
    secret = "proxy"
    secret_fields = ("new_proxy", "drop_proxy")
    actions = ("enable", "disable", "reset", "hold")
    change_form_after_template = "console/try_provider.html"
    list_display = ("title",)
    search_fields = ("name",)
    lookups = ("name",)  # for the monitor's links
    ordering = states.IN_TURN
    sortable_by = ()  # always listed in the order in which searches try them
    fieldsets = (
        (None, {"fields": ("kind", "name", "enabled", "private", "trusted", "priority", "weight")}),
        (_("Connection"), {"fields": ("base_url", "new_proxy", "drop_proxy", "timeout")}),
        (_("Declaration, for an HTTP source or a preset"), {"fields": ("request", "response")}),
        (
            _("Limits and cost"),
            {"fields": ("rate_limit", "monthly_limit", "free_credits", "price", "reset_day", "reset_timezone")},
        ),
        (
            _("Advanced"),
            {"fields": ("max_results", "merge_weight", "check_interval", "check_failure_threshold", "options")},
        ),
    )

    def more_pages(self) -> Pages:
        return {"try": ("try/", require_POST(self.try_view))}

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **kwargs: Any) -> HttpResponse:
        context["may_try"] = self._may_try(request)
        return super().render_change_form(request, context, **kwargs)

    def _may_try(self, request: HttpRequest) -> bool:
        return roles.may_manage_keys(request.user) and self.has_change_permission(request)

    @method_decorator(sensitive_post_parameters())
    def try_view(self, request: HttpRequest) -> HttpResponse:
        """Handles the Try button: searches with the form's values, without saving them. Returns an HTML fragment."""
        require(self._may_try(request))
        row = self.get_object(request, pk) if (pk := request.POST.get("try_id")) else None
        form = self.get_form(request, row, change=bool(row))(request.POST, instance=row)
        problems = [f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items() if name in form.fields]
        key, trial = request.POST.get("try_key", "").strip(), None
        try:
            if key and (not is_key(key) or demo_refuses([key])):
                problems.append(gettext("This key cannot be used."))
            if not problems:
                trial = self._try(request, form, key)
        except SearchError as error:
            problems.append(error.message)
        if trial and trial.error:
            problems.append(translated(trial.error))
        warnings = map(translated, trial.warnings if trial else ())
        return render(request, "console/trial.html", {"trial": trial, "problems": problems, "warnings": warnings})

    def _try(self, request: HttpRequest, form: ProviderForm, key: str) -> Trial:
        row = self.edited_row(request, form)
        if row.pk and not key and credential_moves(Provider.objects.get(pk=row.pk), row):
            advice = gettext("Stored keys are not sent to a new host. Enter a key to try, or save and confirm first.")
            raise SearchError.bad_input(None, advice)
        config = trial_config(row, key)
        # Recorded in the history because the trial sends a key to this address.
        record_event("try", row if row.pk else Provider, address=config.keys[0].endpoint.base_url)
        query = request.POST.get("try_query", "")
        return async_to_sync(try_provider)(gateway_of(request), caller_of(request, "try"), config, query)

    def get_list_display(self, request: HttpRequest) -> list[object]:
        title, state, buttons = super().get_list_display(request)
        return [title, state, "priority", "weight", "unit_price", buttons]

    @admin.display(description=_("Provider"))
    def title(self, row: Provider) -> str:
        adapter = row.adapter
        return display.detailed(
            row.name, adapter.label if adapter else row.kind, row.private and _("Private"), *self.notes(row)
        )

    @admin.display(description=_("Price of a credit"))
    def unit_price(self, row: Provider) -> str:
        return display.money(row.credit_price)

    def notes(self, row: Provider) -> list[Words]:
        return [gettext(row.adapter.notice)] if row.adapter and row.adapter.notice else []

    def summary(self, request: HttpRequest, row: Provider) -> Summary:
        row = self.get_queryset(request).get(pk=row.pk)  # reloaded: an invalid form leaves its values on `row`
        facts = super().summary(request, row)
        if not (adapter := row.adapter):
            return facts
        keys = display.link(f"{admin_url(ApiKey)}?provider__id__exact={row.pk}", row.keys.count())
        facts.append((_("API keys"), display.detailed(keys, states.check_note(adapter))))
        if adapter.key_page:
            facts.append((_("Where keys come from"), display.web_link(adapter.key_page)))
        proxied = _("Through a proxy.") if row.proxy_sealed else ""
        address = row.base_url or adapter.base_url or display.NOTHING
        return [*facts, (_("Calls go to"), display.detailed(address, proxied))]

    def buttons(self, request: HttpRequest, row: Provider) -> list[str]:
        buttons = self.reset_button(request, row)
        buttons += self.action_buttons(request, row, "disable" if row.enabled else "enable")
        if row.adapter and row.adapter.role == "vendor" and roles.may(request.user, "add", ApiKey):
            buttons.insert(0, display.link_button(f"{admin_url(ApiKey, 'add')}?provider={row.pk}", _("Add keys")))
        return buttons

    def consequences_of_change(self, stored: Provider, edited: Provider) -> list[str]:
        warnings = []
        if stored.private and not edited.private:
            warnings.append(
                gettext("Every client will be able to search it, and searches that do not name it may go to it.")
            )
        if edited.trusted and not stored.trusted:
            warnings.append(gettext("Its models will see the questions and text of private sources."))
        if edited.kind != stored.kind and edited.adapter and (count := stored.keys.count()):
            warning = gettext("Keys that will be sent to %(vendor)s, at %(address)s, from now on: %(count)d.")
            address = edited.base_url or edited.adapter.base_url or edited.adapter.label
            warnings.append(warning % {"vendor": edited.adapter.label, "address": address, "count": count})
        return warnings

    def consequences_of_deleting(self, rows: list[Provider]) -> list[str]:
        names = {row.name for row in rows}
        left = [
            each for each in Client.objects.all() if each.allowed_providers and names >= set(each.allowed_providers)
        ]
        warning = gettext("Clients that will be left with no provider that they may use: %(count)d (%(names)s).")
        return [warning % {"count": len(left), "names": listed(left)}] if left else []

    def breakers_of(self, rows: QuerySet[Any]) -> QuerySet[Breaker]:
        return Breaker.objects.filter(provider__in=list(rows), key=None)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and "kind" not in roles.locked_fields(request.user, Provider)
