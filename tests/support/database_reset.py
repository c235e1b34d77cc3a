"""Puts the test database back to an earlier state.

Django's own way, a flush and then every `post_migrate` handler, costs more than most tests do.
"""

import sqlite3
from functools import partial

from django.db import connection, transaction


def take_snapshot(name):
    """Copies the database as it is now, and gives the function that restores that copy."""
    connection.ensure_connection()
    if connection.vendor == "sqlite":
        copy = sqlite3.connect(":memory:")
        connection.connection.backup(copy)
        return partial(_restore_sqlite, copy)
    tables = connection.introspection.table_names()
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE SCHEMA {name}")
        for table in tables:
            cursor.execute(f"CREATE TABLE {name}.{table} AS TABLE {table}")
    return partial(_restore_postgresql, name, tables)


def _restore_sqlite(copy):
    connection.ensure_connection()
    copy.backup(connection.connection)


def _restore_postgresql(name, tables):
    # DELETE is much quicker than TRUNCATE on small tables. As a replica, it skips the checks of foreign keys.
    script = "SET LOCAL session_replication_role = replica;"
    script += "".join(f"DELETE FROM {table}; INSERT INTO {table} TABLE {name}.{table};" for table in tables)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(script)
