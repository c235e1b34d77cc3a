"""Builds both of the Dockerfile's targets, then runs pytest with these arguments where loopback is the only network.

It needs no engine and no registry, only root on Debian: buildah builds on a base that debootstrap makes. The machine's
package sources and certificates are mounted for the build, so that no layer holds them.
"""

import os
import platform
import ssl
import subprocess
import sys
import tempfile
from ast import literal_eval
from contextlib import ExitStack
from pathlib import Path

from tests.support.wheel import ROOT

STORAGE = "TEST_IMAGE_FOLDER"
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
_DOWNLOADED_PACKAGES = "/var/cache/apt/archives"
_SUITE = platform.freedesktop_os_release().get("VERSION_CODENAME") if sys.platform == "linux" else None
# What debootstrap downloads or copies from the machine.
_FROM_THE_MACHINE = (
    "etc/apt/sources.list",
    "etc/hostname",
    "etc/resolv.conf",
    "var/cache/apt/archives/*.deb",
    "var/lib/apt/lists/*_*",
    "var/log/bootstrap.log",
)
# The official slim images have the same settings.
_DPKG_SETTINGS = (
    "force-unsafe-io\npath-exclude /usr/share/doc/*\npath-exclude /usr/share/locale/*\npath-exclude /usr/share/man/*\n"
)


def buildah_command(*arguments):
    folder = os.environ[STORAGE]
    return ["buildah", "--storage-driver=vfs", f"--root={folder}/storage", f"--runroot={folder}/run", *arguments]


def buildah(*arguments):
    return _output(*buildah_command(*arguments))


def debian_mirror():
    wanted = ("Created-By: Packages", f"Release: {_SUITE}")
    return _output("apt-get", "indextargets", "--no-release-info", "--format=$(REPO_URI)", *wanted).split()[0]


def pip_settings():
    """The machine's index and certificates, where it names any."""
    listed = dict(line.split("=", 1) for line in _output(sys.executable, "-m", "pip", "config", "list").splitlines())
    return {
        name: literal_eval(listed[f"{section}.{name}"])
        for section in ("global", "install", ":env:")  # a later one wins
        for name in ("index-url", "cert", "default-timeout")
        if f"{section}.{name}" in listed
    }


def build_base():
    """A stand-in for `python:3.11-slim`: the least of this machine's Debian release, with its Python."""
    container = buildah("from", "scratch")
    root = Path(buildah("mount", container))
    (root / "etc/dpkg/dpkg.cfg.d").mkdir(parents=True)
    (root / "etc/dpkg/dpkg.cfg.d/slim").write_text(_DPKG_SETTINGS)
    options = ("--variant=minbase", "--include=python3-venv,python-is-python3", f"--cache-dir={_DOWNLOADED_PACKAGES}")
    _output("unshare", "--mount", "debootstrap", *options, _SUITE, root, debian_mirror())  # so no mount outlives it
    for pattern in _FROM_THE_MACHINE:
        for file in root.glob(pattern):
            file.unlink()
    buildah("config", "--env=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", container)
    buildah("commit", "--rm", "--format=docker", container, "base")


def build_target(target, *options):
    settings, pip_file = pip_settings(), Path(os.environ[STORAGE], "pip.conf")
    certificates = settings.get("cert") or ssl.get_default_verify_paths().cafile or CERTIFICATES
    lines = [f"{name} = {value}" for name, value in (settings | {"cert": CERTIFICATES}).items()]
    pip_file.write_text("\n".join(["[global]", *lines]))
    buildah(
        "build",
        "--isolation=chroot",
        "--pull-never",
        "--layers=false",  # vfs copies the whole tree for each layer
        "--format=docker",  # the OCI format has no health check
        f"--volume={pip_file}:/etc/pip.conf:ro",
        f"--volume={certificates}:{CERTIFICATES}:ro",
        "--volume=/etc/apt:/etc/apt:ro",
        f"--volume={_DOWNLOADED_PACKAGES}:{_DOWNLOADED_PACKAGES}",
        "--build-arg=BASE=localhost/base",
        f"--file={ROOT}/docker/Dockerfile",
        f"--tag={target}",
        *options,
        ROOT,
    )


def make_container(image):
    services = ("--add-host=postgres:127.0.0.1", "--add-host=redis:127.0.0.1")  # Compose's names for them
    buildah("from", "--pull-never", f"--name={image}-container", *services, image)
    buildah("config", "--volume=/data-", f"{image}-container")  # buildah would mount its own over a test's


def run_tests(arguments):
    """Whatever a test leaves running or mounted ends with the namespaces."""
    apart = ("unshare", "--net", "--pid", "--mount-proc", "--kill-child")
    script = 'ip link set lo up && "$@"; exit'  # the shell stays, to reap orphans
    pytest = (sys.executable, "-m", "pytest", f"--basetemp={os.environ[STORAGE]}/tests", *arguments)
    return subprocess.run([*apart, "sh", "-c", script, "sh", *pytest]).returncode


def _output(*command):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, umask=0o022)
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout.strip()


def main():
    if os.geteuid() != 0:
        return "Building the images takes root, and Debian's buildah, debootstrap and iproute2."
    with tempfile.TemporaryDirectory(prefix="bowen-images-") as folder, ExitStack() as stack:
        # In memory, since deleting these 5 GB of small files from a disk can take minutes.
        _output("mount", "--types=tmpfs", "--options=mode=700", "tmpfs", folder)
        stack.callback(_output, "umount", "--lazy", folder)
        os.environ[STORAGE] = folder
        build_base()
        build_target("plain")  # with no --target, as the manual builds it
        build_target("full", "--target=full", "--build-arg=PLAIN=localhost/plain")
        make_container("plain")
        make_container("full")
        return run_tests(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
