"""How a web worker manages its memory."""

import asyncio
import ctypes
import gc
import platform
from collections.abc import Callable

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGE_BLOCK_BYTES = 1024 * 1024
_MIN_OBJECTS, _OBJECTS_A_REQUEST = 20_000, 150
_MAX_OBJECTS = 100_000  # rarer collections would each take too long


async def collect_garbage_less_often(open_requests: Callable[[], int]) -> None:
    """Keeps the collector's threshold above the number of objects that the open requests hold. It never returns.

    A search leaves no reference cycles behind. At a fixed threshold, 500 searches in flight would set off three
    collections a second, each of which stops every caller for 30 to 130 ms and frees nothing.
    """
    gc.freeze()  # the objects loaded so far are permanent
    while True:
        gc.set_threshold(min(_MIN_OBJECTS + _OBJECTS_A_REQUEST * open_requests(), _MAX_OBJECTS), 10, 10)
        await asyncio.sleep(0.25)


def return_large_blocks() -> None:
    """Has glibc give each large block back to the system when it is freed.

    By default it does so only until the first is freed. Later ones, such as the bodies of pages, then leave gaps in
    the heap of each thread, and a process that reads large pages keeps growing.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BLOCK_BYTES)  # as glibc would; less costs a search system calls
