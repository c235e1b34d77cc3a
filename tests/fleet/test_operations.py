"""Runs the steps on the operations page, as they are written there."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.docs import commands
from tests.support.fleet import new_fleet
from tests.support.install import ADMIN_PASSWORD, Install
from tests.support.services import ENCRYPTION_KEY, Postgres, eventually, postgres_program

pytestmark = pytest.mark.fleet


def steps(heading):
    return commands("docs/reference/operations.md", heading)


def sh(install, script, **env):
    path = os.pathsep.join(
        [str(Path(install.program).parent), str(Path(postgres_program("pg_dump")).parent), install.env["PATH"]]
    )
    env = install.env | {"PATH": path, "BACKUP": str(install.folder / "backup")} | env
    done = subprocess.run(["sh", "-ec", script], env=env, cwd=install.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def in_use(install):
    """An install with a key that only its database knows, a client, and one search."""
    install.add("tavily", monthly_limit=100)
    token = install.run("token", "app").stdout.strip()
    del install.env["TAVILY_API_KEYS"]
    server = install.serve()
    assert searches(server, token, "潮汐")
    return server, token


def searches(server, token, query="tides"):
    return (
        server.http.post(
            "/api/v1/search", json={"query": query, "cache": False}, headers={"x-api-key": token}
        ).status_code
        == 200
    )


def back_up_lose_and_restore(install, heading):
    back_up, restore = steps(heading)
    server, token = in_use(install)
    install.run("audit", "seal")
    sh(install, back_up)
    server.stop()
    install.run("key", "revoke", "1")
    install.sql("DELETE FROM bowen_balancer_searchlog")

    sh(install, restore)

    assert searches(install.serve(), token)
    assert install.audit("client, query") == [("app", "潮汐"), ("app", "tides")]
    install.run("audit", "verify")
    assert ["restored from a backup" in each.log for each in install.servers] == [False, True]


def test_back_up_and_restore_sqlite(tmp_path):
    with Install(tmp_path) as install:
        back_up_lose_and_restore(install, "Back up and restore SQLite")


def test_back_up_and_restore_postgresql(tmp_path):
    with new_fleet(tmp_path) as fleet:
        back_up_lose_and_restore(fleet, "Back up and restore PostgreSQL")


def test_rotate_the_encryption_key_one_node_at_a_time(tmp_path):
    make_key, rotate = steps("Rotate the encryption key")
    with new_fleet(tmp_path) as fleet:
        first, token = in_use(fleet)
        nodes, old, new = [first, fleet.node()], ENCRYPTION_KEY, sh(fleet, make_key)
        for keys in (f"{old},{new}", f"{new},{old}", new):
            if keys == new:
                sh(fleet, rotate, BOWEN_ENCRYPTION_KEYS=f"{new},{old}")
            for _ in nodes[:]:
                nodes.pop(0).stop()
                nodes.append(fleet.node(BOWEN_ENCRYPTION_KEYS=keys))
                assert all(searches(node, token) for node in nodes)

        assert fleet.run("search", "tides", check=False, BOWEN_ENCRYPTION_KEYS=old).returncode == 1
        assert not any("A background task failed, and will be tried again" in server.log for server in fleet.servers)


def test_an_upgrade_migrates_once_while_an_old_node_serves(tmp_path):
    (migrate,) = commands("docs/guides/upgrade.md", "Several nodes")
    pending = "SELECT count(*) = 0 FROM django_migrations WHERE app = 'sessions'"
    with new_fleet(tmp_path) as fleet:
        old, token = in_use(fleet)
        fleet.run("migrate", "sessions", "zero")  # stands in for the migration of a new version
        sh(fleet, migrate)
        assert fleet.sql(pending) == [(False,)]

        fleet.run("migrate", "sessions", "zero")
        flags = ("--port", "0", "--metrics-port", "0", "--no-scheduler")
        new = [fleet.launch(*flags, BOWEN_HOME=str(tmp_path / name)) for name in "ab"]

        assert all(searches(node, token) for node in (old, *(node.wait_until_up() for node in new)))
        assert fleet.sql(pending) == [(False,)]


def test_move_from_sqlite_to_postgresql(tmp_path):
    (move,) = steps("Move from SQLite to PostgreSQL")
    with Postgres() as postgres, Install(tmp_path) as install:
        server, token = in_use(install)
        server.stop()
        install.python(
            "from django.contrib.auth.models import Group, User; User.objects.get().groups.add(Group.objects.first())"
        )
        install.python("from balancer.backoffice.rollups import roll_up; roll_up()")
        install.run("audit", "seal")
        tables = [
            name
            for (name,) in install.sql(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
            )
            if "_fts" not in name  # SQLite keeps its text index in tables
        ]
        counts = {table: install.sql(f"SELECT count(*) FROM {table}") for table in tables}

        sh(install, move, POSTGRES=postgres.url)

        install.database_url = install.env["BOWEN_DATABASE_URL"] = postgres.url
        for name in ("secret_key", "encryption_keys"):
            install.env[f"BOWEN_{name.upper()}"] = (install.home / name).read_text().strip()
        assert {table: install.sql(f"SELECT count(*) FROM {table}") for table in tables} == counts
        install.run("audit", "verify")
        by_text = "from balancer.backoffice.filters import filter_searches; print(filter_searches(text='潮汐').count())"
        assert install.python(by_text) == "1"
        server = install.serve()
        assert searches(server, token) and searches(server, install.run("token", "new").stdout.strip())
        assert install.audit("client, query")[:2] == [("app", "潮汐"), ("app", "tides")]
        eventually(
            lambda: install.sql("SELECT used FROM bowen_balancer_usage WHERE scope LIKE 'credits%'") == [(3_000_000,)]
        )
        login = (
            f"from django.contrib.auth.models import User; print(User.objects.get().check_password({ADMIN_PASSWORD!r}))"
        )
        assert install.python(login) == "True"
        server.stop()
