"""The settings of the whole install."""

from datetime import timedelta
from typing import Any

from asgiref.sync import async_to_sync
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.backoffice import roles
from balancer.backoffice.filters import filter_searches
from balancer.backoffice.history import record_event
from balancer.cache.shared import clear_cache
from balancer.models import AuditSettings, CacheSettings
from balancer.status import status
from bowen.console import display
from bowen.console.admins.base import ConsoleAdmin, Summary, nobody
from bowen.console.admins.clients import client_usage
from bowen.console.running import gateway_of, read_live


class SingletonAdmin(ConsoleAdmin):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Shows the change form in place of the list, since there is only one row."""
        context = {"show_save_and_continue": False}
        response: HttpResponse = self.change_view(request, str(self.model.load().pk), extra_context=context)
        return response

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        self.message_user(request, _("The settings were saved."), "success")
        return HttpResponseRedirect(display.admin_url(self.model))

    has_add_permission = has_delete_permission = nobody


class RoutingAdmin(SingletonAdmin):
    fieldsets = (
        (_("Each search"), {"fields": ("deadline", "long_deadline", "retry_count", "hedge_enabled")}),
        (_("Breakers"), {"fields": ("breaker_enabled", "failure_threshold", "cooldown")}),
        (_("Reading pages"), {"fields": ("reading_first",)}),
        (_("Budget"), {"fields": ("monthly_budget",)}),
    )

    def summary(self, request: HttpRequest, row: Any) -> Summary:
        return [(_("Spent this month"), display.money(client_usage().get(("dollars", "month"), 0)))]


class CacheAdmin(SingletonAdmin):
    actions = ("clear",)

    def summary(self, request: HttpRequest, row: CacheSettings) -> Summary:
        gateway = gateway_of(request)
        counts = read_live(request, status)["cache"]
        return [
            (_("Entries in this process"), display.count(counts["items"])),
            (_("Memory in this process"), f"{read_live(request, lambda live: live.cache.bytes) / 2**20:.1f} MB"),
            (_("Hit rate since it started"), display.percent(counts["hit_rate"])),
            (_("Shared through Redis"), _("Yes") if gateway.redis.configured else _("No")),
        ]

    def buttons(self, request: HttpRequest, row: CacheSettings) -> list[str]:
        return self.action_buttons(request, row, "clear")

    def has_clear_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(roles.CLEAR_CACHE)

    @admin.action(description=_("Clear the cache"), permissions=["clear"])
    def clear(self, request: HttpRequest, rows: QuerySet[CacheSettings]) -> None:
        clear_cache()
        record_event("clear_cache", CacheSettings)
        async_to_sync(gateway_of(request).catch_up)()  # so that the page shows it empty
        self.message_user(request, _("The cache was cleared in every process."), "success")


class AuditAdmin(SingletonAdmin):
    def summary(self, request: HttpRequest, row: AuditSettings) -> Summary:
        until = row.deletes_nothing_until
        if not until or until <= timezone.now():
            return []
        return [(_("nothing is deleted until"), display.moment(until))]

    def consequences_of_change(self, stored: AuditSettings, edited: AuditSettings) -> list[str]:
        days = edited.retention_days
        if not days or (stored.retention_days and days >= stored.retention_days):
            return []
        cutoff = timezone.now() - timedelta(days=days)
        warning = gettext(
            "Audit rows that will be deleted for good within an hour: %(count)s, all from before %(time)s."
        )
        count = filter_searches(until=cutoff).count()
        return [warning % {"count": display.count(count), "time": display.moment(cutoff)}] if count else []
