"""The manual's pytest recipe, unchanged: a LangChain agent is recorded, then replayed on a bare install."""

import json
import os
import re
import shutil

import pytest

from tests.interop.environments import CLIENTS
from tests.support.docs import page
from tests.support.install import Install

pytestmark = pytest.mark.interop


def test_an_agents_run_is_replayed_with_no_key_and_no_provider(python, wheel_programs, migrated_home, tmp_path):
    langchain, project = python("langchain"), tmp_path / "project"
    project.mkdir()
    (project / "test_agent.py").write_text(
        re.search(r"```python\n(.*?)```", page("docs/guides/test-with-recordings.md"), re.DOTALL)[1]
    )
    shutil.copy(CLIENTS / "scripted_model.py", project / "my_agent.py")

    def install_in(name):
        shutil.copytree(migrated_home, tmp_path / name / "home")
        return Install(tmp_path / name)

    def told_to_the_model(install, **variables):
        transcript = install.folder / "transcript.json"
        variables |= install.env | {"PATH": f"{wheel_programs}{os.pathsep}{os.defpath}", "TRANSCRIPT": str(transcript)}
        done = langchain.run("pytest", "-q", project, **variables)
        assert done.returncode == 0, done.stdout[-4000:]
        return json.loads(transcript.read_text("utf-8"))

    with install_in("laptop") as laptop:
        laptop.config["providers"]["direct"] = {"enabled": False}  # the simulator's links lead nowhere
        tavily = laptop.add("tavily")
        recorded = told_to_the_model(laptop, RECORD="1")
    with install_in("ci") as ci:  # the simulator has stopped, and this install has no key
        assert told_to_the_model(ci) == recorded
        rows = ci.audit("operation, outcome, called, cost")

    assert len(recorded) == len(tavily.calls) == 5 and all("https://" in text for text in recorded)
    assert sorted(rows) == [(name, "ok", "", 0) for name in ("context", "crawl", "extract", "map", "search")]
    assert not any(key in (project / "recordings/test_tides.jsonl").read_text("utf-8") for key in tavily.keys)
