"""Functions for tests to run in worker processes."""

import os
import re
import sys
import time
from pathlib import Path


class NeedsTwoArguments(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def raise_what_cannot_be_unpickled():
    raise NeedsTwoArguments(1, 2)


def surroundings():
    print("noise", flush=True)
    return {"environment": dict(os.environ), "modules": set(sys.modules), "niceness": os.nice(0)}


def spin(pid_file=None):
    """Never ends, and holds the interpreter lock all the while."""
    if pid_file:
        Path(pid_file).write_text(str(os.getpid()))
    re.match(r"(a+)+$", "a" * 99 + "b")


def wait_for(path):
    while not os.path.exists(path):
        time.sleep(0.01)
