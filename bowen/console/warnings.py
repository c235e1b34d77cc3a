"""The dashboard's warnings: problems that need an operator's attention, with links to the pages that fix them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from balancer.backoffice.aggregates import Aggregates
from balancer.backoffice.jobs.checks import LATE_AFTER, checks_are_late
from balancer.backoffice.jobs.forecast import Credit
from balancer.backoffice.jobs.stored_text import translated
from balancer.backoffice.sinks.lag import BEHIND_AFTER, lag_of
from balancer.core import faults
from balancer.core.faults import Kind
from balancer.models import (
    Alert,
    Chain,
    Client,
    ClientPolicy,
    PolicySettings,
    RankingSettings,
    RoutingSettings,
    Scene,
    Seal,
    SignInSettings,
    Sink,
    Team,
)
from balancer.models.policy import PolicyRules
from balancer.states.rules import Condition
from balancer.states.sources import StoredStates
from bowen.console import display, states
from bowen.console.admins.clients import client_usage
from bowen.console.display import admin_url
from providers.models import ApiKey, Provider

_KEYS_NAMED = 3  # for each provider; the rest are counted
NEARLY_SPENT = 0.8
_FAILURES_WORTH_A_WORD = 0.05
_EXPIRING = timedelta(days=7)
_RESTORE_SHOWN = timedelta(days=3)


class Concern(NamedTuple):
    tone: display.Tone
    title: str
    detail: str = ""
    url: str = ""


def of_the_process(degraded: Sequence[str], uptime: float) -> Iterator[Concern]:
    """Warnings about the running process. They cannot be fixed in the admin, so each gives advice and no link."""
    if "audit" in degraded:
        advice = _("Neither the database nor the data folder can be written. Free some disk space.")
        yield Concern("bad", _("Searches are refused, because they cannot be audited"), advice)
    if "database" in degraded:
        advice = _("Searches go on from memory, and their audit rows wait in a file. Run “bowen doctor”.")
        yield Concern("bad", _("The database is not keeping up"), advice)
    if "redis" in degraded:
        advice = _("Each process keeps its own cache and rates meanwhile. Run “bowen doctor”.")
        yield Concern("warn", _("Redis is unavailable"), advice)
    lasting = faults.current()
    for fault in lasting:
        tone, advice = _advice(fault.kind)
        details = map(translated, re.split(r"(?<=\.) ", fault.detail))
        yield Concern(tone, _(fault.title), " ".join([advice, *details]).strip())
    said = any(fault.kind is Kind.CHECKS_LATE for fault in lasting)
    if not said and uptime > LATE_AFTER.total_seconds() and checks_are_late():
        yield Concern("warn", _("Checks are late"), _advice(Kind.CHECKS_LATE)[1])


def _advice(kind: Kind) -> tuple[display.Tone, str]:
    advice: dict[Kind, tuple[display.Tone, str]] = {
        Kind.DISK_FULL: ("bad", _("Free some space in the data folder's disk. Bowen then recovers by itself.")),
        Kind.OUT_OF_FILES: ("bad", _("Some calls are refused. Raise the limit of open files (ulimit -n).")),
        Kind.LOG_STALLED: ("warn", _("Searches go on. Check the program or the file that takes Bowen's log.")),
        Kind.CHECKS_LATE: (
            "warn",
            _("Credit figures and alerts wait for them. Serve without --no-scheduler, or run “bowen scheduler”."),
        ),
        Kind.ROWS_NOT_LOADED: ("bad", _("The rest are in use. Correct these, or delete them:")),
        Kind.NO_PRICE: (
            "warn",
            _("Calls that have a budget pass these over. Set a price on each, or 0 if it is free:"),
        ),
        Kind.SPOOL_SET_ASIDE: ("warn", _("They were set aside in the data folder's spool, and the rest were stored.")),
        Kind.REDIS_REFUSES: ("warn", _("Searches go on. Check its free memory, its disk and its user's rights.")),
        Kind.FILE_REFUSED: ("bad", _("The last good settings stay in use. Correct the file, and save it again:")),
        Kind.FILE_MISTAKES: ("bad", _("The rest of the file is in use. Correct these lines:")),
    }
    return advice[kind]


def of_providers(providers: Iterable[Provider], known: StoredStates, credits: states.Credits) -> Iterator[Concern]:
    for provider in providers:
        if (state := known.of(provider)).tone == "off":
            continue
        if state.tone != "good":
            yield Concern(state.tone, f"{provider}: {state.label}", states.explained(state), admin_url(provider))
        keys = () if state.code == "not_loaded" else provider.keys.all()
        of_keys = [concern for key in keys if (concern := _of_key(key, known.of(key), credits.get(key.pk)))]
        yield from of_keys[:_KEYS_NAMED]
        if more := len(of_keys[_KEYS_NAMED:]):
            title = _("%(provider)s: more keys need attention (%(count)d)") % {"provider": provider, "count": more}
            yield Concern("warn", title, url=f"{admin_url(ApiKey)}?provider__id__exact={provider.pk}")


def _of_key(key: ApiKey, state: Condition, credit: Credit | None) -> Concern | None:
    if not state.serves and state.tone != "off":
        return Concern(state.tone, f"{key}: {state.label}", states.explained(state), admin_url(key))
    if credit and credit.runs_out_at:
        return Concern("warn", f"{key}: {_('Credit will run out')}", states.forecast(credit), admin_url(key))
    return None


def of_limits() -> Iterator[Concern]:
    used, now = client_usage(), timezone.now()
    paid = Provider.objects.filter(enabled=True, keys__enabled=True).distinct()
    dearest = max((row.credit_price for row in paid), default=0)

    def of_budget(owner: object, scope: str, budget: float | None, url: str) -> Iterator[Concern]:
        spent = used.get((scope, "month"), 0)
        if budget is None or not (budget or scope == "dollars"):  # a client's zero budget may be deliberate
            return
        # A search that would exceed the budget is refused, so spend can stop just short of the budget.
        gone = spent >= budget or (spent > 0 and spent + dearest > budget)
        if gone or spent >= budget * NEARLY_SPENT:
            title = _("The monthly budget is spent") if gone else _("The monthly budget is nearly spent")
            detail = f"{display.money(spent)} / {display.money(budget)}"
            yield Concern("bad" if gone else "warn", f"{owner}: {title}", detail, url)

    yield from of_budget(_("All clients"), "dollars", RoutingSettings.load().monthly_budget, admin_url(RoutingSettings))
    for client in Client.objects.filter(enabled=True):
        url = admin_url(client)
        yield from of_budget(client, f"dollars:{client.pk}", client.monthly_budget, url)
        limits = {"day": client.daily_limit, "month": client.monthly_limit}
        if any(limit and used.get((f"searches:{client.pk}", span), 0) >= limit for span, limit in limits.items()):
            yield Concern("warn", f"{client}: {_('It has used all its searches')}", url=url)
        if client.expires_at and abs(client.expires_at - now) < _EXPIRING:
            title = _("Its token expires soon") if client.expires_at > now else _("Expired")
            yield Concern("warn", f"{client}: {title}", display.moment(client.expires_at), url)


def of_settings() -> Iterator[Concern]:
    """Warnings about values that the forms would reject, stored by a settings file or an earlier release."""
    rows: list[Provider | Client | Team | Scene | RankingSettings | SignInSettings | PolicyRules | ApiKey] = [
        *Provider.objects.filter(enabled=True),
        *Client.objects.filter(enabled=True),
        *Scene.objects.all(),
        *Team.objects.all(),
        *ClientPolicy.objects.select_related("client"),
        PolicySettings.load(),
        RankingSettings.load(),
        SignInSettings.load(),
    ]
    rows += [key for key in ApiKey.objects.exclude(label="") if key.label_holds_key]
    for row in rows:
        for field, message in row.problems():
            names = {"row": row, "field": getattr(row._meta.get_field(field), "verbose_name", field)}
            yield Concern("warn", _("%(row)s: check its %(field)s") % names, message, admin_url(row))


def of_the_audit() -> Iterator[Concern]:
    restores = Alert.objects.filter(event=Alert.Event.RESTORED, created_at__gt=timezone.now() - _RESTORE_SHOWN)
    if restore := restores.first():
        yield Concern("warn", restore.get_event_display(), translated(restore.detail), admin_url(Client))
    for sink in Sink.objects.filter(enabled=True):
        if lag_of(sink) > BEHIND_AFTER:
            yield Concern("warn", f"{sink}: {_('Sink is behind')}", url=admin_url(sink))
    chain = Chain.objects.first()
    if chain and chain.verification.get("findings"):
        yield Concern(
            "bad", _("The audit does not match its seals"), display.moment(chain.verified_at), admin_url(Seal)
        )


def of_failures(recent: Aggregates, url: str) -> Iterator[Concern]:
    if recent.failed > recent.searches * _FAILURES_WORTH_A_WORD:
        detail = _("%(failed)d of %(all)d, this hour and the last.") % {"failed": recent.failed, "all": recent.searches}
        yield Concern("bad", _("Searches are failing"), detail, url)
