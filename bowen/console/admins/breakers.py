"""The circuit breakers' pages, and the Reset and Hold open actions."""

from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from balancer.backoffice import roles
from balancer.models import Breaker
from balancer.states.sources import StoredStates
from bowen.console import display
from bowen.console.admins.base import ConsoleAdmin, ReadOnlyAdmin, column, listed
from bowen.console.states import StateFilter, state_html, states_for


class BreakerActions(ConsoleAdmin):
    def breakers_of(self, rows: QuerySet[Any]) -> QuerySet[Breaker]:
        raise NotImplementedError

    def has_steer_permission(self, request: HttpRequest) -> bool:
        return roles.may(request.user, "change", Breaker)

    @admin.action(description=_("Reset"), permissions=["steer"])
    @transaction.atomic
    def reset(self, request: HttpRequest, rows: QuerySet[Any]) -> None:
        for breaker in (breakers := self._locked(rows)):
            breaker.reset()
        states = StoredStates()
        if back := [each for each in breakers if states.of(each).serves]:
            self.message_user(request, _("Back in use: %s.") % listed(back), "success")
        if out := [f"{each} ({states.of(each).label})" for each in breakers if each not in back]:
            self.message_user(request, _("Reset, but still not in use: %s.") % listed(out), "warning")

    @admin.action(description=_("Hold open"), permissions=["steer"])
    @transaction.atomic
    def hold(self, request: HttpRequest, rows: QuerySet[Any]) -> None:
        for breaker in (breakers := self._locked(rows)):
            breaker.hold_open()
        self.message_user(request, _("Held open until you reset it: %s.") % listed(breakers), "success")

    def columns(self, request: HttpRequest) -> list[Any]:
        return [column(_("State"), lambda row: state_html(states_for(request).of(row)))]

    def reset_button(self, request: HttpRequest, row: Any) -> list[str]:
        return self.action_buttons(request, row, "reset") if states_for(request).needs_reset(row) else []

    def _locked(self, rows: QuerySet[Any]) -> list[Breaker]:
        return list(self.breakers_of(rows).select_for_update().order_by("pk"))


class BreakerAdmin(BreakerActions, ReadOnlyAdmin):
    intro = _(
        "Each provider and each key has a breaker. Repeated outages open it, and a call that succeeds closes it. "
        "Reset one to use it again at once, or hold it open to keep all calls away."
    )
    actions = ("reset", "hold")
    keeps_history = True
    lists_buttons = True
    list_display = ("subject",)
    list_filter = ("provider", StateFilter)
    lookups = ("state", "standing", "held")
    fields = ("provider", "key")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Breaker]:
        rows: QuerySet[Breaker] = super().get_queryset(request)
        return rows.select_related("provider", "key__provider")

    @admin.display(description=_("Provider or key"))
    def subject(self, row: Breaker) -> str:
        return display.detailed(row, row.key.label if row.key else _("The whole provider"))

    def buttons(self, request: HttpRequest, row: Breaker) -> list[str]:
        return [*self.reset_button(request, row), *([] if row.held else self.action_buttons(request, row, "hold"))]

    def breakers_of(self, rows: QuerySet[Any]) -> QuerySet[Breaker]:
        return Breaker.objects.filter(pk__in=[row.pk for row in rows])
