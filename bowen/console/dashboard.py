"""The admin's home page: whether search is healthy, what it costs, and what needs attention."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import orjson
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from balancer.backoffice import roles
from balancer.backoffice.aggregates import Aggregates
from balancer.backoffice.rollups import SERVED, SPANS, Stats, stats
from balancer.core.trials import PLAYGROUND
from balancer.gateway import Gateway
from balancer.models import Client, RollUp, RoutingSettings, SearchLog
from balancer.models.owners import Kind, Owners
from balancer.states.rules import Condition
from balancer.states.sources import StoredStates
from balancer.status import status
from bowen.console import states, warnings
from bowen.console.admins.clients import client_usage
from bowen.console.display import admin_url
from bowen.console.refused_calls import KINDS, refused_calls
from bowen.console.running import CLIENT, read_live
from bowen.console.states import callers_for, url_of
from bowen.console.warnings import Concern
from providers.models import ApiKey, Provider

_MAX_ROWS = 10
_FAR_OFF = datetime.max.replace(tzinfo=UTC)

Series = tuple[str, int, Callable[[Aggregates], float | None]]  # its label, its shade, and its value in one bucket


class Step(NamedTuple):
    title: str
    text: str
    done: bool
    url: str  # "" if the user lacks the permission for this step


def dashboard(request: HttpRequest) -> dict[str, Any]:
    span = request.GET.get("span", "")
    summary = stats(span if span in SPANS else "day")
    credits, known = states.credits_by_key(), states.states_for(request)
    rows = Provider.objects.order_by(*states.IN_TURN).prefetch_related("keys")
    providers = [(row, known.of(row)) for row in rows]
    callers, counted = callers_for(request), RollUp.objects.filter(of=RollUp.Of.ALL)
    searched = counted.exists()
    # Before the first search, the steps say that a provider is missing.
    is_new = not searched and all(each.reason == "no_provider" for each in callers.verdicts.refused)
    refusals = [] if is_new else list(warnings.of_callers(callers))
    concerns = _concerns(request, summary, rows, credits, refusals)
    overall = _overall_state(request, refusals, concerns)
    return {
        "span": summary.span,
        "spans": {"day": _("24 hours"), "week": _("7 days"), "month": _("30 days")},
        "steps": [] if counted.filter(served__gt=0).exists() else _steps(request),
        "searched": searched,
        "overall": overall,
        "overall_url": url_of(request, overall.fix),
        "has_headline": searched or bool(refusals),
        "concerns": [(each, url_of(request, each.fix, each.query)) for each in concerns],
        "refused": refused_calls(request),
        "totals": summary.totals,
        "charts": _charts(summary),
        "providers": [
            (row, admin_url(row), state, summary.by_provider.get(row.name) or Aggregates()) for row, state in providers
        ],
        "month": _month(),
        "keys": _keys(providers, known, credits),
        "clients": list(summary.by_client.items())[:_MAX_ROWS],
        "deleted_clients": Owners(Kind.CLIENT).deleted,
    }


def _concerns(
    request: HttpRequest,
    summary: Stats,
    providers: Iterable[Provider],
    credits: states.Credits,
    refusals: Sequence[Concern],
) -> list[Concern]:
    hours = (summary if summary.span == "day" else stats("day")).buckets[-2:]
    recent, process = Aggregates.sum_of(hour.aggregates for hour in hours), read_live(request, status)
    concerns = [
        *warnings.of_the_process(process["degraded"], process["uptime"]),
        *refusals,
        *warnings.of_failures(recent, may_read_queries=roles.may_read_queries(request.user)),
        *warnings.of_providers(providers, states.states_for(request), credits),
        *warnings.of_limits(callers_for(request)),
        *warnings.of_the_audit(),
        *warnings.of_settings(),
    ]
    return sorted(concerns, key=lambda concern: concern.tone != "bad")


def _overall_state(request: HttpRequest, refusals: Sequence[Concern], concerns: Sequence[Concern]) -> Concern:
    if error := read_live(request, Gateway.refusal):
        return Concern("bad", _("Search is down"), _(KINDS[error.code].label))
    served, refused = callers_for(request).verdicts
    if refusals and not served:
        return refusals[0]._replace(title=_("Search is down"), detail=refusals[0].title)
    if refusals:
        some = sum(map(len, refused.values()))
        counts = {"some": some, "all": some + served}
        return Concern("warn", _("Some callers cannot search"), _("Callers refused: %(some)d of %(all)d") % counts)
    if concerns:
        return Concern("warn", _("Search works, but needs attention"))
    return Concern("good", _("Search is healthy"))


def _month() -> dict[str, Any]:
    """The calendar month's spend and budget. The spend comes from the counter that enforces the budget."""
    spent, budget = client_usage().get(("dollars", "month"), 0), RoutingSettings.load().monthly_budget
    share = 0 if budget is None else min(1, spent / budget) if budget else 1
    tone = "bad" if share >= 1 else "warn" if share >= warnings.NEARLY_SPENT else "info"
    return {"spent": spent, "budget": budget, "percent": round(100 * share), "tone": tone}


def _steps(request: HttpRequest) -> list[Step]:
    user = request.user
    tries = SearchLog.objects.filter(client=CLIENT, door=PLAYGROUND).exclude(operation="extract")
    return [
        Step(
            _("Add a key"),
            _("Paste keys from Tavily, Brave, Exa or another provider. Bowen spreads searches over them."),
            ApiKey.objects.exists(),
            admin_url(ApiKey, "add") if roles.may(user, "add", ApiKey) else "",
        ),
        Step(
            _("Try a search"),
            _("See the results in the playground, with each call that was made and what it cost."),
            tries.filter(outcome__in=SERVED).exists(),
            reverse("admin:playground") if user.has_perm(roles.USE_PLAYGROUND) else "",
        ),
        Step(
            _("Connect a client"),
            _("Make a token, and copy the ready configuration into Claude, Cursor, VS Code or your own app."),
            Client.objects.exclude(token_hash="").exists(),
            admin_url(Client, "add") if roles.may(user, "add", Client) else "",
        ),
    ]


def _keys(
    providers: Sequence[tuple[Provider, Condition]], known: StoredStates, credits: states.Credits
) -> list[dict[str, Any]]:
    """Table rows for the keys whose credit runs out soonest."""
    keys = [key for row, state in providers if state.tone != "off" for key in row.keys.all() if key.pk in credits]
    keys.sort(key=lambda key: (credits[key.pk].runs_out_at or _FAR_OFF, credits[key.pk].left is None))
    return [
        {
            "key": key,
            "url": admin_url(key),
            "state": known.of(key),
            "credit": states.credit_html(credits[key.pk]),
        }
        for key in keys[:_MAX_ROWS]
    ]


def _charts(summary: Stats) -> list[tuple[str, str]]:
    """Each chart's title, and the JSON from which console.js draws it."""
    labels = [
        f"{bucket.start:%H:%M}" if summary.span == "day" else f"{bucket.start:%m-%d}" for bucket in summary.buckets
    ]

    def chart(kind: str, unit: str, *series: Series) -> str:
        lines = [
            {"label": label, "shade": shade, "values": [value(bucket.aggregates) for bucket in summary.buckets]}
            for label, shade, value in series
        ]
        return orjson.dumps({"type": kind, "unit": unit, "labels": labels, "series": lines}).decode()

    def share(rate: float | None) -> float | None:
        return None if rate is None else 100 * rate

    searches: list[Series] = [
        (_("From providers"), 1, lambda each: each.served - each.cache_hits),
        (_("From the cache"), 2, lambda each: each.cache_hits),
        (_("Refused or left"), 4, lambda each: each.searches - each.served - each.failed),
        (_("Failed"), 3, lambda each: each.failed),
    ]
    rates: list[Series] = [
        (_("Success"), 1, lambda each: share(each.success)),
        (_("Cache hits"), 2, lambda each: share(each.cache_rate)),
    ]
    latency: list[Series] = [("p50", 1, lambda each: each.p50), ("p95", 4, lambda each: each.p95)]
    money: list[Series] = [(_("Spend"), 1, lambda each: each.spend), (_("Saved"), 2, lambda each: each.saved)]
    return [
        (_("Searches"), chart("bar", "count", *searches)),
        (_("Latency"), chart("line", "ms", *latency)),
        (_("Spend and money saved"), chart("bar", "dollars", *money)),
        (_("Success and cache hits"), chart("line", "percent", *rates)),
    ]
