"""The built wheel, installed in an environment of its own."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
UV = str(Path(sys.executable).with_name("uv"))


def build_wheel(folder):
    """Through an sdist, so that a file left out of either shows."""
    subprocess.run([UV, "build", "-q", "--python", sys.executable, "--out-dir", folder, ROOT], check=True)
    return next(Path(folder).glob("*.whl"))


def make_environment(folder, *requirements, pinned=False):
    """Gives the folder of its programs. `pinned` holds it to Bowen's own constraints."""
    subprocess.run([UV, "venv", "-q", "--python", sys.executable, folder], check=True)
    programs = Path(folder, Path(sys.executable).parent.name)
    pins = ("-c", ROOT / "constraints.txt") if pinned else ()
    subprocess.run([UV, "pip", "install", "-q", "--python", programs / "python", *pins, *requirements], check=True)
    return programs
