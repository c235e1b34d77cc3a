"""A server of today's code, started on what a release stored."""

import os
from contextlib import contextmanager

from tests.release import dumps
from tests.release.formats import bearer, restore
from tests.support.install import Install
from tests.support.services import eventually, new_database


@contextmanager
def new_install(folder):
    """On PostgreSQL under `make test-postgres`, and else on SQLite."""
    server_url = os.environ.get("TEST_DATABASE_URL")
    with Install(folder, database_url=server_url and new_database(server_url)) as install:
        yield install


@contextmanager
def upgrade(release, folder):
    with new_install(folder) as install:
        upgraded = Upgraded(install, release)
        yield upgraded
        assert "Traceback" not in upgraded.server.log


def wait_for_replay(install):
    eventually(lambda: not list((install.home / "spool").glob("*.json")))
    assert list((install.home / "spool").iterdir()) == []  # none was set aside as damaged


class Upgraded:
    """Has the release's rows from `before` the first start, and from just `after` it."""

    def __init__(self, install, folder):
        self.install, self.folder = install, folder
        self.upstreams = restore(install, folder)
        columns = dumps.columns(install)
        self.before = dumps.rows(install, columns)
        self.server = install.serve()
        wait_for_replay(install)
        self.after = dumps.rows(install, columns)

    def search(self, query, only="brave", client="default", headers=None, **fields):
        fields |= {"query": query, "cache": False} | ({"providers": [only], "fallback": False} if only else {})
        return self.server.http.post("/api/v1/search", json=fields, headers=bearer(client) | (headers or {}))

    def read(self, path, **params):
        return self.server.http.get(f"/api/v1/{path}", params=params, headers=bearer("ops")).raise_for_status().json()

    def change(self, path, **fields):
        self.server.http.patch(f"/api/v1/{path}", json=fields, headers=bearer("ops")).raise_for_status()
        # A wrong token makes the server wait for its next look at the database.
        self.server.http.get("/status", headers=bearer("nobody"))

    def run_task(self, name):
        app = "from bowen.serving.celery import app; app.loader.import_default_modules()"
        self.install.python(f"{app}; app.tasks['bowen.{name}']()")
