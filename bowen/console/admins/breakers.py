"""Breakers, and the two things that an operator does to one."""

from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from balancer import roles
from balancer.models import Breaker
from bowen.console import display
from bowen.console.admins.base import ConsoleAdmin, ReadOnlyAdmin, Summary, listed
from bowen.console.states import breaker_state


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
        self.message_user(request, _("Back in use: %s.") % listed(breakers), "success")

    @admin.action(description=_("Hold open"), permissions=["steer"])
    @transaction.atomic
    def hold(self, request: HttpRequest, rows: QuerySet[Any]) -> None:
        for breaker in (breakers := self._locked(rows)):
            breaker.hold_open()
        self.message_user(request, _("Held open until you reset it: %s.") % listed(breakers), "success")

    def _locked(self, rows: QuerySet[Any]) -> list[Breaker]:
        return list(self.breakers_of(rows).select_for_update().order_by("pk"))


def needs_reset(breaker: Breaker | None) -> list[str]:
    return [] if breaker_state(breaker).tone == "good" else ["reset"]


class BreakerAdmin(BreakerActions, ReadOnlyAdmin):
    intro = _(
        "Each provider and each key has a breaker. Repeated outages open it, and a call that succeeds closes it. "
        "Reset one to use it again at once, or hold it open to keep all calls away."
    )
    actions = ("reset", "hold")
    keeps_history = True
    list_filter = ("provider", "state", "standing", "held")
    list_select_related = ("provider", "key__provider")
    fields = ("provider", "key", "state", "reason", "until", "standing", "standing_reason", "standing_until", "held")

    def get_list_display(self, request: HttpRequest) -> list[object]:
        return ["subject", "condition", "state", self.buttons_column(request)]

    @admin.display(description=_("Provider or key"))
    def subject(self, row: Breaker) -> str:
        return display.detailed(row, row.key.label if row.key else _("The whole provider"))

    @admin.display(description=_("State"))
    def condition(self, row: Breaker) -> str:
        return breaker_state(row).html()

    def summary(self, request: HttpRequest, row: Breaker) -> Summary:
        return [(_("State"), self.condition(row))]

    def buttons(self, request: HttpRequest, row: Breaker) -> list[str]:
        return self.action_buttons(request, row, *needs_reset(row), *([] if row.held else ["hold"]))

    def breakers_of(self, rows: QuerySet[Any]) -> QuerySet[Breaker]:
        return Breaker.objects.filter(pk__in=[row.pk for row in rows])
