"""Every secret in the database, found by the type of its column."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.apps import apps
from django.db import connection, models

from providers.encryption import SealedField


class EncryptedValue(NamedTuple):
    model: type[models.Model]
    pk: Any
    column: str
    ciphertext: str


def encrypted_values() -> Iterator[EncryptedValue]:
    """Yields every encrypted value in the database. Inside a transaction, their rows stay locked."""
    for model in apps.get_models():
        for column in (field.name for field in model._meta.local_fields if isinstance(field, SealedField)):
            rows = model._base_manager.exclude(**{column: ""}).order_by("pk")
            rows = rows.select_for_update() if connection.in_atomic_block else rows
            yield from (
                EncryptedValue(model, pk, column, ciphertext) for pk, ciphertext in rows.values_list("pk", column)
            )
