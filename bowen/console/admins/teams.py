"""Teams: a budget, limits for each member, providers and a policy."""

from functools import cache
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.backoffice import roles
from balancer.models import Client, Person, SignInSettings, Team
from bowen.console import display
from bowen.console.admins.base import column
from bowen.console.admins.clients import ProviderChoicesForm, client_usage, usage_gauge
from bowen.console.admins.policies import RULES, RulesAdmin
from bowen.console.display import admin_url
from bowen.console.states import team_state

_MEMBER_LIMITS = ("rate_limit", "max_in_flight", "daily_limit", "monthly_limit", "run_limit", "monthly_budget")


class TeamAdmin(RulesAdmin):
    intro = _("A team's rules hold for its clients and people. Where a client has its own too, the stricter one wins.")
    form = ProviderChoicesForm
    list_display = ("name",)
    search_fields = ("name",)
    fieldsets = (
        (None, {"fields": ("name", "monthly_budget", "allowed_providers", "private_providers", "own_cache")}),
        (_("Limits for each member"), {"fields": tuple(f"member_{name}" for name in _MEMBER_LIMITS)}),
        *RULES,
    )

    def columns(self, request: HttpRequest) -> list[Any]:
        used = cache(client_usage)
        return [
            column(_("State"), lambda row: team_state(request, row)),
            column(_("Clients"), lambda row: display.link(f"{admin_url(Client)}?team={row.pk}", row.clients.count())),
            column(_("People"), lambda row: display.link(f"{admin_url(Person)}?team={row.pk}", row.people.count())),
            column(_("Spend"), lambda row: usage_gauge(used(), f"dollars:team-{row.pk}", "month", row.monthly_budget)),
        ]

    def buttons(self, request: HttpRequest, row: Team) -> list[str]:
        may_see = request.user.has_perm(roles.VIEW_DASHBOARD)
        return [display.link_button(reverse("admin:spend"), _("Spend by month"))] if may_see else []

    def consequences_of_deleting(self, rows: list[Team]) -> list[str]:
        if staffed := [row for row in rows if row.clients.exists() or row.people.exists()]:
            return [gettext("%s has members. Move them to another team, or to none, first.") % row for row in staffed]
        rules = SignInSettings.load()
        named = {rules.default_team, *(team for _group, team in rules.teams)}
        warning = gettext("The sign-in rules name %s. People whom they put there will be refused.")
        return [warning % row.name for row in rows if row.name in named]
