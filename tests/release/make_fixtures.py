"""Makes the fixtures of one release, by running that release against loopback simulators.

    git worktree add ../released COMMIT && make -C ../released .venv/.ready
    .venv/bin/python -m tests.release.make_fixtures ../released/.venv 3

The number names the folder to fill, here `format_3`. It needs PostgreSQL's programs. A new folder starts with the
settings, plug-in and calls of the one before: add the release's new settings and calls there, and its new models to
`scenario.py`, and run this again. The tests find every folder by themselves.

    format_N/home/, variables.json, plugin/    what the release is given: settings files, made-up secrets, a plug-in
    format_N/calls.json                        the calls that it records
    format_N/sqlite/, postgresql/              what it made: a dump of the database, the spool, people's tokens,
                                               the recording as a file, and its own replies when it replayed that

Format 1 is that of commit 15c19e0, and format 2 of 602196c. Once committed, a folder is never edited or made again.
"""

import argparse
import shutil
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.release import dumps
from tests.release.formats import ADDRESS, FORMATS, HOME, readdress, set_up
from tests.release.scenario import Scenario
from tests.support.install import Install
from tests.support.services import Postgres, new_database

# What the audit must hold, so that a scenario that went wrong cannot leave a fixture that tests little.
_AUDITED = {
    "operation": "search context extract crawl map",
    "outcome": "ok empty partial stale failed refused cancelled",
    "door": "rest mcp sse stdio cli tools websearch searxng tavily openwebui perplexity playground key_test",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("environment", type=Path, help="A virtual environment in which the release is installed.")
    parser.add_argument("number", type=int)
    parser.add_argument("--only", choices=("sqlite", "postgresql"), help="Make one database's part alone.")
    options = parser.parse_args()
    program, folder = options.environment.absolute() / "bin/bowen", Path(__file__).with_name(f"format_{options.number}")
    if not folder.exists():
        shutil.copytree(FORMATS[-1], folder, ignore=shutil.ignore_patterns("sqlite", "postgresql"))
    for part in [options.only] if options.only else ["sqlite", "postgresql"]:
        with ExitStack() as stack:
            postgres = stack.enter_context(Postgres()) if part == "postgresql" else None
            install = stack.enter_context(_install(program, postgres))
            upstreams = set_up(install, folder)
            scenario = Scenario(install, upstreams, folder, postgres)
            scenario.play()
            _check_coverage(install)
            _save(install, upstreams, folder, scenario.files)
        print(f"Made {folder.name}: {part}")


@contextmanager
def _install(program, postgres):
    url = new_database(postgres.url) if postgres else None
    with tempfile.TemporaryDirectory() as folder, Install(folder, program=str(program), database_url=url) as install:
        install.env |= {"USER": "ops", "PYTHONDONTWRITEBYTECODE": "1"}
        yield install


def _check_coverage(install):
    stored = dumps.rows(install, dumps.columns(install))
    empty = [table for table, rows in stored.items() if table.startswith(("bowen_", "auth_")) and not rows]
    assert not empty, f"The scenario left these tables empty: {empty}"
    searches = stored["bowen_balancer_searchlog"]
    for column, values in _AUDITED.items():
        missing = set(values.split()) - {row[column] for row in searches}
        assert not missing, f"No audit row has the {column} {missing}"
    assert "rival" in str([row["attempts"] for row in searches]), "No search was hedged"
    assert len(list((install.home / "spool").glob("*.json"))) == 3


def _save(install, upstreams, folder, files):
    target = folder / dumps.vendor(install)
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(install.home / "spool", target / "spool")
    script = readdress(dumps.dump(install), folder, upstreams.address, ADDRESS).replace(str(install.home), HOME)
    assert str(install.folder) not in script
    for name, text in (files | {"database.sql": script}).items():
        (target / name).write_text(text, "utf-8")


if __name__ == "__main__":
    main()
