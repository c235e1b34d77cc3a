"""One client floods a node with searches, while a quiet one searches now and then."""

import asyncio
import itertools
import multiprocessing
import random
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import aiohttp

from bench import servers
from bench.load import Target, Timed, fresh, load, served, slowest
from bench.memory import MemoryUse, watch_memory
from bench.pressure.common import Answer, Result, ask
from bowen.serving.sockets import allow_many_connections

_LATENCY = 0.1
_IDLE_SEARCHES = 300
_MAX_SEARCHES = 5000


class _Run(NamedTuple):
    flood: list[Answer]
    idle: list[Timed]  # the quiet client's searches before the flood
    busy: list[Timed]  # and during it
    memory: MemoryUse

    @property
    def ratio(self) -> float:
        return slowest(self.busy, 0.99) / slowest(self.idle, 0.99)

    def quiet(self) -> str:
        failed = len(self.busy) - served(self.busy)
        return f"{failed} of another client's {len(self.busy):,} failed, with p99 {self.ratio:.1f}x the idle node's"


def beside_a_flood() -> Result:
    seconds = 20
    run = _run(500, seconds, flood_latency=_LATENCY)
    flooded = sum(each.status == 200 for each in run.flood)
    result = f"{flooded:,} of its {len(run.flood):,} were served; {run.quiet()}"
    return result, served(run.busy) == len(run.busy) and run.ratio <= 3 and flooded == len(run.flood)


def ten_times() -> Result:
    """New searches arrive at a steady rate whether or not the earlier ones have ended."""
    run = _run(20_000, 50, flood_latency=15)
    samples = run.memory.samples
    early, late = (max(half) - samples[0] for half in (samples[: len(samples) // 2], samples[len(samples) // 2 :]))
    refused = [each for each in run.flood if each.status != 200]
    named = sum(each.status == 429 and each.code == "too_many_calls" and bool(each.retry_after) for each in refused)
    wait = sorted(each.seconds for each in refused)[len(refused) * 99 // 100] if refused else 0
    result = (
        f"{early:.0f} MB more in the first half, {late:.0f} in the second; {named:,} of {len(refused):,} refusals "
        f"had a name and `Retry-After`, p99 {wait:.2f} s; {run.quiet()}"
    )
    refusals_right = 0 < named == len(refused) and wait < 1
    return result, late < 1.2 * early and refusals_right and served(run.busy) == len(run.busy)


def _run(count: int, seconds: float, flood_latency: float) -> _Run:
    """The flood and the quiet client each have a process, so that neither waits for the other's interpreter."""
    allow_many_connections()
    with servers.new_install() as install, ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as apart:
        install.add(
            "tavily", latency=lambda call: flood_latency if call.query.startswith("flood") else _LATENCY, timeout=19
        )
        install.config["balancer"] = {"hedge": {"enabled": False}}
        token = install.run("token", "quiet").stdout.strip()
        loud = servers.bowen(install)
        quiet = replace(loud, token=token)
        list(apart.map(_search_quietly, [quiet] * 2, [20] * 2))  # starts both processes, and warms the node
        idle = apart.submit(_search_quietly, quiet, _IDLE_SEARCHES).result()
        with watch_memory(loud.pid) as memory:
            flood = apart.submit(_flood_steadily if flood_latency > 1 else _flood_without_pause, loud, count, seconds)
            busy = apart.submit(_search_quietly, quiet, _MAX_SEARCHES, seconds).result()
        return _Run(flood.result(), idle, busy, memory)


def _search_quietly(target: Target, count: int, seconds: float = 600) -> list[Timed]:
    end = time.monotonic() + seconds

    async def run() -> list[Timed]:
        requests = itertools.takewhile(lambda _: time.monotonic() < end, fresh(count, cache=False))
        async with target.rest() as search:
            return await load(search, requests, 4, 0.05)

    return asyncio.run(run())


def _flood_without_pause(target: Target, callers: int, seconds: float) -> list[Answer]:
    end, answers = time.monotonic() + seconds, []

    async def call(http: aiohttp.ClientSession) -> None:
        while time.monotonic() < end:
            answers.append(await ask(http, {"query": f"flood {random.random()}"}))

    async def run() -> None:
        async with target.session() as http:
            await asyncio.gather(*(call(http) for _ in range(callers)))

    asyncio.run(run())
    return answers


def _flood_steadily(target: Target, count: int, seconds: float) -> list[Answer]:
    async def run() -> list[Answer]:
        began, calls = time.monotonic(), []
        async with target.session() as http:
            for number in range(count):
                await asyncio.sleep(began + seconds * number / count - time.monotonic())
                calls.append(asyncio.create_task(ask(http, {"query": f"flood {number}", "cache": False})))
            return await asyncio.gather(*calls)

    return asyncio.run(run())
