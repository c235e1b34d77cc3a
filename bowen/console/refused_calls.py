"""The dashboard's list of calls that were refused in the last hour.

It has what the judge cannot foresee: refusals that depend on the call, on the moment, or on an unknown caller. Callers
cause these themselves, so they do not change the headline.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from django.db.models.fields.json import KT
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from balancer.audit.refusals import COUNT_OPTION, MINUTES_KEPT
from balancer.core.callers import ClientConfig, Clients
from balancer.core.errors import ErrorCode
from balancer.core.trials import TRIAL_DOORS
from balancer.models import Client, OwnerName, PolicySettings, Recording, RoutingSettings, SearchLog, Team
from balancer.models.owners import Owners
from balancer.models.search_log import TEAM_OPTION
from balancer.states.refusals import Fix, fix_for_limit
from bowen.console.admins.base import listed
from bowen.console.running import read_live
from bowen.console.states import callers_for, url_of
from providers.models import Provider

_MAX_ROWS_READ = 5000
_MAX_LINES = 10


class Kind(NamedTuple):
    label: str
    fix: Fix | None = None  # the page that fixes it for every caller
    limit: str = ""  # or else the caller's limit that does
    of_caller: bool = False  # or else the caller's own page, which shows its settings and its use


_DOCTOR = gettext_noop("A part of Bowen was unavailable. Run “bowen doctor”.")

KINDS: dict[ErrorCode, Kind] = {
    ErrorCode.TOKEN_REQUIRED: Kind(gettext_noop("No token was sent."), Fix(Client)),
    ErrorCode.INVALID_TOKEN: Kind(gettext_noop("The token was wrong, expired or revoked."), Fix(Client)),
    ErrorCode.HOST_NOT_ALLOWED: Kind(gettext_noop("Unknown host name. Set BOWEN_PUBLIC_URL or BOWEN_ALLOWED_HOSTS.")),
    ErrorCode.ORIGIN_NOT_ALLOWED: Kind(gettext_noop("Another site's page called. See BOWEN_ALLOWED_ORIGINS.")),
    ErrorCode.INVALID_REQUEST: Kind(gettext_noop("The request was not valid. Its reply says why.")),
    ErrorCode.BODY_TOO_LARGE: Kind(gettext_noop("The request was too large.")),
    ErrorCode.FORBIDDEN: Kind(gettext_noop("The caller may not use what it asked for."), of_caller=True),
    ErrorCode.POLICY: Kind(gettext_noop("A policy blocked the call."), Fix(PolicySettings)),
    ErrorCode.RATE_LIMITED: Kind(gettext_noop("The caller was over its rate limit."), limit="rate_limit"),
    ErrorCode.TOO_MANY_CALLS: Kind(gettext_noop("The caller had too many calls in flight."), limit="max_in_flight"),
    ErrorCode.TOO_MANY_STREAMS: Kind(gettext_noop("The caller had too many open streams.")),
    ErrorCode.RUN_LIMIT_REACHED: Kind(gettext_noop("A run had used all its searches."), limit="run_limit"),
    ErrorCode.DAILY_LIMIT_REACHED: Kind(gettext_noop("Today's searches were used up."), limit="daily_limit"),
    ErrorCode.MONTHLY_LIMIT_REACHED: Kind(gettext_noop("This month's searches were used up."), limit="monthly_limit"),
    ErrorCode.BUDGET_EXCEEDED: Kind(gettext_noop("The call cost more than was left of a budget."), limit="budget"),
    ErrorCode.NOT_RECORDED: Kind(gettext_noop("The call to replay was not in its recording."), Fix(Recording)),
    ErrorCode.RECORDING_FULL: Kind(gettext_noop("There was no room to record the call."), Fix(Recording)),
    ErrorCode.NO_PROVIDERS: Kind(gettext_noop("No provider could take the call."), Fix(Provider)),
    ErrorCode.ALL_PROVIDERS_FAILED: Kind(gettext_noop("No provider gave results."), Fix(Provider)),
    ErrorCode.DEADLINE_EXCEEDED: Kind(
        gettext_noop("The deadline passed before a provider replied."), Fix(RoutingSettings, None, "deadline")
    ),
    ErrorCode.OVERLOADED: Kind(gettext_noop("Every key was at its rate limit, or Bowen was full."), Fix(Provider)),
    ErrorCode.INTERNAL_ERROR: Kind(gettext_noop("Bowen failed. Its log has the cause.")),
    ErrorCode.AUDIT_UNAVAILABLE: Kind(_DOCTOR),
    ErrorCode.DATABASE_UNAVAILABLE: Kind(_DOCTOR),
    ErrorCode.RECORDINGS_UNAVAILABLE: Kind(_DOCTOR),
    ErrorCode.REDIS_UNAVAILABLE: Kind(_DOCTOR),
    ErrorCode.SIGN_IN_UNAVAILABLE: Kind(_DOCTOR),
}


class Line(NamedTuple):
    code: str
    calls: int
    label: str
    callers: str
    url: str


class _Refused(NamedTuple):
    code: str
    calls: int
    caller: str = ""
    team: str | None = None


def refused_calls(request: HttpRequest) -> list[Line]:
    """A line for each error and the page that fixes it, the most frequent first."""
    early = read_live(request, lambda gateway: gateway.early_refusals.counts(gateway.runtime.clock()))
    clients = callers_for(request).clients
    calls, names = Counter[tuple[str, Fix | None]](), defaultdict[object, set[str]](set)
    for each in (*(_Refused(*pair) for pair in early.items()), *_audited()):
        if each.code in KINDS:
            line = each.code, _fix(request, KINDS[ErrorCode(each.code)], _caller(clients, each))
            calls[line] += each.calls
            names[line] |= {each.caller} - {""}
    return [
        Line(code, count, _(KINDS[ErrorCode(code)].label), listed(sorted(names[code, fix])), url_of(request, fix))
        for (code, fix), count in calls.most_common(_MAX_LINES)
    ]


def _audited() -> Iterator[_Refused]:
    since, counts = timezone.now() - timedelta(minutes=MINUTES_KEPT), Counter[tuple[str, str, str | None]]()
    owners = cache(Owners)
    for outcome in (SearchLog.Outcome.REFUSED, SearchLog.Outcome.FAILED):
        # Leaving out "ok" as well lets the database use its partial index of outcomes.
        rows = SearchLog.objects.exclude(outcome="ok").filter(outcome=outcome, created_at__gt=since)
        columns = "error", "client", KT(f"options__{TEAM_OPTION}"), KT(f"options__{COUNT_OPTION}")
        found = rows.exclude(door__in=TRIAL_DOORS).values_list(*columns, "owners", "created_at")[:_MAX_ROWS_READ]
        for error, client, team, count, ids, moment in found:
            client = owners(OwnerName.Kind.CLIENT).label_in_row(client, ids, moment)
            team = team and owners(OwnerName.Kind.TEAM).label_in_row(str(team), ids, moment)
            counts[error.partition(":")[0], client, team] += int(count or 1)
    return (_Refused(code, count, client, team) for (code, client, team), count in counts.items())


def _caller(clients: Clients, refused: _Refused) -> ClientConfig:
    """The client of that name or, for a person, a member of their team."""
    if client := clients.by_name.get(refused.caller):
        return client
    team = next((each for each in clients.teams.values() if each.name == str(refused.team)), None)
    return team.including(ClientConfig("")) if team else ClientConfig("")


def _fix(request: HttpRequest, kind: Kind, caller: ClientConfig) -> Fix | None:
    if kind.limit == "budget":
        return callers_for(request).judge.tightest_budget(caller)
    if kind.limit and (caller.id or caller.team):
        return fix_for_limit(caller, kind.limit)
    if kind.of_caller and caller.id:
        return Fix(Client, caller.id)
    if kind.of_caller and caller.team:
        return Fix(Team, caller.team.id)
    return Fix(Client) if kind.limit or kind.of_caller else kind.fix
