"""The folder `docker/`, and the programs that read its files."""

import os
import shutil
import subprocess

import pytest

from tests.support.wheel import ROOT

DOCKER = ROOT / "docker"


def tool(name, package):
    path = shutil.which(name)
    assert path, f"These tests need {name}: apt-get install {package}"
    return path


@pytest.fixture
def project(tmp_path):
    folder = shutil.copytree(DOCKER, tmp_path / "docker", ignore=shutil.ignore_patterns(".env"))
    subprocess.run([folder / "make-env.sh"], check=True)
    return folder


def compose_config(project):
    # Debian's Compose is version 1, which knows all of the file but the project's name.
    text = (project / "compose.yaml").read_text()
    (project / "unnamed.yaml").write_text(text.replace("\nname: bowen\n", "\n"))
    command = [tool("docker-compose", "docker-compose"), "-f", "unnamed.yaml", "--profile", "monitoring", "config"]
    env = {"PATH": os.environ["PATH"], "HOME": str(project)}
    return subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
