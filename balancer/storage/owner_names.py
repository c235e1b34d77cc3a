"""Stores each name that a provider, client, team or user takes, and keeps a deleted one's id from being given again."""

from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import connection
from django.db.models.signals import post_delete, post_save, pre_save

from balancer.models import Client, DeletedKey, OwnerName, Person, Team
from providers.models import ApiKey, Provider

Kind = OwnerName.Kind

KINDS: dict[Any, str] = {Provider: Kind.PROVIDER, Client: Kind.CLIENT, Team: Kind.TEAM}


def connect() -> None:
    for sender in KINDS:
        post_save.connect(_note_name, sender)
        post_delete.connect(_note_deletion, sender)
    pre_save.connect(_remember_username, User)
    post_save.connect(_note_username, User)
    post_delete.connect(_note_deleted_user, User)
    post_save.connect(_note_person, Person)
    post_delete.connect(_note_deleted_key, ApiKey)


def _take(kind: str, owner: str, name: str) -> None:
    held = OwnerName.objects.filter(kind=kind, owner=owner, current=True)
    if not held.filter(name=name).exists():
        held.update(current=False)
        OwnerName.objects.create(kind=kind, owner=owner, name=name)


def _note_name(sender: Any, instance: Any, raw: bool, update_fields: frozenset[str] | None, **_: Any) -> None:
    if not raw and (update_fields is None or "name" in update_fields):
        _take(KINDS[sender], str(instance.pk), instance.name)


def _note_deletion(sender: Any, instance: Any, **_: Any) -> None:
    OwnerName.objects.filter(kind=KINDS[sender], owner=str(instance.pk)).update(current=False)


def _owner_with(username: str) -> str | None:
    held = OwnerName.objects.filter(kind=Kind.USER, name=username, current=True)
    return held.values_list("owner", flat=True).last()


def _remember_username(instance: Any, raw: bool, update_fields: frozenset[str] | None, **_: Any) -> None:
    """Notes, for `_note_username`, the name that the save replaces: "" for a new user, None if it saves no name."""
    instance.replaced_username = None
    if not raw and (update_fields is None or "username" in update_fields):
        instance.replaced_username = (
            User.objects.filter(pk=instance.pk).values_list("username", flat=True).first() or ""
        )


def _note_username(instance: Any, **_: Any) -> None:
    if instance.replaced_username not in (None, instance.username):
        _take(Kind.USER, _owner_with(instance.replaced_username) or f"user-{uuid4().hex}", instance.username)


def _note_deleted_user(instance: User, **_: Any) -> None:
    OwnerName.objects.filter(kind=Kind.USER, name=instance.username).update(current=False)


def _note_person(instance: Person, created: bool, raw: bool, **_: Any) -> None:
    """Moves a user's names to their person's id, which audit rows and the ledger use."""
    if created and not raw:
        OwnerName.objects.filter(kind=Kind.USER, owner=_owner_with(str(instance)) or "").update(owner=str(instance.pk))
        _take(Kind.USER, str(instance.pk), str(instance))


def _note_deleted_key(instance: ApiKey, **_: Any) -> None:
    DeletedKey(instance.own_scope, instance.provider_id, instance.hint).save()


def reserve_ids(**_: Any) -> None:
    """Moves each table's next id past all that were ever used. Loading a dump resets it, as migrating can on SQLite."""
    if OwnerName._meta.db_table not in connection.introspection.table_names():
        return
    for model, kind in (KINDS | {Person: Kind.USER}).items():
        owners = OwnerName.objects.filter(kind=kind).values_list("owner", flat=True)
        if highest := max((int(each) for each in owners if each.isdigit()), default=0):
            _raise_sequence(model._meta.db_table, highest)


def _raise_sequence(table: str, least: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = %s", [least, table])
            if not cursor.rowcount:
                cursor.execute("INSERT INTO sqlite_sequence (seq, name) VALUES (%s, %s)", [least, table])
        else:
            sequence = "pg_get_serial_sequence(%s, 'id')"
            # A sequence that is far enough is left alone, since other nodes may be drawing from it.
            cursor.execute(
                f"SELECT setval({sequence}, %s) WHERE nextval({sequence}) < %s", [table, least, table, least]
            )
