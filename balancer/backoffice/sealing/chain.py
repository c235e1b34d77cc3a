"""Adds unsealed rows to the chain. Any process may do so, since a database lock serializes them."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from django.db import connection, transaction
from django.utils import timezone

from balancer.backoffice.rollups import give_way
from balancer.backoffice.sealing.signing import ChainEntry, Signer, new_key, root_of
from balancer.backoffice.sealing.sources import SOURCES, SealedTable, Values
from balancer.models import Chain, Heartbeat, Seal, SealEntry
from balancer.storage.database import insert_rows

ROWS_A_SEAL = 500


def seal(seconds: float = math.inf) -> int:
    """Seals unsealed rows, oldest first, for at most about `seconds`, and returns how many.

    Raises BadKey if the chain's key is unusable.
    """
    sealed, deadline = 0, time.monotonic() + seconds
    while any(rows.exists() for source in SOURCES.values() for rows in source.waiting()):
        sealed += (count := _seal_a_batch())
        if count < ROWS_A_SEAL or time.monotonic() > deadline:
            break
        give_way()
    return sealed


def waiting_count() -> int:
    return sum(rows.count() for source in SOURCES.values() for rows in source.waiting())


def oldest_unsealed() -> datetime | None:
    """The time of the oldest row that waits for a seal."""
    times = [
        rows.order_by(source.time).values_list(source.time, flat=True).first()
        for source in SOURCES.values()
        for rows in source.waiting()
    ]
    return min(filter(None, times), default=None)


def current_chain() -> Chain:
    """The chain as it stands. Before the first seal it is empty, and not stored."""
    return Chain.objects.filter(pk=1).first() or Chain(key_sealed=new_key())


@contextmanager
def locked_chain() -> Iterator[Chain]:
    """A transaction in which no other process seals, deletes or counts audit rows."""
    with transaction.atomic():
        # Share the roll-up's lock, since both update the same rows. With two locks, PostgreSQL could deadlock.
        Heartbeat.objects.select_for_update().get_or_create(job="roll_up", defaults={"at": timezone.now()})
        yield Chain.objects.filter(pk=1).first() or Chain.objects.create(pk=1, key_sealed=new_key())


def append_seal(
    chain: Chain, entries: Sequence[ChainEntry] = (), *, reason: str = "", deleted: Sequence[Sequence[int]] = ()
) -> Seal:
    """Appends a seal over `entries`, or a receipt for the `deleted` position ranges. Call inside `locked_chain`."""
    new = Seal(
        number=chain.seals + 1,
        created_at=timezone.now(),
        first=chain.entries + 1,
        last=chain.entries + len(entries),
        root=root_of(entries),
        reason=reason,
        deleted=list(deleted),
        previous=chain.mac,
    )
    new.mac = Signer(chain).mac(new)
    new.save(force_insert=True)
    insert_rows(SealEntry, ChainEntry._fields, entries, "DO NOTHING")
    chain.seals, chain.entries, chain.mac = new.number, new.last, new.mac
    chain.save(update_fields=["seals", "entries", "mac"])
    return new


def _seal_a_batch() -> int:
    with locked_chain() as chain:
        signer = Signer(chain)
        entries = [
            ChainEntry(position, source.kind, str(values["id"]), signer.digest(position, source.kind, values))
            for position, (source, values) in enumerate(_oldest_waiting(), chain.entries + 1)
        ]
        if entries:
            append_seal(chain, entries)
            _store_positions(entries)
    return len(entries)


def _oldest_waiting() -> list[tuple[SealedTable, Values]]:
    found = [
        (source, values)
        for source in SOURCES.values()
        for rows in source.waiting()
        for values, _ in source.read(rows.order_by(source.time)[:ROWS_A_SEAL])
    ]
    return sorted(found, key=lambda each: each[1][each[0].time])[:ROWS_A_SEAL]


def _store_positions(entries: Sequence[ChainEntry]) -> None:
    with connection.cursor() as cursor:
        for source in SOURCES.values():
            if source.has_position:
                cursor.executemany(
                    f'UPDATE {source.model._meta.db_table} SET "position" = %s WHERE id = %s',
                    [(each.position, each.row.replace("-", "")) for each in entries if each.kind == source.kind],
                )
