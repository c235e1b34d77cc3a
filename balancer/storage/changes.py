"""Finds what has changed in the database since a process last looked."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from django.db import Error, connection

from balancer.core.callers import Clients
from balancer.core.config import Config
from balancer.core.health import StoredHealth, Subject
from balancer.models import Person, Revision
from balancer.storage.clients import load_clients
from balancer.storage.file_faults import report_file_faults
from balancer.storage.health_rows import load_health
from balancer.storage.loading import load_config

T = TypeVar("T")


class Changes(NamedTuple):
    revisions: dict[str, int]
    config: Config | None
    clients: Clients | None
    health: dict[Subject, StoredHealth] | None
    cache_generation: int | None
    failures: dict[str, Exception]  # by topic; these are loaded again next time
    people: frozenset[int] | None  # ids of the people whose tokens must be looked up again; None for all


def read_changes(seen: Mapping[str, int]) -> Changes:
    """Loads the topics whose revision differs from `seen`.

    Each loads separately, so that a token is revoked even if the providers' configuration fails to load.
    """
    topic = Revision.Topic
    with connection.cursor() as cursor:  # runs several times a second, so it skips the ORM
        cursor.execute(f"SELECT topic, number FROM {Revision._meta.db_table}")
        revisions = dict.fromkeys(topic.values, 0) | dict(cursor.fetchall())
    changed = {name for name, number in revisions.items() if seen.get(name) != number}
    failures: dict[str, Exception] = {}

    def load(name: str, loader: Callable[[], T]) -> T | None:
        try:
            return loader() if name in changed else None
        except Error:
            raise
        except Exception as error:
            if not seen:  # on the first load there is no earlier state to fall back on
                raise
            failures[name], revisions[name] = error, -1
            return None

    if config := load(topic.CONFIG, load_config):
        changed.add(topic.HEALTH)
        report_file_faults()
    clients, health = load(topic.CLIENTS, load_clients), load(topic.HEALTH, load_health)
    cache_generation = load(topic.CACHE, lambda: revisions[topic.CACHE])
    return Changes(revisions, config, clients, health, cache_generation, failures, _changed_people(seen, revisions))


def _changed_people(seen: Mapping[str, int], now: Mapping[str, int]) -> frozenset[int] | None:
    people, tokens = Revision.Topic.PEOPLE, Revision.Topic.TOKENS
    if seen.get(tokens) != now[tokens] or seen[people] > now[people]:  # a revision decreases when a backup is restored
        return None
    if seen[people] == now[people]:
        return frozenset()
    return frozenset(Person.objects.filter(revision__gt=seen[people]).order_by().values_list("pk", flat=True))
