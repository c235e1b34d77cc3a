"""The admin's pages, for the sidebar and for search. Both offer only the pages that the user may open."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.db.models import Model
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from balancer import models
from balancer.backoffice import roles
from bowen.console.display import Words, admin_url
from providers.models import ApiKey, Provider

Place = Literal["top", "settings", "more", "search_only"]

_FOLDED: dict[Place, Words] = {"settings": _("Settings"), "more": _("More")}


class Page(NamedTuple):
    title: Words
    icon: str
    link: str
    allowed: bool
    place: Place
    in_use: Callable[[], bool] | None = None  # while this holds, the page is at the top
    model: type[Model] | None = None  # the names of its fields find the page too


def _allowed_pages(user: Any) -> list[Page]:
    def rows(title: Words, icon: str, model: type[Model], place: Place, in_use: Any = None) -> Page:
        allowed = roles.may_grant_access(user) if model in (User, Group) else roles.may(user, "view", model)
        return Page(title, icon, admin_url(model), allowed, place, in_use, model)

    plays, reads_queries = user.has_perm(roles.USE_PLAYGROUND), roles.may_read_queries(user)
    sees_figures = user.has_perm(roles.VIEW_DASHBOARD)
    sees_policies = all(roles.may(user, "view", model) for model in (models.PolicySettings, models.ClientPolicy))
    has_teams, has_recordings = models.Team.objects.exists, models.Recording.objects.exists
    has_auditors = User.objects.filter(groups__name="auditor").exists
    pages = [
        Page(_("Dashboard"), "monitoring", reverse("admin:index"), True, "top"),
        Page(_("Playground"), "search", reverse("admin:playground"), plays, "top"),
        rows(_("Providers"), "hub", Provider, "top"),
        rows(_("API keys"), "key", ApiKey, "top"),
        rows(_("Clients"), "smart_toy", models.Client, "top"),
        rows(_("Searches"), "manage_search", models.SearchLog, "top"),
        Page(_("Compare"), "balance", reverse("admin:compare"), plays or reads_queries, "more", _has_a_choice),
        rows(_("Teams"), "groups", models.Team, "more", has_teams),
        rows(_("People"), "badge", models.Person, "more", models.Person.objects.exists),
        rows(_("Apps"), "apps", models.App, "more", models.App.objects.exists),
        Page(_("Spend"), "payments", reverse("admin:spend"), sees_figures, "more", has_teams),
        Page(_("Recordings"), "replay", admin_url(models.Recording), reads_queries, "more", has_recordings),
        rows(_("Alerts"), "notifications", models.Alert, "more", models.Alert.objects.exists),
        rows(_("Seals"), "verified", models.Seal, "more", has_auditors),
        rows(_("History"), "history", models.Change, "more"),
        rows(_("Breakers"), "bolt", models.Breaker, "more"),
        rows(_("Usage"), "data_usage", models.Usage, "more"),
        Page(_("Policy hits"), "gpp_maybe", reverse("admin:policy_hits"), reads_queries, "more"),
        Page(_("Your account"), "account_circle", reverse("account"), settings.BOWEN_PEOPLE, "more"),
        rows(_("Routing"), "alt_route", models.RoutingSettings, "settings"),
        rows(_("Scenes"), "category", models.Scene, "settings"),
        rows(_("Ranking"), "sort", models.RankingSettings, "settings"),
        rows(_("Cache"), "cached", models.CacheSettings, "settings"),
        rows(_("Policy"), "policy", models.PolicySettings, "settings"),
        rows(_("Audit settings"), "shield", models.AuditSettings, "settings"),
        rows(_("Sinks"), "outbox", models.Sink, "settings", models.Sink.objects.exists),
        rows(_("Alert channels"), "campaign", models.AlertChannel, "settings"),
        rows(_("Sign-in"), "login", models.SignInSettings, "settings"),
        rows(_("Users"), "person", User, "settings"),
        rows(_("Groups"), "group", Group, "settings"),
        rows(_("Client policies"), "policy", models.ClientPolicy, "search_only"),
        Page(_("Try a text"), "policy", reverse("admin:policy_try"), sees_policies, "search_only"),
        Page(_("Read a page"), "article", reverse("admin:playground_read"), plays, "search_only"),
        Page(_("Add keys"), "key", admin_url(ApiKey, "add"), roles.may(user, "add", ApiKey), "search_only"),
    ]
    return [page for page in pages if page.allowed]


def _has_a_choice() -> bool:
    return ApiKey.objects.values("provider").order_by().distinct().count() > 1


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    """The links at the top, and then each folded group. The group that holds the current page is open."""
    home = reverse("admin:index")
    groups: dict[Place, list[dict[str, Any]]] = {"top": [], **{place: [] for place in _FOLDED}}
    for page in _allowed_pages(request.user):
        if page.place in groups:
            active = request.path == home if page.link == home else request.path.startswith(page.link)
            place = "top" if page.in_use and page.in_use() else page.place
            groups[place].append({"title": page.title, "icon": page.icon, "link": page.link, "active": active})
    return [
        {"title": _FOLDED.get(place), "items": items, "open": any(item["active"] for item in items)}
        for place, items in groups.items()
        if items
    ]


def find_pages(request: HttpRequest, typed: str) -> list[dict[str, object]]:
    """The pages whose title or address has the typed text, and then those with a field of that name."""
    wanted, named, others = typed.strip().casefold(), list[dict[str, object]](), list[dict[str, object]]()
    for page in _allowed_pages(request.user):
        found: dict[str, object] = {"title": page.title, "icon": page.icon, "link": page.link}
        fields = [each.verbose_name for each in page.model._meta.fields if each.editable] if page.model else []
        if wanted in str(page.title).casefold() or wanted in page.link.rstrip("/").rpartition("/")[2]:
            named.append(found)
        elif field := next((name for name in fields if wanted in str(name).casefold()), None):
            others.append(found | {"field": field})
    return named + others
