"""Deletes audit rows, on request or by age. They are added to the roll-ups first, so the charts do not change."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from balancer.audit.spool import erase_from_set_aside, replay
from balancer.backoffice.compare import stored as comparisons
from balancer.backoffice.export import described
from balancer.backoffice.filters import filter_searches
from balancer.backoffice.history import record_event
from balancer.backoffice.rollups import give_way, roll_up
from balancer.backoffice.sealing.receipts import delete_with_receipt
from balancer.backoffice.sealing.sources import SEARCHES
from balancer.backoffice.text_index import purge_deleted
from balancer.cache.shared import clear_cache
from balancer.crawls import rows as crawl_jobs
from balancer.models import AuditSettings, Change, Seal, SearchLog
from balancer.recordings.rows import delete_calls, to_erase

_BATCH = 500


def rows_to_erase(*, client: str = "", end_user: str = "", before: datetime | None = None) -> QuerySet[SearchLog]:
    """The rows that match every filter given. Replays this machine's spool first, so that its rows are included."""
    while replay(settings.BOWEN_HOME / "spool"):
        pass
    return filter_searches(client=client, end_user=end_user, until=before)


def erase(*, client: str = "", end_user: str = "", before: datetime | None = None) -> Change:
    """Deletes the matching rows, recorded calls, crawl jobs and comparisons, or all, and clears the cache.

    Returns the history entry that records this. It names the current actor, and has the end user only as a keyed hash.
    """
    rows = rows_to_erase(client=client, end_user=end_user, before=before)
    filters = described({"client": client, "end_user": end_user, "until": before})
    deleted: list[int] = []
    recorded = crawls = compared = 0
    try:
        _overwrite_deleted()
        crawls, _ = crawl_jobs.to_erase(client=client, end_user=end_user, before=before).delete()
        compared = comparisons.erase(rows, client=client, end_user=end_user, before=before)
        for count in delete_calls(to_erase(client=client, end_user=end_user, before=before)):
            recorded += count
            give_way()
        _delete(rows, Seal.Reason.ERASE, deleted)
        if recorded or crawls or compared:
            _empty_write_ahead_log()
    finally:  # rows deleted before an interruption are recorded too
        clear_cache()
        counts = {"recorded_calls": recorded, "crawl_jobs": crawls, "compared_questions": compared}
        also = {name: count for name, count in counts.items() if count}
        receipt = record_event("erase", SearchLog, rows=sum(deleted), **also, **filters)
    erase_from_set_aside(settings.BOWEN_HOME / "spool")
    return receipt


def apply_retention() -> None:
    audit = AuditSettings.load()
    if audit.deletes_nothing_until and audit.deletes_nothing_until > timezone.now():
        return
    if days := audit.retention_days:
        before = timezone.now() - timedelta(days=days)
        rows = filter_searches(until=before)
        _overwrite_deleted()
        comparisons.erase(rows, before=before)
        _delete(rows, Seal.Reason.RETENTION, [])


def _delete(rows: QuerySet[SearchLog], reason: str, deleted: list[int]) -> None:
    """Deletes the rows in batches, one short transaction each, and appends each batch's row count to `deleted`."""
    while True:
        roll_up()
        deleted.append(delete_with_receipt(SEARCHES, rows.filter(counted=True).order_by()[:_BATCH], reason))
        if deleted[-1] < _BATCH:
            break
        give_way()
    if connection.vendor == "sqlite" and any(deleted) and not connection.in_atomic_block:
        purge_deleted(give_way)  # otherwise the text index would still hold the deleted text
        _empty_write_ahead_log()


def _overwrite_deleted() -> None:
    """Makes SQLite zero deleted content, which would otherwise stay readable in freed pages."""
    if connection.vendor == "sqlite":
        _sqlite("PRAGMA secure_delete=ON")


def _empty_write_ahead_log() -> None:
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        _sqlite("PRAGMA wal_checkpoint(TRUNCATE)")


def _sqlite(pragma: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(pragma)
