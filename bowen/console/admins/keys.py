"""Provider keys: pasted in, never shown."""

import re
from functools import cache
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.decorators import method_decorator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters

from balancer.models import Breaker
from bowen.console import display, states
from bowen.console.admins.base import Summary, SwitchedAdmin, column, listed, require
from bowen.console.admins.breakers import BreakerActions
from bowen.console.admins.key_paste import PasteForm
from bowen.console.display import Words, admin_url
from bowen.console.key_test import run_key_tests
from bowen.console.running import caller_of, gateway_of
from pagetext.characters import one_line
from providers.keys import WHOLLY_MASKED, mask
from providers.models import AddedKeys, ApiKey, Vault, fingerprint
from providers.registry import ADAPTERS

_MAX_TESTED = 50
_MAX_MESSAGES = 8
_MAX_SEARCH_WORDS = 10


class ApiKeyAdmin(BreakerActions, SwitchedAdmin):
    intro = _("Testing a key is free where its provider has a usage endpoint. Elsewhere it costs one search.")
    add_label = _("Add keys")
    actions = ("test", "enable", "disable", "reset", "hold")
    list_display = ("title",)
    list_filter = ("provider", states.StateFilter)
    lookups = ("enabled", "breaker__standing")
    list_select_related = ("provider", "breaker")
    search_fields = ("mask", "label", "account", "provider__name")
    fields = ("label", "enabled", "account", "rate_limit", "monthly_limit", "free_credits")

    def columns(self, request: HttpRequest) -> list[Any]:
        credits = cache(states.credits_by_key)
        return [*super().columns(request), column(_("Credit"), lambda key: states.credit_html(credits().get(key.pk)))]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """The key list. A search is POSTed, then redirected to a URL in which any key is masked.

        People paste whole keys into the search box, and URLs end up in logs and browser histories.
        """
        typed = request.POST.get("q", request.GET.get("q", ""))
        if typed or "q" in request.POST:
            require(self.has_view_permission(request))
            params = request.GET.copy()
            params["q"] = " ".join(map(self._fit_for_an_address, one_line(typed).split()[:_MAX_SEARCH_WORDS]))
            if "q" in request.POST or params["q"] != typed:
                params.pop("p", None)
                return HttpResponseRedirect(f"{admin_url(ApiKey)}?{params.urlencode()}")
        return super().changelist_view(request, extra_context)

    def _fit_for_an_address(self, word: str) -> str:
        """Makes a search word safe to put in a URL.

        A stored key becomes its mask or "#id". A long word that matches nothing may also be a key, so it is masked.
        """
        if key := ApiKey.objects.filter(fingerprint=fingerprint(word, Vault.pepper())).first():
            return key.hint.split()[-1]
        finds = ApiKey.objects.filter(
            Q(*((f"{name}__icontains", word) for name in self.search_fields), _connector=Q.OR)
        )
        return word if mask(word) == WHOLLY_MASKED or finds.exists() else mask(word)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[ApiKey], search_term: str) -> Any:
        if by_id := re.fullmatch(r"#([0-9]{1,18})", search_term):
            return queryset.filter(pk=by_id[1]), False
        return super().get_search_results(request, queryset, search_term)

    @admin.display(description=_("API key"), ordering="provider__name")
    def title(self, key: ApiKey) -> str:
        return display.detailed(key, " · ".join(filter(None, (key.label, key.account))))

    def summary(self, request: HttpRequest, key: ApiKey) -> Summary:
        adapter, check = key.provider.adapter, getattr(key, "last_check", None)
        checked = display.moment(check.checked_at if check and check.checked_at.timestamp() else None)
        note = adapter and states.check_note(adapter)
        stored = ApiKey.objects.get(pk=key.pk)  # reloaded: an invalid form leaves its values on `key`
        return [
            *super().summary(request, stored),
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
        rejected = key.breaker.cooldown == Breaker.Cooldown.INVALID
        replace = display.link_button(f"{admin_url(ApiKey, 'add')}?replaces={key.pk}", _("Replace"))
        return [
            *([replace] if rejected and self.has_add_permission(request) else []),
            *self.reset_button(request, key),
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
        require(self.has_add_permission(request))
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
