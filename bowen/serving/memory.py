"""How a web worker manages its memory."""

import ctypes
import gc
import platform
import sys
from importlib import import_module

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGE_BLOCK_BYTES = 1024 * 1024
_EXTRAS_OF_REST_FRAMEWORK = ("requests", "markdown", "pygments", "django.contrib.postgres")


def import_rest_framework_alone() -> None:
    """Imports DRF without the packages that only its test client, browsable API and array fields use.

    It loads each that is installed, which takes 13 MB, and an idle node would pass its limit of memory. Call this
    before any thread imports, since those packages cannot be imported meanwhile.
    """
    absent = [name for name in _EXTRAS_OF_REST_FRAMEWORK if name not in sys.modules]
    sys.modules.update(dict.fromkeys(absent))  # type: ignore[arg-type]
    try:
        import_module("rest_framework.views")
    finally:
        for name in absent:
            del sys.modules[name]


def collect_garbage_less_often() -> None:
    """The objects loaded so far are permanent, and searches make few reference cycles."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)


def return_large_blocks() -> None:
    """Has glibc give each large block back to the system when it is freed.

    By default it does so only until the first is freed. Later ones, such as the bodies of pages, then leave gaps in
    the heap of each thread, and a process that reads large pages keeps growing.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BLOCK_BYTES)  # as glibc would; less costs a search system calls
