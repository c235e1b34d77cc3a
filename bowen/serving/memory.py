"""How a web worker manages its memory."""

import ctypes
import gc
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGE_BLOCK_BYTES = 1024 * 1024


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
