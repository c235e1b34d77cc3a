"""A database as SQL text, and back."""

import re
import sqlite3
from contextlib import closing

from tests.support.services import dump_postgresql

# The tables in which SQLite keeps a full-text index. The dumped triggers fill them again.
_INDEX_TABLES = re.compile(r"_fts(_\w+)?$")


def vendor(install):
    return "postgresql" if install.database_url else "sqlite"


def dump(install):
    return dump_postgresql(install.database_url) if install.database_url else _dump_sqlite(install)


def load(install, script):
    if install.database_url:
        install.sql(script)
    else:
        with closing(sqlite3.connect(install.home / "bowen.sqlite3")) as connection:
            connection.executescript(f"PRAGMA journal_mode=WAL; BEGIN; {script} COMMIT;")


def columns(install):
    """The names of each table's columns."""
    if install.database_url:
        query = "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'public'"
    else:
        query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
    tables = {}
    for table, column in install.sql(query):
        if not _INDEX_TABLES.search(table) and not table.startswith("sqlite_"):
            tables.setdefault(table, []).append(column)
    return tables


def rows(install, tables):
    """Each table's rows as dicts, with only the columns named."""
    found = {}
    for table, names in tables.items():
        listed = ", ".join(f'{table}."{name}"' for name in names)  # unqualified, SQLite reads a lost name as text
        found[table] = [dict(zip(names, row, strict=True)) for row in install.sql(f"SELECT {listed} FROM {table}")]
    return found


def _dump_sqlite(install):
    schema = install.sql("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY type != 'table', rowid")
    statements = [
        sql for name, sql in schema if not name.startswith("sqlite_") and not sql.startswith("CREATE TABLE '")
    ]
    for table, names in (columns(install) | {"sqlite_sequence": ["name", "seq"]}).items():
        if table == "sqlite_sequence":
            statements.append("DELETE FROM sqlite_sequence")
        quoted = ", ".join(f'quote("{name}")' for name in names)
        if values := [f"({','.join(row)})" for row in install.sql(f"SELECT {quoted} FROM {table} ORDER BY rowid")]:
            statements.append(f"INSERT INTO {table} VALUES\n" + ",\n".join(values))
    return "".join(f"{statement};\n" for statement in statements)
