import sqlite3
from contextlib import closing

import pytest

from bowen.config.environment import database


@pytest.mark.parametrize(("given", "level"), [("", 2), ("normal", 1)])
def test_a_commit_waits_for_the_disk_unless_told_otherwise(tmp_path, monkeypatch, given, level):
    monkeypatch.delenv("BOWEN_DATABASE_URL", raising=False)
    monkeypatch.setenv("BOWEN_SQLITE_SYNC", given)
    config = database(tmp_path)
    with closing(sqlite3.connect(config["NAME"])) as connection:
        connection.executescript(config["OPTIONS"]["init_command"])
        assert connection.execute("PRAGMA synchronous").fetchone() == (level,)
