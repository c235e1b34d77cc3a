"""What grows when keys, clients, cache entries, streams or searches do.

A row's server and the usual one are loaded at once and pinned to one core, because a shared machine's speed drifts by
more than these differences. The times are therefore not comparable with those of `speed`.
"""

import asyncio
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any
from urllib.parse import urlsplit

import psutil

from bench import servers
from bench.cpu import extra_cpu, megabytes
from bench.load import Target, fresh, load, served
from bench.report import Row
from tests.support.services import eventually

_STREAMS = 2000
_ADD_CLIENTS = """
from balancer.core.callers import hash_token
from balancer.models import Client
Client.objects.bulk_create(Client(name=f"c{n}", token_hash=hash_token(str(n))) for n in range(%d))
"""


def run() -> Iterator[Row]:
    with ExitStack() as stack:
        usual, streaming = _start(stack), _start(stack)
        idle = _footprint(streaming)
        for _ in range(_STREAMS):
            _open_stream(stack, streaming)
        held = _footprint(streaming)
        targets = {
            "1,000 keys in place of 100": _start(stack, keys=1000),
            "10,000 clients in place of 1,000": _start(stack, clients=10_000),
            "10,000 cache entries in place of 1,000": _start(stack, entries=10_000),
            "2,000 idle SSE streams": streaming,
        }
        for name, target in targets.items():
            growth = extra_cpu(target, usual)
            yield Row(name, f"CPU per search {growth:+.0%}", "at most +20%", growth <= 0.2)
    threads, files = held[0] - idle[0], held[1] - idle[1]
    result = f"{threads:+} threads, {files:+} database handles, {(held[2] - idle[2]) * 1024 / _STREAMS:.0f} kB a stream"
    yield Row("What those streams hold", result, "no thread or connection each", max(threads, files) < 5)
    yield _endurance()
    yield from _changes()


def _start(stack: ExitStack, keys: int = 100, clients: int = 1000, entries: int = 1000) -> Target:
    install: Any = stack.enter_context(servers.new_install())
    install.config["cache"] = {"max_items": entries}
    install.add("tavily", keys).record = False
    install.run("token", "other")
    install.python(_ADD_CLIENTS % clients)
    target = servers.bowen(install)
    _search(target, entries)
    return target


def _search(target: Target, count: int) -> None:
    async def main() -> None:
        async with target.rest() as search:
            assert served(await load(search, fresh(count), 32)) == count

    asyncio.run(main())


def _open_stream(stack: ExitStack, target: Target) -> None:
    stream = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(target.url).port or 0)))
    stream.sendall(b"GET /sse HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert stream.recv(4096).startswith(b"HTTP/1.1 200")


def _footprint(target: Target) -> tuple[int, int, float]:
    process = psutil.Process(target.pid)
    return process.num_threads(), sum("sqlite" in file.path for file in process.open_files()), megabytes(target)


def _endurance() -> Row:
    with servers.new_install() as install:
        install.add("tavily", 4).record = False
        target, sizes = servers.bowen(install), []
        for _ in range(10):
            _search(target, 20_000)
            sizes.append(megabytes(target))
        assert install.sql("SELECT count(*) FROM bowen_balancer_searchlog") == [(200_000,)]
    result = f"{sizes[0]:.0f} MB after the first tenth, {sizes[4]:.0f} MB at half, {sizes[-1]:.0f} MB at the end"
    return Row("200,000 searches", result, "level (within 10%)", max(sizes) <= 1.1 * sizes[0])


def _changes() -> Iterator[Row]:
    with servers.new_install() as install:
        install.add("tavily")
        install.add("brave")
        admin = {"x-api-key": install.run("token", "ops", "--admin").stdout.strip()}
        watched, edited = install.serve(), install.serve()

        def through_the_file(enabled: bool) -> None:
            install.config["providers"]["tavily"]["enabled"] = enabled
            install.write_config()

        def through_the_database(enabled: bool) -> None:
            edited.http.put(
                f"/admin/provider/tavily/{'enable' if enabled else 'disable'}", headers=admin
            ).raise_for_status()

        def delay(switch: Callable[[bool], None], enabled: bool) -> float:
            switch(enabled)
            began = time.monotonic()
            eventually(lambda: (watched.search("tides", cache=False).json()["provider"] == "tavily") == enabled)
            return time.monotonic() - began

        for where, switch in (("the YAML file", through_the_file), ("another process", through_the_database)):
            slowest = max(delay(switch, enabled) for enabled in (False, True) * 5)
            yield Row(
                f"A provider switched in {where}",
                f"in effect after {slowest:.2f} s at worst of 10",
                "2 s",
                slowest <= 2,
            )
