import shlex

import pytest

from balancer.models import AuditSettings, Change, Client, RecordedCall, Recording
from balancer.recordings import limits
from tests.balancer.recordings.test_file import HEADER, OTHERS, SEARCH
from tests.support.docs import commands


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "run.jsonl"
    path.write_bytes(b"\n".join([HEADER, SEARCH, OTHERS[0], b""]))
    return path


def test_a_file_is_imported_listed_exported_as_it_was_and_deleted(bowen, file, tmp_path):
    assert "There is no recording" in bowen("recording", "list")
    assert bowen("recording", "import", "潮汐 run", file) == "潮汐 run (local): 2 calls added, 0 replaced.\n"
    size = len(file.read_bytes()) - len(HEADER) - 1
    assert bowen("recording", "list").splitlines()[1].split()[:5] == ["潮汐", "run", "local", "2", f"{size:,}"]
    bowen("recording", "export", "潮汐 run", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_bytes() == file.read_bytes()
    assert "with 2 calls" in bowen("recording", "delete", "潮汐 run")
    assert not RecordedCall.objects.exists()
    assert [each.event for each in Change.objects.filter(object_repr="潮汐 run (local)")] == [
        "delete",
        "export",
        "import",
    ]


def test_an_import_adds_to_a_recording_and_its_calls_win(bowen, file):
    bowen("recording", "import", "run", file)
    file.write_bytes(b"\n".join([HEADER, SEARCH.replace(b"moon", b"sun"), OTHERS[1]]))
    assert "1 call added, 1 replaced" in bowen("recording", "import", "run", file)
    bowen("recording", "export", "run", file)
    lines = file.read_bytes().splitlines(keepends=True)[1:]
    assert b"The sun" in file.read_bytes()
    assert Recording.objects.values_list("call_count", "size").get() == (3, sum(map(len, lines)))


def test_the_client_is_needed_only_where_a_name_is_ambiguous(bowen, file):
    Client.objects.create(name="app")
    assert "there is no client 'typo'" in bowen("recording", "import", "run", file, "--client", "typo")
    bowen("recording", "import", "run", file, "--client", "app")
    assert "run (app)" in bowen("recording", "import", "run", file)
    bowen("recording", "import", "run", file, "--client", "local")
    for arguments in (["delete", "run"], ["export", "run", file], ["import", "run", file]):
        assert bowen("recording", *arguments).endswith("Choose with --client: app, local.")
    assert "There is no recording 'run'" in bowen("recording", "delete", "run", "--client", "")
    bowen("recording", "delete", "run", "--client", "app")
    assert Recording.objects.get().client == "local"


def test_a_refused_command_changes_nothing(bowen, file, tmp_path, monkeypatch):
    bowen("recording", "import", "run", file)
    before = list(RecordedCall.objects.values())
    file.write_bytes(b"\n".join([HEADER, SEARCH.replace(b"moon", b"sun"), OTHERS[1]]))
    (damaged := tmp_path / "damaged.jsonl").write_bytes(file.read_bytes()[:-5])
    monkeypatch.setattr(limits, "MAX_CALLS", 2)
    for arguments, problem in [
        (["import", "run", damaged], "damaged.jsonl, line 3: it is not JSON"),
        (["import", "run", file], "Nothing was imported: a recording holds at most 2 calls"),
        (["import", "run", tmp_path], "cannot be read"),
        (["import", " ", file], "needs a name"),
        (["import", "x" * 201, file], "at most 200"),
        (["export", "run", tmp_path / "no" / "folder"], "cannot be written"),
        (["export", "typo", file], "There is no recording 'typo'"),
        (["export", "run"], "Use `bowen recording list`"),
    ]:
        assert problem in bowen("recording", *arguments).partition("failed: ")[2]
    AuditSettings.objects.update_or_create(pk=1, defaults={"privacy": "none"})
    assert "allow_recordings" in bowen("recording", "import", "new", file)
    assert list(RecordedCall.objects.values()) == before and Recording.objects.count() == 1


def test_erase_asks_about_recorded_calls_too(bowen, file):
    bowen("recording", "import", "run", file)
    printed = bowen("erase", "--client", "local", stdin="y\n")
    assert "Erase 0 audit rows and 2 recorded calls for good?" in printed and not Recording.objects.exists()


@pytest.mark.database
def test_the_manuals_commands_and_a_server_replay_a_file_and_erase_leaves_no_text(install):
    tavily = install.add("tavily")
    printed = []
    for line in commands("docs/guides/test-with-recordings.md")[0].splitlines():
        variables, _, arguments = line.partition("bowen ")
        variables = dict(each.split("=") for each in variables.split())
        printed.append(install.run(*shlex.split(arguments, comments=True), **variables).stdout)
    assert printed[0].split("\n\n")[:-1] == printed[2].split("\n\n")[:-1] and "https://" in printed[2]

    server = install.serve(scheduler=True, BOWEN_REPLAY="tides.jsonl")
    assert "replaying tides.jsonl (1 recorded)" in server.log and not server.children()
    assert server.search("why are there tides").json()["results"][0]["url"] in printed[0]
    assert server.search("why are there waves").status_code == 404
    server.stop()
    assert len(tavily.calls) == 1

    (install.folder / "tides.jsonl").write_bytes(HEADER + b"\n{")
    refused = install.run("stdio", check=False, BOWEN_REPLAY="tides.jsonl")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert refused.stderr.startswith("bowen: BOWEN_REPLAY: ") and refused.stderr.endswith("line 2: it is not JSON.\n")

    install.run("erase", "--yes")
    assert install.sql("SELECT count(*) FROM bowen_balancer_recordedcall") == [(0,)]
    assert not any(b"why are there" in each.read_bytes() for each in install.home.glob("bowen.sqlite3*"))
