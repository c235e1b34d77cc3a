"""Connections without a token that send most of a large body, and then a byte a second."""

import asyncio
import itertools
import time
from collections import Counter
from contextlib import suppress

import httpx

from bench import servers
from bench.load import Target, Timed, fresh, load, served
from bench.memory import watch_memory
from bench.pressure.common import Result
from bowen.serving.sockets import allow_many_connections

# The first can be refused by its headers. The others may have a token or a password in the body.
_PATHS = (b"/api/v1/search", b"/compat/tavily/search", b"/admin/login/")
_BODY = b" " * 1_000_000
_READ_TIMEOUT = 30


def run(connections: int, max_megabytes: int) -> Result:
    allow_many_connections()
    with servers.new_install() as install:
        install.add("tavily", latency=0.1)
        target = servers.bowen(install, BOWEN_ANONYMOUS="off")
        with watch_memory(target.pid) as memory:
            began = time.monotonic()
            ends, quiet = asyncio.run(_beside_searches(target, connections))
            seconds = time.monotonic() - began
    tally = ", ".join(f"{count:,} got {end}" for end, count in sorted(Counter(ends).items()))
    failed = len(quiet) - served(quiet)
    result = (
        f"{tally}, all within {seconds:.0f} s; {memory.growth:.0f} MB more; {failed} of {len(quiet)} searches failed"
    )
    return result, set(ends) <= {"401", "408", "429"} and memory.growth < max_megabytes and not failed


async def _beside_searches(target: Target, connections: int) -> tuple[list[str], list[Timed]]:
    port = httpx.URL(target.url).port or 80
    slow = asyncio.gather(*(_send_slowly(port, _PATHS[number % len(_PATHS)]) for number in range(connections)))
    async with target.rest() as search:
        quiet = await load(search, itertools.takewhile(lambda _: not slow.done(), fresh(2000)), 1, 0.1)
    return await slow, quiet


async def _send_slowly(port: int, path: bytes) -> str:
    """The status of the reply."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def send() -> None:
        with suppress(OSError):
            writer.write(b"POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % (path, 2**20))
            for start in range(0, len(_BODY), 50_000):
                writer.write(_BODY[start : start + 50_000])
                await writer.drain()
            while True:
                await asyncio.sleep(1)
                writer.write(b" ")

    sending = asyncio.create_task(send())
    try:
        return (await asyncio.wait_for(reader.readexactly(12), 2 * _READ_TIMEOUT))[-3:].decode()
    except TimeoutError:
        return "no reply"
    except (OSError, EOFError):
        return "a reset"
    finally:
        sending.cancel()
        writer.transport.abort()
