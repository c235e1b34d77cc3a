"""The built wheel, installed in an environment of its own.

It is built once into TEST_BUILD_FOLDER, which pytest's workers share, and in CI so do all the steps.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

ROOT = Path(__file__).parents[2]
UV = str(Path(sys.executable).with_name("uv"))


def build_wheel(folder):
    """Puts the wheel in this folder, and gives its path."""
    return Path(shutil.copy(_shared_wheel(), folder))


def shared_programs():
    """The programs folder of an environment that holds only the wheel and what it requires. No test may change it."""
    wheel = _shared_wheel()
    return _programs(_made_once("env", lambda folder: make_environment(folder, wheel, pinned=True)))


def make_environment(folder, *requirements, pinned=False):
    """Gives the folder of its programs. `pinned` holds it to Bowen's own constraints."""
    subprocess.run([UV, "venv", "-q", "--python", sys.executable, folder], check=True)
    programs = _programs(folder)
    pins = ("-c", ROOT / "constraints.txt") if pinned else ()
    subprocess.run([UV, "pip", "install", "-q", "--python", programs / "python", *pins, *requirements], check=True)
    return programs


def _shared_wheel():
    def build(folder):  # through an sdist, so that a file left out of either shows
        subprocess.run([UV, "build", "-q", "--python", sys.executable, "--out-dir", folder, ROOT], check=True)

    return next(_made_once("dist", build).glob("*.whl"))


def _made_once(name, make):
    folder = Path(os.environ["TEST_BUILD_FOLDER"], name)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.with_suffix(".done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            folder.with_suffix(".done").touch()
    return folder


def _programs(environment):
    return Path(environment, Path(sys.executable).parent.name)


if __name__ == "__main__":
    print(_shared_wheel().name)
