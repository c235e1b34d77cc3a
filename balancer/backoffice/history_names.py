"""Names for the ids in the history, whose entries are sealed and so cannot follow a rename themselves."""

from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db.models import Q, QuerySet

from balancer.models import Change, Person
from balancer.models.owners import Kind, Owners
from balancer.storage.owner_names import KINDS

_KINDS = KINDS | {Person: Kind.USER}


class HistoryNames:
    """Reads each name once, so use one for a page of entries."""

    def __init__(self) -> None:
        self._owners = cache(Owners)
        self._name_of = cache(self._look_up)

    def details(self, change: Change) -> list[tuple[str, str, str]]:
        """`Change.details`, with a name in place of the id of each row that a field refers to."""
        model = change.content_type.model_class()
        related = {field.name: field.related_model for field in model._meta.fields} if model else {}

        def named(field: str, value: str) -> str:
            if not (value and related.get(field) and field in (change.changes or {})):
                return value
            # Only a person refers to a user, and is named after them. A dump and load renumbers users.
            if related[field] is User:
                return self._name_of(Person, change.object_pk)
            return self._name_of(related[field], value)

        return [(field, named(field, before), named(field, after)) for field, before, after in change.details]

    def _look_up(self, model: Any, pk: str) -> str:
        if model in _KINDS:
            return self._owners(_KINDS[model]).labels.get(pk, f"#{pk}")
        return str(model._default_manager.filter(pk=pk).first() or f"#{pk}")


def entries_about(changes: QuerySet[Change], label: str) -> QuerySet[Change]:
    """The entries about the provider, client, team or user with this label, under any of its names."""
    owned = [(model, Owners(kind).by_label.get(label)) for model, kind in _KINDS.items()]
    owned.append((User, str(User.objects.filter(username=label).values_list("pk", flat=True).first() or "")))
    about = Q(pk__in=[])
    for model, pk in owned:
        if pk:
            about |= Q(content_type=ContentType.objects.get_for_model(model), object_pk=pk)
    return changes.filter(about)
