"""Works out from the history who had each name, and when. It rewrites no sealed value."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import migrations
from django.utils import timezone

_CREATE, _DELETE = 0, 2  # django-auditlog's actions
_MODELS = {
    "provider": ("bowen_providers", "name"),
    "client": ("bowen_balancer", "name"),
    "team": ("bowen_balancer", "name"),
    "user": ("auth", "username"),
}
_TOKENLESS = ("anonymous", "local", "console")


@dataclass
class _Owner:
    id: str
    names: list[tuple[datetime, str]] = field(default_factory=list)
    exists: bool = False

    def take(self, name: str, moment: datetime) -> None:
        if not self.names or self.names[-1][1] != name:
            self.names.append((moment, name))


def _history(apps: Any, app: str, model: str) -> Any:
    entries = apps.get_model("auditlog", "LogEntry").objects.order_by("pk")
    return entries.filter(content_type__app_label=app, content_type__model=model)


def _owners(apps: Any, kind: str) -> list[_Owner]:
    app, column = _MODELS[kind]
    owners: list[_Owner] = []
    latest: dict[str, _Owner] = {}
    for entry in _history(apps, app, kind).filter(changes__has_key=column).iterator():
        before, after = entry.changes[column]
        if entry.action == _CREATE and (earlier := latest.pop(entry.object_pk, None)):
            earlier.id += f"-{entry.pk}"  # the database gave its id again
        if entry.object_pk not in latest:
            owners.append(latest.setdefault(entry.object_pk, _Owner(entry.object_pk)))
        owner = latest[entry.object_pk]
        if entry.action != _CREATE and not owner.names:
            owner.take(before, entry.timestamp)
        if entry.action != _DELETE:
            owner.take(after, entry.timestamp)
        owner.exists = entry.action != _DELETE
    # Users are matched by name, since a dump and load renumbers them.
    living = {owner.names[-1][1] if kind == "user" else owner.id: owner for owner in owners if owner.exists}
    for owner in owners:
        owner.exists = False
    for pk, name in apps.get_model(app, kind).objects.values_list("pk", column):
        if not (found := living.get(name if kind == "user" else str(pk))):
            owners.append(found := _Owner(f"{pk}-0" if kind == "user" else str(pk)))
        found.take(name, timezone.now())
        found.exists = True
    return owners


def _give_users_their_persons_ids(apps: Any, users: list[_Owner]) -> None:
    people = apps.get_model("bowen_balancer", "Person").objects
    living = {name: str(pk) for name, pk in people.values_list("user__username", "pk")}
    ended = _history(apps, "bowen_balancer", "person").filter(action=_DELETE, changes__has_key="user")
    deleted = {entry.changes["user"][0]: entry.object_pk for entry in ended}
    taken = set(living.values())
    for user in users:
        person = living.get(user.names[-1][1]) if user.exists else deleted.get(user.id)
        user.id = person if person and (user.exists or person not in taken) else f"user-{user.id}"
        taken.add(user.id)


def _divide_roll_ups(apps: Any, names: list[Any]) -> None:
    """Gives each later holder of a name its roll-ups. Those under the bare name are the first holder's."""
    roll_ups = apps.get_model("bowen_balancer", "RollUp").objects
    holders: dict[tuple[str, str], list[str]] = defaultdict(list)
    shared_days = set()
    for each in names:
        owners = holders[each.kind, each.name]
        owners.append(each.owner)
        if len(set(owners[-2:])) == 1 or each.kind == "user" or (each.kind == "client" and each.name in _TOKENLESS):
            continue
        before, after = (each.name if owner == owners[0] else f"#{owner} {each.name}" for owner in owners[-2:])
        named = roll_ups.filter(of=each.kind, name=before)
        named.filter(start__gte=each.since).update(name=after)
        day = each.since.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        if named.filter(grain="day", start=day).exists():
            shared_days.add(day)
    for day in shared_days:
        _count_again(apps, day)


def _count_again(apps: Any, day: datetime) -> None:
    """Has the day's roll-ups made anew from its audit rows, unless some of those are gone."""
    end = day + timedelta(days=1)
    roll_ups = apps.get_model("bowen_balancer", "RollUp").objects.filter(start__gte=day, start__lt=end)
    rows = apps.get_model("bowen_balancer", "SearchLog").objects.filter(created_at__gte=day, created_at__lt=end)
    counted = rows.filter(counted=True).order_by()
    summaries = counted.filter(options__has_key="refused_calls").values_list("options", flat=True)
    calls = counted.count() + sum(options["refused_calls"] - 1 for options in summaries)
    if roll_ups.filter(grain="day", of="all", searches=calls).exists():
        roll_ups.delete()
        counted.update(counted=False)


def read_the_history(apps: Any, schema_editor: Any) -> None:
    model, names = apps.get_model("bowen_balancer", "OwnerName"), []
    for kind in _MODELS:
        owners = _owners(apps, kind)
        if kind == "user":
            _give_users_their_persons_ids(apps, owners)
        for owner in owners:
            for number, (since, name) in enumerate(owner.names, 1):
                current = owner.exists and number == len(owner.names)
                names.append(model(kind=kind, owner=owner.id, name=name, since=since, current=current))
    names.sort(key=lambda each: each.since)
    model.objects.bulk_create(names, batch_size=500)
    _divide_roll_ups(apps, names)


class Migration(migrations.Migration):
    dependencies = [
        ("bowen_balancer", "0019_owners"),
        ("bowen_providers", "0003_trusted"),
        ("auditlog", "0017_add_actor_email"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]

    operations = [migrations.RunPython(read_the_history, migrations.RunPython.noop)]
