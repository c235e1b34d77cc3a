"""The aggregates behind the charts: `stats(span)` reads them, and `roll_up()` updates them.

One transaction adds an audit row to its hour and day, indexes it and marks it as counted. So each row is counted once,
however often the job runs and however late the row arrives, and deleting it afterwards changes no aggregate.
An operator's trial adds only its cost.
"""

import time
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models.fields.json import KT
from django.utils import timezone

from balancer.audit.refusals import COUNT_OPTION
from balancer.backoffice.aggregates import SUMS, Aggregates
from balancer.backoffice.text_index import index_rows
from balancer.core.trials import TRIAL_DOORS
from balancer.models import Heartbeat, RollUp, SearchLog
from balancer.models.owners import Owners
from balancer.models.search_log import TEAM_OPTION
from providers.errors import Outcome

SPANS = {"day": (RollUp.Grain.HOUR, 24), "week": (RollUp.Grain.DAY, 7), "month": (RollUp.Grain.DAY, 30)}

_SECONDS: Mapping[str, int] = {RollUp.Grain.HOUR: 3600, RollUp.Grain.DAY: 86400}
_BATCH = 2000
_BATCH_CHARACTERS = 100_000  # indexing long queries takes longer, and searches wait for the lock
_STORED = (*SUMS, "latencies")
_COUNTED = ("created_at", "client", "door", "provider", "called", "outcome", "cached", "latency_ms", "cost", "saved")
SERVED = frozenset({"ok", "empty", "partial", "stale"})
_INCONCLUSIVE = frozenset({Outcome.CANCELLED, Outcome.PROBING, Outcome.LOST})


class Bucket(NamedTuple):
    start: datetime
    aggregates: Aggregates


@dataclass(frozen=True)
class Stats:
    """The dashboard's aggregates. A provider's searches are those sent to it or answered from its cached replies."""

    span: str
    buckets: list[Bucket]  # oldest first, with no gaps; the last is still filling
    totals: Aggregates
    by_provider: dict[str, Aggregates]  # by label and busiest first, like `by_client`
    by_client: dict[str, Aggregates]


class _Place(NamedTuple):
    grain: str
    start: datetime
    of: str
    name: str


def stats(span: str, now: datetime | None = None) -> Stats:
    """The aggregates for a "day" (24 hours), "week" or "month" (7 or 30 UTC days). Rolls up new rows first."""
    grain, count = SPANS[span]
    roll_up()
    last = _start_of(grain, now or timezone.now())
    starts = [last - timedelta(seconds=_SECONDS[grain] * back) for back in reversed(range(count))]
    whole: dict[datetime, Aggregates] = {}
    parts: dict[str, dict[str, list[Aggregates]]] = defaultdict(lambda: defaultdict(list))
    rows = RollUp.objects.filter(grain=grain, start__range=(starts[0], last))
    owners = cache(Owners)
    for start, of, name, *stored in rows.values_list("start", "of", "name", *_STORED):
        if of == RollUp.Of.ALL:
            whole[start] = Aggregates(*stored)
        else:
            parts[of][owners(of).label_of(name)].append(Aggregates(*stored))

    def by(of: str) -> dict[str, Aggregates]:
        sums = {name: Aggregates.sum_of(each) for name, each in parts[of].items()}
        return dict(sorted(sums.items(), key=lambda item: (-item[1].searches, item[0])))

    buckets = [Bucket(start, whole.get(start) or Aggregates()) for start in starts]
    return Stats(span, buckets, Aggregates.sum_of(whole.values()), by(RollUp.Of.PROVIDER), by(RollUp.Of.CLIENT))


def roll_up() -> None:
    """Count the audit rows that are not counted yet."""
    while SearchLog.objects.filter(counted=False).exists() and _count_a_batch():
        give_way()


def give_way() -> None:
    """Pauses between the transactions of a long job, since SQLite has one writer and searches wait to write."""
    time.sleep(0.02)


@transaction.atomic
def _count_a_batch() -> bool:
    """Adds a batch of uncounted rows to the roll-ups and the text index. Returns whether more may be waiting."""
    # Writing the heartbeat locks its row, so only one process counts at a time, on PostgreSQL as on SQLite.
    Heartbeat.objects.update_or_create(job="roll_up", defaults={"at": timezone.now()})
    oldest = SearchLog.objects.filter(counted=False).order_by("created_at")
    oldest = oldest.annotate(team=KT(f"options__{TEAM_OPTION}"))
    waiting = list(oldest.values_list("id", "query", "team", "owners", *_COUNTED, named=True)[:_BATCH])
    rows = waiting[: bisect(list(accumulate(len(row.query) for row in waiting)), _BATCH_CHARACTERS) + 1]
    shared = [row.id for row in rows if row.called not in ("", f",{row.provider},") or row.outcome == "stale"]
    attempts = dict(SearchLog.objects.filter(pk__in=shared).order_by().values_list("id", "attempts"))
    unserved = [row.id for row in rows if not (row.query or row.called or row.provider)]
    summaries = SearchLog.objects.filter(pk__in=unserved, options__has_key=COUNT_OPTION).order_by()
    calls = {pk: options[COUNT_OPTION] for pk, options in summaries.values_list("id", "options")}
    hours: dict[tuple[datetime, str, str], Aggregates] = defaultdict(Aggregates)
    owners = cache(Owners)

    def hour_of(row: Any, of: str, name: str) -> Aggregates:
        whose = name and owners(of).roll_up_name(name, row.owners, row.created_at)
        return hours[_start_of(RollUp.Grain.HOUR, row.created_at), of, whose]

    for row in rows:
        for of, name in {RollUp.Of.ALL: "", RollUp.Of.CLIENT: row.client, RollUp.Of.TEAM: row.team}.items():
            if name is not None:
                _add_search(hour_of(row, of, str(name)), row, calls=calls.get(row.id, 1), timed=row.id not in calls)
        if row.id in attempts:
            for provider, its_own in _by_provider(attempts[row.id]):
                _add_calls(hour_of(row, RollUp.Of.PROVIDER, provider), its_own, trial=row.door in TRIAL_DOORS)
        elif row.provider:
            _add_search(hour_of(row, RollUp.Of.PROVIDER, row.provider), row, timed=not row.cached)
    news: dict[_Place, list[Aggregates]] = defaultdict(list)
    for (hour, *whose), aggregates in hours.items():
        for grain in _SECONDS:
            news[_Place(grain, _start_of(grain, hour), *whose)].append(aggregates)
    _store(news)
    index_rows(rows)
    SearchLog.objects.filter(pk__in=[row.id for row in rows]).update(counted=True)
    return len(rows) < len(waiting) or len(rows) == _BATCH


def _add_search(aggregates: Aggregates, row: Any, *, calls: int = 1, timed: bool = True) -> None:
    """Adds an audit row to the aggregates. `calls` is more than 1 for a summary row of many refusals."""
    aggregates.spend += row.cost
    if row.door in TRIAL_DOORS:
        return
    served, failed = row.outcome in SERVED, row.outcome == SearchLog.Outcome.FAILED
    aggregates.searches += calls
    aggregates.served += served
    aggregates.failed += failed * calls
    aggregates.cache_hits += row.cached
    aggregates.saved += row.saved
    if timed and (served or failed):
        aggregates.time(row.latency_ms)


def _by_provider(attempts: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, list[Mapping[str, Any]]]]:
    calls = [each for each in attempts if each["outcome"] != Outcome.SKIPPED]
    for provider in {each["provider"] for each in calls}:
        yield provider, [each for each in calls if each["provider"] == provider]


def _add_calls(aggregates: Aggregates, calls: Sequence[Mapping[str, Any]], *, trial: bool) -> None:
    """Counts one provider's calls in a search that had retries or several providers."""
    answers = [each for each in calls if each["outcome"] in (Outcome.OK, Outcome.EMPTY)]
    aggregates.spend += sum(each.get("cost", 0) for each in calls)
    if trial:
        return
    aggregates.searches += 1
    if answers:
        aggregates.served += 1
        aggregates.time(answers[0].get("latency_ms", 0))
    else:
        aggregates.failed += any(each["outcome"] not in _INCONCLUSIVE for each in calls)


def _store(news: dict[_Place, list[Aggregates]]) -> None:
    for grain in _SECONDS:
        starts = {place.start for place in news if place.grain == grain}
        for values in RollUp.objects.filter(grain=grain, start__in=starts).values_list(*_Place._fields, *_STORED):
            if (place := _Place(*values[:4])) in news:
                news[place].append(Aggregates(*values[4:]))
    RollUp.objects.bulk_create(
        [RollUp(**place._asdict(), **asdict(Aggregates.sum_of(parts))) for place, parts in news.items()],
        update_conflicts=True,
        unique_fields=_Place._fields,
        update_fields=_STORED,
    )


def _start_of(grain: str, moment: datetime) -> datetime:
    return datetime.fromtimestamp(moment.timestamp() // _SECONDS[grain] * _SECONDS[grain], UTC)
