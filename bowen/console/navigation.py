"""The sidebar, grouped by task. It shows only the pages that the user may open."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.db.models import Model
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from balancer import models
from balancer.backoffice import roles
from bowen.console.display import admin_url
from providers.models import ApiKey, Provider


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    user, home = request.user, reverse("admin:index")

    def item(title: str, icon: str, link: str, allowed: bool) -> dict[str, Any]:
        active = request.path == link if link == home else request.path.startswith(link)
        return {"title": title, "icon": icon, "link": link, "has_permission": allowed, "active": active}

    def pages(title: str, icon: str, model: type[Model]) -> dict[str, Any]:
        allowed = roles.may_grant_access(user) if model in (User, Group) else roles.may(user, "view", model)
        return item(title, icon, admin_url(model), allowed)

    groups = {
        "": [
            item(_("Dashboard"), "monitoring", home, True),
            item(_("Playground"), "search", reverse("admin:playground"), user.has_perm(roles.USE_PLAYGROUND)),
            pages(_("Providers"), "hub", Provider),
            pages(_("API keys"), "key", ApiKey),
            pages(_("Breakers"), "bolt", models.Breaker),
        ],
        _("Callers"): [
            pages(_("Clients"), "smart_toy", models.Client),
            pages(_("Teams"), "groups", models.Team),
            pages(_("People"), "badge", models.Person),
            pages(_("Apps"), "apps", models.App),
            item(_("Your account"), "account_circle", reverse("account"), settings.BOWEN_PEOPLE),
        ],
        _("Records"): [
            pages(_("Searches"), "manage_search", models.SearchLog),
            item(_("Recordings"), "replay", admin_url(models.Recording), roles.may_read_queries(user)),
            item(_("Policy hits"), "gpp_maybe", reverse("admin:policy_hits"), roles.may_read_queries(user)),
            item(_("Spend"), "payments", reverse("admin:spend"), user.has_perm(roles.VIEW_DASHBOARD)),
            pages(_("Usage"), "data_usage", models.Usage),
            pages(_("Alerts"), "notifications", models.Alert),
            pages(_("History"), "history", models.Change),
            pages(_("Seals"), "verified", models.Seal),
        ],
        _("Settings"): [
            pages(_("Routing"), "alt_route", models.RoutingSettings),
            pages(_("Scenes"), "category", models.Scene),
            pages(_("Ranking"), "sort", models.RankingSettings),
            pages(_("Cache"), "cached", models.CacheSettings),
            pages(_("Policy"), "policy", models.PolicySettings),
            pages(_("Audit settings"), "shield", models.AuditSettings),
            pages(_("Sinks"), "outbox", models.Sink),
            pages(_("Alert channels"), "campaign", models.AlertChannel),
            pages(_("Sign-in"), "login", models.SignInSettings),
            pages(_("Users"), "person", User),
            pages(_("Groups"), "group", Group),
        ],
    }
    return [{"title": title, "items": items, "separator": bool(title)} for title, items in groups.items()]
