"""Finds what has changed in the database since a process last looked."""

from collections.abc import Mapping
from typing import NamedTuple

from django.db import connection

from balancer.core.callers import Clients
from balancer.core.config import Config
from balancer.core.health import StoredHealth, Subject
from balancer.models import Revision
from balancer.storage.health_rows import load_health
from balancer.storage.loading import load_clients, load_config


class Changes(NamedTuple):
    revisions: dict[str, int]
    config: Config | None
    clients: Clients | None
    health: dict[Subject, StoredHealth] | None
    cache_generation: int | None


def read_changes(seen: Mapping[str, int]) -> Changes:
    topic = Revision.Topic
    with connection.cursor() as cursor:  # runs several times a second, so it skips the ORM
        cursor.execute(f"SELECT topic, number FROM {Revision._meta.db_table}")
        revisions = dict.fromkeys(topic.values, 0) | dict(cursor.fetchall())
    changed = {name for name, number in revisions.items() if seen.get(name) != number}
    return Changes(
        revisions,
        load_config() if topic.CONFIG in changed else None,
        load_clients() if topic.CLIENTS in changed else None,
        load_health() if changed & {topic.CONFIG, topic.HEALTH} else None,
        revisions[topic.CACHE] if topic.CACHE in changed else None,
    )
