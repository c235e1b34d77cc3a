"""Searches and spend by month, and by team, client, end user or provider. Each report adds up to the same total."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db.models import Case, Count, Q, QuerySet, Sum, Value, When
from django.db.models.functions import TruncMonth
from django.http import HttpResponse

from balancer.backoffice.aggregates import SUMS
from balancer.backoffice.export import csv_download
from balancer.backoffice.rollups import SERVED, roll_up
from balancer.core.trials import TRIAL_DOORS
from balancer.models import RollUp, SearchLog
from balancer.models.owners import BY_A_USER, Kind, Owners

GROUPINGS = ("team", "client", "end_user", "provider")
MAX_LINES = 20_000  # beyond this, the lowest spenders go into the unnamed line (a report by provider has none)
_ROUNDING = 1e-5  # US dollars


class Line(NamedTuple):
    month: str
    name: str  # empty for the calls that have no team or end user
    searches: int
    served: int
    failed: int
    cache_hits: int
    spend: float
    saved: float


class Report(NamedTuple):
    by: str
    lines: list[Line]  # the newest month first, and in it the largest spend
    total: Line
    months: list[Line]  # each month's total, the newest first
    deleted: set[str]  # the names whose owners have been deleted


def report(by: str, since: datetime | None = None, until: datetime | None = None) -> Report:
    """The monthly report grouped by `by`, from `since` up to but excluding `until`. Both are UTC midnights.

    Roll-ups hold no end user, so that grouping is computed from the audit rows.
    """
    roll_up()
    days = _between(RollUp.objects.filter(grain=RollUp.Grain.DAY), "start", since, until)
    months = _rolled_up(days.filter(of=RollUp.Of.ALL))
    owners = Owners(Kind.USER if by == "end_user" else by)
    if by == "end_user":
        lines = _of_end_users(_between(SearchLog.objects.filter(counted=True), "created_at", since, until), owners)
    else:
        lines = _by_label(_rolled_up(days.filter(of=by)), owners)
    # Add an unnamed line for each month's remainder. Not by provider, since one search can count for several.
    for month in months if by != "provider" else ():
        named = _total(line for line in lines if line.month == month.month)
        totals: list[Any] = [round(whole - part, 6) for whole, part in zip(month[2:], named[2:], strict=True)]
        rest = Line(month.month, "", *totals)
        lines += [rest] if rest.searches > 0 or rest.spend > _ROUNDING else []
    lines.sort(key=lambda line: (line.month, line.spend), reverse=True)
    return Report(by, lines, _total(months), sorted(months, reverse=True), owners.deleted)


def _between(rows: QuerySet[Any], field: str, since: datetime | None, until: datetime | None) -> QuerySet[Any]:
    bounds = {f"{field}__gte": since, f"{field}__lt": until}
    rows = rows.filter(**{name: moment for name, moment in bounds.items() if moment})
    monthly: QuerySet[Any] = rows.annotate(month=TruncMonth(field, tzinfo=UTC))
    return monthly


def _rolled_up(days: QuerySet[Any]) -> list[Line]:
    return _lines(days, "name", [Sum(name) for name in SUMS])


def _by_label(lines: Iterable[Line], owners: Owners) -> list[Line]:
    """One line per month and owner. An owner that was renamed has roll-ups under each of its names."""
    parts = defaultdict(list)
    for line in lines:
        parts[line.month, owners.label_of(line.name)].append(line)
    return [_total(each)._replace(month=month, name=label) for (month, label), each in parts.items()]


def _of_end_users(rows: QuerySet[Any], users: Owners) -> list[Line]:
    real = ~Q(door__in=TRIAL_DOORS)
    kinds = (Q(), Q(outcome__in=SERVED), Q(outcome="failed"), Q(cached=True))
    counts = [Count("pk", filter=real & each) for each in kinds]
    rows = rows.exclude(end_user="").annotate(label=_label_of_end_user(users))
    return _lines(rows, "label", [*counts, Sum("cost"), Sum("saved", filter=real, default=0)])


def _label_of_end_user(users: Owners) -> Case:
    """`Owners.label_in_row`, in SQL. Only the rows with a name that its user has lost go through the list of them."""
    lost = [(owner, name) for owner, label in users.labels.items() for name in users.names_of(owner) if name != label]
    labels = [
        When(Q(end_user=name) & users.meant_by(name, owner), then=Value(users.labels[owner])) for owner, name in lost
    ]
    has_lost_name = Q(end_user__in=[name for _owner, name in lost]) & BY_A_USER
    return Case(When(has_lost_name, then=Case(*labels, default="end_user")), default="end_user")


def _lines(rows: QuerySet[Any], name: str, sums: list[Any]) -> list[Line]:
    """One line per month and value of the column `name`. `sums` has a database aggregate for each of SUMS."""
    named = {f"all_{field}": aggregate for field, aggregate in zip(SUMS, sums, strict=True)}
    grouped = rows.values("month", name).annotate(**named).order_by("-all_spend", name)
    return [
        Line(f"{month:%Y-%m}", whose, *(round(total, 6) for total in totals))
        for month, whose, *totals in grouped.values_list("month", name, *named)[:MAX_LINES]
    ]


def _total(lines: Iterable[Line]) -> Line:
    columns = zip(*(line[2:] for line in lines), [0] * len(SUMS), strict=True)
    return Line("", "", *(round(sum(column), 6) for column in columns))


def as_csv(made: Report) -> HttpResponse:
    rows = [(*line[:-2], f"{line.spend:.6f}", f"{line.saved:.6f}") for line in made.lines]
    return csv_download(f"bowen-spend-by-{made.by}.csv", [("month", made.by, *SUMS), *rows])
