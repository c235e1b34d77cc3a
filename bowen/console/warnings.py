"""The dashboard's warnings: problems that need an operator's attention, with links to the pages that fix them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from balancer.backoffice.aggregates import Aggregates
from balancer.backoffice.jobs.checks import LATE_AFTER, checks_are_late
from balancer.backoffice.jobs.forecast import Credit
from balancer.backoffice.jobs.stored_text import translated
from balancer.backoffice.sinks.lag import BEHIND_AFTER, lag_of
from balancer.core import faults
from balancer.core.callers import ClientConfig
from balancer.core.faults import Kind
from balancer.limits.clients import budgets
from balancer.models import (
    Alert,
    Breaker,
    Chain,
    Client,
    ClientPolicy,
    PolicySettings,
    RankingSettings,
    RoutingSettings,
    Scene,
    Seal,
    SearchLog,
    SignInSettings,
    Sink,
    Team,
)
from balancer.models.policy import PolicyRules
from balancer.states.callers import EXPIRY_SHOWN, StoredCallers
from balancer.states.judge import fix_of
from balancer.states.refusals import Fix, fix_for_credit
from balancer.states.rules import Condition
from balancer.states.sources import StoredStates
from bowen.console import display, states
from bowen.console.admins.base import listed
from providers.models import ApiKey, Provider

_KEYS_NAMED = 3  # for each provider; the rest are counted
NEARLY_SPENT = 0.8
_FAILURES_WORTH_A_WORD = 0.05
_REFUSALS_NAMED = 10
_RESTORE_SHOWN = timedelta(days=3)


class Concern(NamedTuple):
    tone: display.Tone
    title: str
    detail: str = ""
    fix: Fix | None = None
    query: str = ""  # filters the list that `fix` names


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
    limits = {key.id: fix_for_credit(each, key) for each in known.config.providers for key in each.keys}
    for provider in providers:
        if (state := known.of(provider)).tone == "off":
            continue
        if state.tone != "good":
            yield Concern(state.tone, f"{provider}: {state.label}", states.explained(state), Fix.of(provider))
        keys = () if state.code == "not_loaded" else provider.keys.all()
        of_keys = [each for key in keys if (each := _of_key(key, known.of(key), credits.get(key.pk), limits))]
        yield from of_keys[:_KEYS_NAMED]
        if more := len(of_keys[_KEYS_NAMED:]):
            title = _("%(provider)s: more keys need attention (%(count)d)") % {"provider": provider, "count": more}
            yield Concern("warn", title, fix=Fix(ApiKey), query=f"provider__id__exact={provider.pk}")


def _of_key(key: ApiKey, state: Condition, credit: Credit | None, limits: Mapping[int, Fix]) -> Concern | None:
    if not state.serves and state.tone != "off":
        fix = limits[key.pk] if state.code == "at_limit" else Fix.of(key)
        return Concern(state.tone, f"{key}: {state.label}", states.explained(state), fix)
    if credit and credit.runs_out_at:
        return Concern("warn", f"{key}: {_('Credit will run out')}", states.forecast(credit), Fix.of(key))
    return None


def of_callers(callers: StoredCallers) -> Iterator[Concern]:
    """Each thing that stops default searches, once, with the callers that it stops. The widest come first."""
    served, refused = callers.verdicts
    widest = sorted(refused.items(), key=lambda each: -len(each[1]))
    for refusal, names in widest[:_REFUSALS_NAMED]:
        owner = _owner(callers, refusal.fix)
        whom = "" if names == [owner] else _("Refused: %s.") % listed(sorted(names))
        title = f"{owner}: {refusal.label}" if owner else refusal.label
        yield Concern("warn" if served else "bad", title, f"{refusal.advice} {whom}".strip(), refusal.fix)
    if more := sum(len(names) for _refusal, names in widest[_REFUSALS_NAMED:]):
        yield Concern("warn", _("More callers cannot search (%d)") % more, fix=Fix(Client))


def _owner(callers: StoredCallers, fix: Fix) -> str:
    if fix.model is RoutingSettings:
        return _("All clients")
    if fix.model is Team:
        return callers.clients.teams[fix.pk or 0].name
    if fix.model is Client:
        return next((each.name for each in callers.clients.by_name.values() if each.id == fix.pk), "")
    return ""


def of_limits(callers: StoredCallers) -> Iterator[Concern]:
    """Budgets and tokens that are near their end, but stop no default search yet."""
    judge, clients = callers.judge, [each for each in callers.clients.by_name.values() if each.enabled]
    members = [team.including(ClientConfig("")) for team in callers.clients.teams.values()]
    said = {refusal.fix for refusal in callers.verdicts.refused}
    for client in (ClientConfig(""), *members, *clients):
        for limit in budgets(client, judge.config, judge.now):
            budget, fix = limit.meter.limit, fix_of(client, limit)
            if budget and fix not in said and (spent := judge.used(limit.meter)) >= budget * NEARLY_SPENT:
                said.add(fix)
                owner = client.name if limit.setting == "monthly_budget" else _owner(callers, fix)
                title = _("The monthly budget is spent") if spent >= budget else _("The monthly budget is nearly spent")
                yield Concern("warn", f"{owner}: {title}", f"{display.money(spent)} / {display.money(budget)}", fix)
    for client in clients:
        if 0 < client.expires_at - judge.now < EXPIRY_SHOWN.total_seconds():
            title, when = _("Its token expires soon"), display.moment(datetime.fromtimestamp(client.expires_at, UTC))
            yield Concern("warn", f"{client.name}: {title}", when, Fix(Client, client.id, "expires_at"))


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
            yield Concern("warn", _("%(row)s: check its %(field)s") % names, message, Fix.of(row))


def of_the_audit() -> Iterator[Concern]:
    restores = Alert.objects.filter(event=Alert.Event.RESTORED, created_at__gt=timezone.now() - _RESTORE_SHOWN)
    if restore := restores.first():
        yield Concern("warn", restore.get_event_display(), translated(restore.detail), Fix(Client))
    for sink in Sink.objects.filter(enabled=True):
        if lag_of(sink) > BEHIND_AFTER:
            yield Concern("warn", f"{sink}: {_('Sink is behind')}", fix=Fix.of(sink))
    chain = Chain.objects.first()
    if chain and chain.verification.get("findings"):
        advice = _("An auditor or a superuser can see what differs, under Seals or with “bowen audit verify”.")
        detail = f"{display.moment(chain.verified_at)}. {advice}"
        yield Concern("bad", _("The audit does not match its seals"), detail, Fix(Seal))


def of_failures(recent: Aggregates, *, may_read_queries: bool) -> Iterator[Concern]:
    if recent.failed > recent.searches * _FAILURES_WORTH_A_WORD:
        detail = _("%(failed)d of %(all)d, this hour and the last.") % {"failed": recent.failed, "all": recent.searches}
        place = (Fix(SearchLog), "outcome=failed") if may_read_queries else (Fix(Breaker), "")
        yield Concern("bad", _("Searches are failing"), detail, *place)
