"""Nodes that share one PostgreSQL and one Redis."""

from contextlib import ExitStack, contextmanager

from tests.support.install import Install
from tests.support.migrated import fill_postgresql
from tests.support.services import Postgres, Redis


class Fleet(Install):
    def node(self, *flags, **options):
        """A server with a data folder of its own, as on another machine."""
        options.setdefault("BOWEN_HOME", str(self.folder / f"node-{len(self.servers)}"))
        return self.serve(*flags, **options)


@contextmanager
def new_fleet(folder, max_connections=100):
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres(max_connections)), stack.enter_context(Redis())
        fleet = stack.enter_context(Fleet(folder, database_url=postgres.url, redis_url=redis.url))
        fleet.postgres, fleet.redis = postgres, redis
        fill_postgresql(fleet)
        yield fleet
