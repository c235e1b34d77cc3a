"""Searches and spend by month, and by team, client, end user or provider. Each report adds up to the same total."""

import io
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from defusedcsv import csv
from django.db.models import Count, Q, QuerySet, Sum
from django.db.models.functions import TruncMonth
from django.http import HttpResponse

from balancer.backoffice.aggregates import SUMS
from balancer.backoffice.rollups import SERVED, roll_up
from balancer.core.trials import TRIAL_DOORS
from balancer.models import RollUp, SearchLog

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


def report(by: str, since: datetime | None = None, until: datetime | None = None) -> Report:
    """The monthly report grouped by `by`, from `since` up to but excluding `until`. Both are UTC midnights.

    Roll-ups hold no end user, so that grouping is computed from the audit rows.
    """
    roll_up()
    days = _between(RollUp.objects.filter(grain=RollUp.Grain.DAY), "start", since, until)
    months = _rolled_up(days.filter(of=RollUp.Of.ALL))
    if by == "end_user":
        lines = _of_end_users(_between(SearchLog.objects.filter(counted=True), "created_at", since, until))
    else:
        lines = _rolled_up(days.filter(of=by))
    # Add an unnamed line for each month's remainder. Not by provider, since one search can count for several.
    for month in months if by != "provider" else ():
        named = _total(line for line in lines if line.month == month.month)
        totals: list[Any] = [round(whole - part, 6) for whole, part in zip(month[2:], named[2:], strict=True)]
        rest = Line(month.month, "", *totals)
        lines += [rest] if rest.searches > 0 or rest.spend > _ROUNDING else []
    return Report(by, sorted(lines, key=lambda line: (line.month, line.spend), reverse=True), _total(months))


def _between(rows: QuerySet[Any], field: str, since: datetime | None, until: datetime | None) -> QuerySet[Any]:
    bounds = {f"{field}__gte": since, f"{field}__lt": until}
    rows = rows.filter(**{name: moment for name, moment in bounds.items() if moment})
    monthly: QuerySet[Any] = rows.annotate(month=TruncMonth(field, tzinfo=UTC))
    return monthly


def _rolled_up(days: QuerySet[Any]) -> list[Line]:
    return _lines(days, "name", [Sum(name) for name in SUMS])


def _of_end_users(rows: QuerySet[Any]) -> list[Line]:
    real = ~Q(door__in=TRIAL_DOORS)
    kinds = (Q(), Q(outcome__in=SERVED), Q(outcome="failed"), Q(cached=True))
    counts = [Count("pk", filter=real & each) for each in kinds]
    return _lines(rows.exclude(end_user=""), "end_user", [*counts, Sum("cost"), Sum("saved", filter=real, default=0)])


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
    text = io.StringIO()
    rows = [(*line[:-2], f"{line.spend:.6f}", f"{line.saved:.6f}") for line in made.lines]
    csv.writer(text).writerows([("month", made.by, *SUMS), *rows])
    headers = {"Content-Disposition": f'attachment; filename="bowen-spend-by-{made.by}.csv"'}
    # Without a byte order mark, Excel garbles Chinese.
    return HttpResponse(text.getvalue().encode("utf-8-sig"), content_type="text/csv; charset=utf-8", headers=headers)
