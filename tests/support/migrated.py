"""An install's first migrations, run once and then copied, since they cost more than most tests do."""

import tempfile
from functools import cache

from tests.support.install import Install
from tests.support.services import Postgres, dump_postgresql


def migrate(install):
    install.run("token", "nobody", "--revoke", check=False)  # every command migrates first, and this one does no more


def fill_postgresql(install):
    install.sql(_postgresql_dump())


@cache
def _postgresql_dump():
    with (
        Postgres() as postgres,
        tempfile.TemporaryDirectory() as folder,
        Install(folder, database_url=postgres.url) as install,
    ):
        migrate(install)
        install.sql("DELETE FROM bowen_balancer_origin")  # or each copy would say that it was restored from a backup
        return dump_postgresql(postgres.url)
