import pytest
from django.db import Error, connection

from balancer.storage.database import DatabaseThread


def run_sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
    return connection.connection


async def test_an_error_renews_a_servers_connection_and_keeps_sqlites(transactional_db):
    """On a full disk, SQLite can go on reading through an open connection but cannot make a new one."""
    thread = DatabaseThread("test")
    before = await thread.run(run_sql, "SELECT 1")
    with pytest.raises(Error):
        await thread.run(run_sql, "SELECT * FROM no_such_table")
    after = await thread.run(run_sql, "SELECT 1")
    await thread.close(5)
    assert (after is before) == (connection.vendor == "sqlite")
