"""Whose an audit row or a roll-up is, and what that owner is called today.

A row keeps the names of its time, and the owners' ids. A row without an id belongs to whoever had last taken the name.
People read and type an owner's label: its latest name, with a number added if another owner has taken that name since.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.db import models
from django.db.models import Q
from django.utils import timezone

from balancer.core import owner_ids
from balancer.models.base import InternalModel
from balancer.models.client import CONSOLE, TOKENLESS

# The clients whose end user is a user of Bowen. Any other's is text that an app sent, which follows no rename.
_CLIENTS_OF_USERS = (CONSOLE, "token:personal")
_APPS_OF_USERS = "app:"
BY_A_USER = Q(client__in=_CLIENTS_OF_USERS) | Q(client__startswith=_APPS_OF_USERS)


class OwnerName(InternalModel):
    """A provider, client, team or user took this name at this time. It outlives its owner, as the audit does."""

    class Kind(models.TextChoices):
        PROVIDER = "provider"
        CLIENT = "client"
        TEAM = "team"
        USER = "user"

    kind = models.CharField(max_length=8, choices=Kind)
    # The owner's id. A user has their person's, or else a random one, since a dump and load renumbers users.
    owner = models.CharField(max_length=40, db_index=True)
    name = models.CharField(max_length=200, db_index=True)
    since = models.DateTimeField(default=timezone.now)
    current = models.BooleanField(default=True)  # False once the owner is renamed or deleted


class DeletedKey(InternalModel):
    """How a deleted API key was shown, so that its usage keeps a name."""

    scope = models.CharField(max_length=200, primary_key=True)
    provider_id = models.BigIntegerField()
    hint = models.CharField(max_length=64)


Kind = OwnerName.Kind


class _Taken(NamedTuple):
    pk: int
    owner: str
    name: str
    since: datetime
    current: bool


class Owners:
    """The owners of one kind, as they are now or as they were at `until`."""

    def __init__(self, kind: str, until: datetime | None = None) -> None:
        self.kind = kind
        self._by_name: dict[str, list[_Taken]] = defaultdict(list)
        self._by_owner: dict[str, list[_Taken]] = defaultdict(list)
        rows = OwnerName.objects.filter(Q(since__lte=until) if until else Q(), kind=kind).order_by("pk")
        for taken in map(_Taken._make, rows.values_list(*_Taken._fields)):
            self._by_name[taken.name].append(taken)
            self._by_owner[taken.owner].append(taken)
        self.labels = {owner: self._label(names[-1]) for owner, names in self._by_owner.items()}
        self.by_label = {label: owner for owner, label in self.labels.items()}
        gone = (label for owner, label in self.labels.items() if not self._by_owner[owner][-1].current)
        self.deleted = {label for label in gone if not self.is_built_in(label)}

    def _label(self, last: _Taken) -> str:
        return last.name if self._by_name[last.name][-1] is last else f"{last.name} #{last.pk}"

    def is_built_in(self, name: str) -> bool:
        """Whether the name is that of a client that needs no token. It is the same client whatever row limits it."""
        return self.kind == Kind.CLIENT and name in TOKENLESS

    def _owner_of(self, name: str, ids: str | None, moment: datetime) -> str:
        """The owner that a row of this time, with these ids, means by the name. "" if nobody has had the name."""
        if self.is_built_in(name):
            return ""
        if owner := owner_ids.find(ids, self.kind, name):
            return owner
        holders = self._by_name.get(name, [])
        return next((each.owner for each in reversed(holders) if each.since <= moment), self._first_holder(name))

    def _first_holder(self, name: str) -> str:
        return self._by_name[name][0].owner if name in self._by_name and not self.is_built_in(name) else ""

    def roll_up_name(self, name: str, ids: str | None, moment: datetime) -> str:
        """What a row is counted under: the name if it means its first holder, and else "#ID NAME"."""
        owner = self._owner_of(name, ids, moment)
        return name if self._first_holder(name) in ("", owner) else f"#{owner} {name}"

    def label_of(self, roll_up_name: str) -> str:
        if roll_up_name.startswith("#"):  # which no name does
            owner, _, name = roll_up_name[1:].partition(" ")
            return self.labels.get(owner, name)
        return self.labels.get(self._first_holder(roll_up_name), roll_up_name)

    def label_in_row(self, name: str, ids: str | None, moment: datetime, client: str = "") -> str:
        """The label for a name in an audit row. An end user's takes the row's `client` too."""
        if self.kind == Kind.USER and not (client in _CLIENTS_OF_USERS or client.startswith(_APPS_OF_USERS)):
            return name
        return self.labels.get(self._owner_of(name, ids, moment), name)

    def names_of(self, owner: str) -> list[str]:
        return list(dict.fromkeys(each.name for each in self._by_owner[owner] if not self.is_built_in(each.name)))

    def namesakes(self, name: str) -> list[str]:
        """The labels of the other owners that have had this name."""
        holders = [] if self.is_built_in(name) else self._by_name.get(name, [])
        return [label for label in dict.fromkeys(self.labels[each.owner] for each in holders) if label != name]

    def meant_by(self, name: str, owner: str) -> Q:
        """Which of the audit rows that have this name are this owner's. It is `_owner_of`, as a condition."""
        if all(each.owner == owner for each in self._by_name[name]):
            return Q()
        prefix, periods = owner_ids.prefix(self.kind, name), Q(*self._periods(name, owner), _connector=Q.OR)
        return Q(owners__contains=f"{prefix}{owner},") | (~Q(owners__contains=prefix) & periods)

    def _periods(self, name: str, owner: str) -> Iterator[Q]:
        holders = self._by_name[name]
        for at, taken in enumerate(holders):
            if taken.owner == owner:
                start = Q(created_at__gte=taken.since) if at else Q()
                yield start & (Q(created_at__lt=holders[at + 1].since) if at + 1 < len(holders) else Q())
