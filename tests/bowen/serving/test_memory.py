import platform
import subprocess
import sys

import pytest

# A block that is kept stands above the freed ones, so that the heap cannot simply shrink.
SCRIPT = """
import psutil
from bowen.serving.memory import return_large_blocks

return_large_blocks()
size, memory = 5_000_000, psutil.Process().memory_info
bytes(2 * size)
before = memory().rss
*bodies, kept = [b"a" * size for _ in range(12)]
del bodies
print((memory().rss - before) // size)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the setting is glibc's")
def test_freed_bodies_go_back_to_the_system():
    assert int(subprocess.check_output([sys.executable, "-c", SCRIPT])) < 3


IMPORTS = """
import sys
from django.conf import settings
from bowen.serving.memory import import_rest_framework_alone

settings.configure()
import_rest_framework_alone()
print(*(name in sys.modules for name in ("rest_framework.views", "requests", "psycopg")))
import requests
"""


def test_rest_framework_loads_without_its_extras_which_can_still_be_imported():
    assert subprocess.check_output([sys.executable, "-c", IMPORTS], text=True).split() == ["True", "False", "False"]
