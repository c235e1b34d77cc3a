"""A data folder that is backed up, used further, and then restored."""

import shutil
from types import SimpleNamespace

import pytest

from balancer.models import Alert
from tests.release import dumps
from tests.release.formats import FORMATS, restore
from tests.support.console import staff
from tests.support.install import Install

pytestmark = pytest.mark.processes


@pytest.fixture(scope="module")
def restored(tmp_path_factory, migrated_home):
    folder = tmp_path_factory.mktemp("restored")
    shutil.copytree(migrated_home, folder / "home")
    with Install(folder) as install:
        install.add("tavily")
        headers = {"x-api-key": install.run("token", "ops", "--admin").stdout.strip()}
        install.run("token", "leaked")
        (install.home / "keys.json").write_text("{}")
        (install.home / "config.yaml").write_text("policy: {personal_data: block}")
        (install.home / "spool").mkdir(exist_ok=True)
        (install.home / "spool/row.damaged").write_text("[]")
        install.run("backup", str(folder / "backup"))
        install.run("token", "leaked", "--revoke")
        before = install.serve()
        before.http.post("/api/v1/search", json={"query": "lost"}, headers=headers).raise_for_status()
        after = before.http.get("/api/v1/searches?after=0", headers=headers).json()["after"]
        before.stop()
        shutil.rmtree(install.home)
        shutil.copytree(folder / "backup", install.home)
        yield SimpleNamespace(install=install, before=before, server=install.serve(), headers=headers, after=after)


def test_the_first_start_names_the_tokens_that_work_again(restored):
    assert "Clients whose tokens work: leaked, ops." in restored.server.log


def test_the_folder_that_was_backed_up_says_nothing_of_a_restore(restored):
    assert "restored from a backup" not in restored.before.log


def test_a_restore_is_one_alert_however_often_bowen_starts(restored):
    restored.install.run("key", "list")
    assert restored.install.sql("SELECT event FROM bowen_balancer_alert") == [("restored",)]


def test_a_restore_is_in_the_history(restored):
    entries = restored.server.http.get("/api/v1/history", headers=restored.headers).json()["results"]
    assert [each["event"] for each in entries].count("restore") == 1


def test_a_job_that_reads_forward_skips_no_new_row(restored):
    http, queries = restored.server.http, [f"new {number}" for number in range(5)]
    for query in queries:
        http.post("/api/v1/search", json={"query": query}, headers=restored.headers).raise_for_status()
    page = http.get("/api/v1/searches", params={"after": restored.after}, headers=restored.headers).json()
    assert [row["query"] for row in page["results"]] == queries


def test_the_seals_verify_across_a_restore(restored):
    restored.install.run("audit", "seal")
    assert "The audit is intact." in restored.install.run("audit", "verify").stdout


@pytest.mark.parametrize("name", ["config.yaml", "keys.json", "spool/row.damaged"])
def test_the_folders_own_files_come_back(restored, name):
    assert (restored.install.home / name).exists()


@pytest.mark.parametrize("release", FORMATS, ids=lambda folder: folder.name)
def test_a_backup_of_a_releases_folder_migrates_nothing(tmp_path, release):
    with Install(tmp_path) as install:
        restore(install, release)
        before = dumps.dump(install)
        install.run("backup", str(tmp_path / "backup"))
        assert dumps.dump(install) == before
        install.home = tmp_path / "backup"
        assert dumps.dump(install) == before


async def test_the_dashboard_shows_a_recent_restore(world):
    Alert.objects.create(event="restored", subject="2026-03-02 12:00 UTC")
    assert "Restored from a backup" in (await (await staff(world)).get("/admin/")).text
