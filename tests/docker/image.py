"""The containers that `with_images.py` made. Buildah runs their commands in a chroot."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from tests.docker.with_images import buildah, buildah_command
from tests.support.install import Server


class ContainerServer(Server):
    def program(self):
        """The entry point's process, below buildah's own."""
        return next(each for each in self.children() if each.name() == "bowen")

    def stop(self, number=signal.SIGTERM):
        with suppress(StopIteration, psutil.NoSuchProcess):
            self.program().send_signal(number)
        self.process.wait(60)
        return super().stop()


class Container:
    def __init__(self, image, folder):
        self.folder, self.servers = folder, []
        self.config = json.loads(buildah("inspect", "--type=image", image))["Docker"]["config"]
        self._name = f"{image}-container"
        self.root = Path(buildah("mount", self._name))

    def new_volume(self, name):
        """Like Docker's, it has the owner and the mode of the image's folder."""
        volume, original = self.folder / name, (self.root / "data").stat()
        volume.mkdir()
        volume.chmod(original.st_mode)
        os.chown(volume, original.st_uid, original.st_gid)
        return volume

    def start(self, volume, arguments=None, **variables):
        """The entry point, with the image's own arguments unless others are given."""
        command = self._command(volume, self.config["Entrypoint"] + (arguments or self.config["Cmd"]), variables)
        self.servers.append(ContainerServer(command, None, self.folder, self.folder / f"{len(self.servers)}.log"))
        return self.servers[-1]

    def run(self, volume, *command, **variables):
        command = self._command(volume, command, variables)
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300)

    def is_healthy(self, volume, **variables):
        _, *command = self.config["Healthcheck"]["Test"]
        return self.run(volume, *command, **variables).returncode == 0

    def _command(self, volume, command, variables):
        [data] = self.config["Volumes"]
        options = [f"--volume={volume}:{data}", *(f"--env={name}={value}" for name, value in variables.items())]
        return buildah_command("run", "--isolation=chroot", "--cap-drop=ALL", *options, self._name, "--", *command)
