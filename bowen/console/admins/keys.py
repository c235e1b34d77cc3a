"""Provider keys: pasted in, never shown."""

from functools import cache
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.decorators import method_decorator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters

from balancer import roles
from balancer.models import Breaker
from bowen.console import display, states
from bowen.console.admins.base import Summary, SwitchedAdmin, column, listed
from bowen.console.admins.breakers import BreakerActions, needs_reset
from bowen.console.display import Words, admin_url
from bowen.console.forms import PlainForm
from bowen.console.key_test import run_key_tests
from bowen.console.running import caller_of, gateway_of
from bowen.console.widgets import SecretArea
from providers.keys import MAX_KEY_CHARS, MixedSettingsError, mask, split_keys
from providers.models import AddedKeys, ApiKey, Provider
from providers.registry import ADAPTERS
from providers.validators import demo_refuses

_MAX_TESTED = 50
_MAX_MESSAGES = 8


class PasteForm(PlainForm):
    DEMO_RULE = _(
        "The demo takes no real key. To try this page, make one up with the word “simulated” in it, such as tvly-simulated-0001."
    )

    provider = forms.ChoiceField(label=_("Provider"))
    keys = forms.CharField(
        label=_("API keys"),
        widget=SecretArea(),
        help_text=_(
            "One or many, with new lines, commas or spaces between. They are stored encrypted and never shown again."
        ),
    )
    label = ApiKey._meta.get_field("label").formfield()
    account = ApiKey._meta.get_field("account").formfield()

    def __init__(self, request: HttpRequest) -> None:
        data = request.POST if request.method == "POST" else None
        super().__init__(data, initial={"provider": request.GET.get("provider")})
        rows = list(Provider.objects.all())
        self._targets = {str(row.pk): row for row in rows if row.adapter and not row.adapter.keyless}
        if roles.may(request.user, "add", Provider):
            taken = {row.name for row in rows} | {row.kind for row in rows}
            self._targets |= {
                kind: Provider(name=kind, kind=kind)
                for kind, adapter in ADAPTERS.items()
                if adapter.needs_key and adapter.base_url and kind not in taken
            }
        choices = [(value, row.name if row.pk else ADAPTERS[row.kind].label) for value, row in self._targets.items()]
        self.fields["provider"].choices = [("", _("Choose a provider")), *choices]  # type: ignore[attr-defined]

    def clean_provider(self) -> Provider:
        return self._targets[self.cleaned_data["provider"]]

    def clean_keys(self) -> list[str]:
        try:
            keys = split_keys(self.cleaned_data["keys"])
        except MixedSettingsError:
            problem = _("This names several settings, or one that is no key. Paste one provider's keys alone.")
            raise forms.ValidationError(problem) from None
        except ValueError:
            problem = _("Some of this is not a key. A key is at most %d ASCII letters, digits and signs.")
            raise forms.ValidationError(problem % MAX_KEY_CHARS) from None
        if not keys:
            raise forms.ValidationError(_("No key was found in this text."))
        if demo_refuses(keys):
            raise forms.ValidationError(self.DEMO_RULE)
        return keys

    def consequences(self) -> list[str]:
        provider, keys = self.cleaned_data["provider"], self.cleaned_data["keys"]
        odd = {key: mask(key) for key in keys if provider.lacks_prefix(key)}
        warning = gettext(
            "Keys of %(vendor)s start with “%(prefix)s”, and these do not: %(keys)s. "
            "If they are another service's, adding them gives them away to %(vendor)s."
        )
        facts = {"vendor": provider.adapter.label, "prefix": provider.adapter.key_prefix, "keys": listed(odd.values())}
        return [warning % facts] if odd else []

    @transaction.atomic
    def save(self) -> AddedKeys:
        given = self.cleaned_data
        provider, is_new = given["provider"], not given["provider"].pk
        if is_new:
            provider = Provider.objects.get_or_create(name=provider.name, kind=provider.kind)[0]
        result: AddedKeys = provider.add_keys(
            given["keys"], label=given["label"], account=given["account"], source="admin"
        )
        if is_new and not result.added:  # keys pasted under the wrong provider must not set that one up
            transaction.set_rollback(True)
        return result


class ApiKeyAdmin(BreakerActions, SwitchedAdmin):
    intro = _("Testing a key is free where its provider has a usage endpoint. Elsewhere it costs one search.")
    add_label = _("Add keys")
    actions = ("test", "enable", "disable", "reset", "hold")
    list_filter = ("provider", "enabled", "breaker__standing")
    list_select_related = ("provider", "breaker")
    search_fields = ("mask", "label", "account", "provider__name")
    fields = ("label", "enabled", "account", "rate_limit", "monthly_limit", "free_credits")

    def get_list_display(self, request: HttpRequest) -> list[object]:
        credits = cache(states.credits_by_key)
        return [
            "title",
            column(_("State"), lambda key: states.key_state(key, credits()).html()),
            column(_("Credit"), lambda key: states.credit_html(credits().get(key.pk))),
            self.buttons_column(request),
        ]

    @admin.display(description=_("API key"), ordering="provider__name")
    def title(self, key: ApiKey) -> str:
        return display.detailed(key, " · ".join(filter(None, (key.label, key.account))))

    def summary(self, request: HttpRequest, key: ApiKey) -> Summary:
        credits, adapter, check = states.credits_by_key(), key.provider.adapter, getattr(key, "last_check", None)
        checked = display.moment(check.checked_at if check and check.checked_at.timestamp() else None)
        note = adapter and states.check_note(adapter)
        return [
            (_("State"), states.key_state(key, credits).html()),
            (_("Credit"), states.credit_html(credits.get(key.pk))),
            (_("Last check"), display.detailed(checked, check and check.error, note)),
            (_("Added"), display.detailed(display.moment(key.created_at), key.source)),
        ]

    def notes(self, key: ApiKey) -> list[Words]:
        adapter = key.provider.adapter
        return [gettext(adapter.notice)] if adapter and adapter.notice else []

    def buttons(self, request: HttpRequest, key: ApiKey) -> list[str]:
        if not key.enabled:
            return self.action_buttons(request, key, "enable")
        adapter = key.provider.adapter
        question = gettext(states.NO_FREE_CHECK) if adapter and adapter.check_interval is None else ""
        return [
            *self.action_buttons(request, key, *needs_reset(getattr(key, "breaker", None))),
            *self.action_buttons(request, key, "test", question=question),
            *self.action_buttons(request, key, "disable"),
        ]

    def breakers_of(self, rows: QuerySet[Any]) -> QuerySet[Breaker]:
        return Breaker.objects.filter(key__in=list(rows))

    @admin.action(description=_("Test"), permissions=["change"])
    def test(self, request: HttpRequest, rows: QuerySet[ApiKey]) -> None:
        keys = {key.pk: key for key in rows}
        if len(keys) > _MAX_TESTED:
            self.message_user(request, _("Test at most %d keys at once.") % _MAX_TESTED, "error")
            return
        tests = run_key_tests(gateway_of(request), caller_of(request, "key_test"), list(keys.values()))
        if len(tests) > _MAX_MESSAGES:
            counts = {"some": sum(test.works for test in tests), "all": len(tests)}
            self.message_user(request, _("Keys working: %(some)d of %(all)d") % counts)
            tests = [test for test in tests if not test.works][:_MAX_MESSAGES]
        for test in tests:
            self.message_user(request, f"{keys[test.key_id]}: {test.note}", "success" if test.works else "error")

    @method_decorator(sensitive_post_parameters())
    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = PasteForm(request)
        if form.is_valid():
            self._report(request, form.save())
            return HttpResponseRedirect(admin_url(ApiKey))
        sources = [(adapter, states.check_note(adapter)) for adapter in ADAPTERS.values() if adapter.key_page]
        return self.page(request, "console/paste_keys.html", _("Add keys"), form=form, sources=sources)

    def _report(self, request: HttpRequest, result: AddedKeys) -> None:
        counts = {"added": len(result.added), "doubled": result.doubled, "doubtful": len(result.doubtful)}
        report = _("Added: %(added)d. Already there: %(doubled)d. Doubtful: %(doubtful)d.") % counts
        self.message_user(request, report, "success" if result.added else "warning")
        if result.doubtful:
            which = listed(f"{mask} → {owner}" for mask, owner in result.doubtful)
            self.message_user(request, _("Not added, because they look like another provider's: %s") % which, "warning")
