"""Notices that the database came from a backup, and says what came back with it."""

import sqlite3
import time
from contextlib import suppress

import structlog
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Max

from balancer.backoffice.history import record_event
from balancer.backoffice.jobs.stored_text import CAME_BACK
from balancer.backoffice.sealing.chain import append_seal, locked_chain
from balancer.backoffice.sealing.signing import BadKey
from balancer.models import Alert, Change, Client, Grant, Origin, Seal, SearchLog
from providers.models import ApiKey

_CLIENTS_NAMED = 50
_POSITIONS_A_SECOND = 10_000  # more than one chain can seal

log = structlog.get_logger(__name__)


def mark_as_backup(copy: sqlite3.Connection) -> None:
    if Origin._meta.db_table not in connection.introspection.table_names():  # an earlier version's database
        return
    with copy:
        copy.execute(f"INSERT OR REPLACE INTO {Origin._meta.db_table} (id, mark) VALUES (1, 'backup')")


def announce_restore() -> None:
    """On the first start after a restore, tells the log, the alert channels, the history and the sinks."""
    stored, here = Origin.objects.values_list("mark", flat=True).first() or "", _mark_of_this_database()
    if stored == here:
        return
    with transaction.atomic():
        Origin.objects.update_or_create(pk=1, defaults={"mark": here})
        if not stored:
            return
        facts = _what_came_back()
        _skip_lost_positions()
        record_event("restore", SearchLog, **facts)
        Alert.objects.create(event=Alert.Event.RESTORED, subject=facts["time"], detail=CAME_BACK % facts)
    log.warning(f"This database was restored from a backup. {CAME_BACK % facts}")


def _mark_of_this_database() -> str:
    if connection.vendor == "sqlite":
        return ""
    with connection.cursor() as cursor:  # `pg_restore` makes each table anew, under another object id
        cursor.execute("SELECT %s::regclass::oid", [Origin._meta.db_table])
        return f"postgresql {cursor.fetchone()[0]}"


def _what_came_back() -> dict[str, str]:
    times = (SearchLog.objects.aggregate(last=Max("created_at")), Change.objects.aggregate(last=Max("timestamp")))
    last = max((each["last"] for each in times if each["last"]), default=None)
    names = [client.name for client in Client.objects.filter(enabled=True) if client.token_count]
    more = [f"+{len(names) - _CLIENTS_NAMED}"] if len(names) > _CLIENTS_NAMED else []
    return {
        "time": f"{last:%Y-%m-%d %H:%M} UTC" if last else "-",
        "clients": ", ".join(names[:_CLIENTS_NAMED] + more) or "0",
        "connections": str(Grant.objects.filter(person__enabled=True).count()),
        "users": str(User.objects.filter(is_active=True).count()),
        "keys": str(ApiKey.objects.filter(enabled=True).count()),
    }


def _skip_lost_positions() -> None:
    """Moves the chain past any position that the lost rows had. A job that reads forward would skip new rows there."""
    with suppress(BadKey), locked_chain() as chain:
        chain.entries = max(chain.entries, round(time.time() * _POSITIONS_A_SECOND))
        append_seal(chain, reason=Seal.Reason.RESTORE)
