"""The usage counters by which limits and budgets are enforced."""

from functools import cache
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.models import Usage
from balancer.models.usage_owners import UsageOwner, usage_owners
from bowen.console import display
from bowen.console.admins.base import ReadOnlyAdmin, Summary, column, time_column

_MEASURES = {
    "dollars": _("Spend"),
    "credits": _("Credit"),
    "searches": _("Searches"),
    "run": _("Searches in one run"),
}


class MeasureFilter(admin.SimpleListFilter):
    title = _("measure")
    parameter_name = "measure"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(_MEASURES.items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Usage]) -> QuerySet[Usage]:
        return queryset.filter(scope__startswith=self.value() or "")


def _owner(row: Usage, owners: dict[str, UsageOwner]) -> str:
    if not row.owner_id:
        return gettext("All clients")
    if not (owner := owners.get(row.owner_id)):
        return gettext("A deleted key") if row.unit == "credits" else gettext("Deleted")
    return display.detailed(owner.name, gettext("Deleted")) if owner.deleted else owner.name


class UsageAdmin(ReadOnlyAdmin):
    intro = _("What each key and client has used, by day or month. Limits and budgets are held to these counts.")
    list_filter = (MeasureFilter,)
    ordering = ("-updated_at",)
    search_fields = ("period",)
    search_help_text = _("A period, such as 2026-03")
    fields = ("scope", "period", "updated_at")
    updated = time_column(_("updated"), "updated_at")

    def get_list_display(self, request: HttpRequest) -> list[object]:
        owners = cache(usage_owners)
        return [column(_("Key or client"), lambda row: _owner(row, owners())), "measure", "period", "total", "updated"]

    @admin.display(description=_("measure"))
    def measure(self, row: Usage) -> object:
        return _MEASURES.get(row.unit, row.scope)

    @admin.display(description=_("Used"), ordering="used")
    def total(self, row: Usage) -> str:
        return display.money(row.amount) if row.unit == "dollars" else display.count(row.amount)

    def summary(self, request: HttpRequest, row: Usage) -> Summary:
        return [(_("Key or client"), _owner(row, usage_owners())), (str(self.measure(row)), self.total(row))]
