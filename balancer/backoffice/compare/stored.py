"""Keeps the admin's comparisons, within bounds, and with no more text than the audit may keep."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

import orjson
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from balancer.backoffice.compare.questions import Question
from balancer.backoffice.compare.report import Report, Score, Scores, summarize
from balancer.backoffice.compare.terms import Terms
from balancer.backoffice.jobs.timing import is_older
from balancer.core.callers import Caller
from balancer.models import ComparedQuestion, Comparison, SearchLog
from balancer.models.client import CONSOLE
from providers.encryption import decrypt, encrypt
from providers.models import Provider

Status = Comparison.Status

MAX_KEPT = 30
MAX_BYTES = 128 * 1024 * 1024
MAX_WAITING = 5

_DRAFT_LASTS = timedelta(hours=1)
_WAIT_LASTS = timedelta(days=1)
_SILENCE_IS_AN_END = timedelta(minutes=2)


@transaction.atomic
def draft(author: User, caller: Caller, terms: Terms, questions: Mapping[Question, UUID | None]) -> Comparison:
    """Stores a comparison for its author to confirm, in place of their last draft. A question maps to its source."""
    Comparison.objects.filter(author=author, status=Status.DRAFT).delete()
    comparison = Comparison.objects.create(
        author=author,
        end_user=caller.end_user,
        address=caller.address[:64],
        drawn=any(questions.values()),
        providers=list(terms.providers.items()),
        options=terms.options,
        max_cost=terms.most_cost(len(questions)),
    )
    ComparedQuestion.objects.bulk_create(
        ComparedQuestion(
            comparison=comparison, number=number, source=source, pending_sealed=encrypt(orjson.dumps(each).decode())
        )
        for number, (each, source) in enumerate(questions.items(), 1)
    )
    return comparison


def pending(row: ComparedQuestion) -> Question:
    return Question(**orjson.loads(decrypt(row.pending_sealed)))


def start(comparison: Comparison, max_cost: float) -> bool:
    """Queues a draft for the scheduler. Returns False if the queue is full."""
    if Comparison.objects.filter(status=Status.WAITING).count() >= MAX_WAITING:
        return False
    own = Comparison.objects.filter(pk=comparison.pk, status=Status.DRAFT)
    own.update(status=Status.WAITING, max_cost=max_cost, renewed_at=timezone.now())
    return True


def cancel(comparison: Comparison) -> None:
    own = Comparison.objects.filter(pk=comparison.pk)
    finish(own.filter(status=Status.WAITING), Status.CANCELLED)
    own.filter(status=Status.RUNNING).update(cancelling=True)


def claim() -> Comparison | None:
    """Takes the comparison that has waited longest. The claim is one update, so only one node gets it."""
    waiting = Comparison.objects.filter(status=Status.WAITING)
    oldest = waiting.order_by("renewed_at").first()
    if oldest and waiting.filter(pk=oldest.pk).update(status=Status.RUNNING, renewed_at=timezone.now()):
        return oldest
    return None


def renew(comparison: Comparison) -> bool:
    """Notes that its job lives. Returns False if it is to stop, having been cancelled or deleted."""
    own = Comparison.objects.filter(pk=comparison.pk, status=Status.RUNNING, cancelling=False)
    return bool(own.update(renewed_at=timezone.now()))


def next_question(comparison: Comparison) -> ComparedQuestion | None:
    return comparison.questions.exclude(pending_sealed="").first()


@transaction.atomic
def store(row: ComparedQuestion, scores: Scores, text: str, shown: Mapping[str, Any], blocked: bool) -> None:
    """Stores what a question brought, unless it has been erased meanwhile."""
    fields = {"scores": {str(provider): asdict(score) for provider, score in scores.items()}, "shown": shown}
    ComparedQuestion.objects.filter(pk=row.pk).update(pending_sealed="", text=text, blocked=blocked, **fields)
    own = Comparison.objects.filter(pk=row.comparison_id)
    size, cost = len(orjson.dumps([text, fields])), sum(each.cost for each in scores.values())
    own.update(cost=F("cost") + cost, size=F("size") + size)
    if call := next((each.call_id for each in scores.values() if each.call_id), None):
        own.filter(first_call=None).update(first_call=call)


@transaction.atomic
def finish(comparisons: QuerySet[Comparison], status: str, problem: str = "") -> None:
    """Ends these comparisons. The questions that they did not reach are forgotten."""
    if ended := list(comparisons.select_for_update().values_list("pk", flat=True)):
        Comparison.objects.filter(pk__in=ended).update(status=status, problem=problem, renewed_at=timezone.now())
        ComparedQuestion.objects.filter(comparison__in=ended).update(pending_sealed="")
        _keep_within_bounds()


def _keep_within_bounds() -> None:
    reports, total = Comparison.objects.exclude(status__in=Comparison.OPEN), 0
    for count, (pk, size) in enumerate(list(reports.values_list("pk", "size")), 1):
        total += size
        if count > MAX_KEPT or (total > MAX_BYTES and count > 1):
            reports.filter(pk__lte=pk).delete()
            break


def end_lapsed() -> None:
    """Deletes the drafts that nobody started, and ends the comparisons that no job took or whose job has died."""
    Comparison.objects.filter(is_older("renewed_at", _DRAFT_LASTS), status=Status.DRAFT).delete()
    for status, age in ((Status.WAITING, _WAIT_LASTS), (Status.RUNNING, _SILENCE_IS_AN_END)):
        if (lapsed := Comparison.objects.filter(is_older("renewed_at", age), status=status)).exists():
            finish(lapsed, Status.INTERRUPTED)


def provider_names(comparisons: Iterable[Comparison]) -> list[dict[int, str]]:
    """For each comparison, its providers' names of today by id. A deleted one's old name gets its id added."""
    names = dict(Provider.objects.values_list("pk", "name"))
    return [{pk: names.get(pk, f"{name} #{pk}") for pk, name in each.providers} for each in comparisons]


def scores_of(stored: Mapping[str, Any] | None) -> Scores:
    return {int(provider): Score(**score) for provider, score in (stored or {}).items()}


def report_on(comparison: Comparison) -> Report:
    questions = [scores_of(each) for each in comparison.questions.values_list("scores", flat=True)]
    return summarize(provider_names([comparison])[0], questions)


def erase(rows: QuerySet[SearchLog], *, client: str = "", end_user: str = "", before: datetime | None = None) -> int:
    """Deletes what goes with the audit rows that these filters chose. Returns how many questions that was."""
    questions = to_erase(rows, client=client, end_user=end_user, before=before)
    count = questions.count()
    _made(rows, client, end_user, before).delete()
    questions.delete()
    return count


def to_erase(
    rows: QuerySet[SearchLog], *, client: str = "", end_user: str = "", before: datetime | None = None
) -> QuerySet[ComparedQuestion]:
    """The questions that were drawn from these rows, and all those of the comparisons that the filters match."""
    is_drawn = Exists(rows.filter(pk=OuterRef("source")))
    return ComparedQuestion.objects.filter(Q(is_drawn) | Q(comparison__in=_made(rows, client, end_user, before)))


def _made(rows: QuerySet[SearchLog], client: str, end_user: str, before: datetime | None) -> QuerySet[Comparison]:
    """A comparison's own audit row follows its author's renames. One that has made no call goes by the name."""
    if client and client != CONSOLE:
        return Comparison.objects.none()
    made_a_row = Q(Exists(rows.filter(pk=OuterRef("first_call"))))
    by_name = Q(first_call=None, end_user=end_user) if end_user else Q(pk__isnull=False)
    return Comparison.objects.filter(made_a_row | (by_name & Q(created_at__lt=before) if before else by_name))
