"""The Dockerfile's own commands, run on this machine with its folders moved and its addresses on loopback.

This is no container: the base image, `useradd` and the copy between stages are not exercised.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.install import Server
from tests.support.wheel import ROOT

DOCKER = ROOT / "docker"


def stages():
    """Each stage's instructions, as pairs of a word and the rest."""
    found = []
    for line in (DOCKER / "Dockerfile").read_text().replace("\\\n", " ").splitlines():
        word, _, rest = line.partition(" ")
        if word == "FROM":
            found.append([])
        if word.isupper():
            found[-1].append((word, rest))
    return found


def tool(name, package):
    path = shutil.which(name)
    assert path, f"These tests need {name}: apt-get install {package}"
    return path


class Image:
    def __init__(self, folder):
        self.folder, self.servers = Path(folder), []
        self._build, self._final = stages()
        self.settings = dict(self._final)
        uid, gid = map(int, self.settings["USER"].split(":"))
        self._as_user = {"user": uid, "group": gid, "extra_groups": []} if os.geteuid() == 0 else {}

    def build(self):
        source, base = self.folder / "src", self.folder / "base"
        for name in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
            source.mkdir(exist_ok=True)
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", "*.mo"))
            else:
                shutil.copy(ROOT / name, source)
        # Like the slim image, the PATH has no compiler. Root's own Python is often closed to other users.
        base.mkdir()
        (base / "python").symlink_to("/usr/bin/python3" if self._as_user else Path(sys.executable).resolve())
        for word, command in self._build:
            if word == "RUN":
                env = os.environ | {"PATH": str(base)}
                done = subprocess.run(
                    self._moved(command), shell=True, cwd=source, env=env, capture_output=True, text=True, umask=0o022
                )
                assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        shutil.rmtree(source)

    def new_volume(self, name):
        command = next(rest for word, rest in self._final if word == "RUN" and rest.startswith("install "))
        command = command if self._as_user else re.sub(r" -[og] \d+", "", command)
        subprocess.run(shlex.split(self._moved(command, name)), check=True)
        return self.folder / name

    def start(self, volume, port, arguments=None, **variables):
        """The entry point, with the image's own arguments unless others are given."""
        local = {"0.0.0.0": "127.0.0.1", "8080": str(port), "9090": "0"}
        command = json.loads(self.settings["ENTRYPOINT"]) + (arguments or json.loads(self.settings["CMD"]))
        if self._as_user:
            user = self._as_user
            command = [
                shutil.which("setpriv"),
                f"--reuid={user['user']}",
                f"--regid={user['group']}",
                "--clear-groups",
                *command,
            ]
        log_file = self.folder / f"{len(self.servers)}.log"
        env, cwd = self._env(volume) | variables, self._moved(self.settings["WORKDIR"], volume.name)
        self.servers.append(Server([local.get(each, each) for each in command], env, cwd, log_file))
        return self.servers[-1]

    def health_check(self, volume, port, **variables):
        command = json.loads(self.settings["HEALTHCHECK"].partition("CMD")[2].replace("8080", str(port)))
        env = self._env(volume) | variables
        return subprocess.run(command, env=env, cwd=volume, capture_output=True, **self._as_user).returncode

    def _env(self, volume):
        pairs = shlex.split(self._moved(self.settings["ENV"], volume.name).replace("$PATH", os.defpath))
        return dict(pair.split("=", 1) for pair in pairs) | {"HOME": str(volume)}

    def _moved(self, text, volume="data"):
        return text.replace("/data", str(self.folder / volume)).replace("/opt/bowen", str(self.folder / "opt"))
