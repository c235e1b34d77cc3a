"""The scenarios of `make faults` in which one client floods a node with pages, and another must not notice."""

import asyncio
import itertools
import math
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from bench import servers
from bench.load import Target, Timed, fresh, load, served, slowest
from bench.memory import MemoryUse, watch_memory
from bench.reading_flood import PAGES_A_CALL, Call, Flood, page, run_flood
from tests.providers.direct.site import Site

_LATENCY = 0.1
_IDLE_SEARCHES = 200
_MAX_SEARCHES = 5000
_MAX_GROWTH_MB = 700

Result = tuple[str, bool]


class _Run(NamedTuple):
    calls: list[Call]
    idle: list[Timed]  # the quiet client's searches before the flood
    busy: list[Timed]  # and during it
    small_pages: list[Timed]  # its reads of a 5 kB page, if it made any
    memory: MemoryUse

    def searches(self, max_ratio: float = 3) -> Result:
        ratio = slowest(self.busy, 0.99) / slowest(self.idle, 0.99)
        gained = slowest(self.busy) - slowest(self.idle, 0.5)
        text = (
            f"{len(self.busy) - served(self.busy)} of {len(self.busy):,} searches failed, "
            f"p99 {ratio:.1f}x the idle node's, the slowest gained {gained:.2f} s"
        )
        return text, served(self.busy) == len(self.busy) and ratio <= max_ratio and gained < 1

    def pages(self) -> Result:
        """Every call that was admitted must account for each of its URLs, and some pages must have been read."""
        admitted = [call for call in self.calls if call.status != 429]
        whole, read = sum(call.pages + call.unread == PAGES_A_CALL for call in admitted), sum(c.pages for c in admitted)
        return f"{whole} of {len(admitted)} calls answered, with {read} pages", whole == len(admitted) and read > 0


def _run(flood: Flood, *, small_pages: bool = False) -> _Run:
    spawn = multiprocessing.get_context("spawn")
    with servers.new_install() as install, Site() as site, ProcessPoolExecutor(1, spawn) as apart:
        install.add("tavily", latency=_LATENCY, monthly_limit=100_000)
        token = install.run("token", "quiet").stdout.strip()
        loud = servers.bowen(install, BOWEN_FETCH_ALLOW="127.0.0.1")
        quiet, small_url = replace(loud, token=token), site.add("/", page(5000))
        apart.submit(page, 1).result()  # starts the process

        async def measure() -> _Run:
            async with quiet.rest() as search:
                await load(search, fresh(20), 4)
                idle = await load(search, fresh(_IDLE_SEARCHES), 4, 0.05)
                with watch_memory(loud.pid) as memory:
                    calls = asyncio.wrap_future(apart.submit(run_flood, loud, flood))
                    busy, reads = await asyncio.gather(
                        load(search, itertools.takewhile(lambda _: not calls.done(), fresh(_MAX_SEARCHES)), 4, 0.05),
                        _read_until(lambda: calls.done() or not small_pages, quiet, small_url),
                    )
                return _Run(await calls, idle, busy, reads, memory)

        return asyncio.run(measure())


async def _read_until(done: Callable[[], bool], target: Target, url: str) -> list[Timed]:
    timings = []
    async with target.session() as http:
        while not done():
            await asyncio.sleep(0.5)
            began = time.monotonic()
            async with http.post("/api/v1/extract", json={"urls": [url], "cache": False}) as response:
                reply = await response.json()
            timings.append(Timed(began, time.monotonic() - began, reply["id"] if reply.get("results") else None))
    return timings


def _all(*results: Result) -> Result:
    return "; ".join(text for text, _ in results), all(passed for _, passed in results)


def _large_pages() -> Result:
    run = _run(Flood(20, 5_000_000, 20, {}))
    memory = f"{run.memory.growth:.0f} MB more", run.memory.growth < _MAX_GROWTH_MB
    return _all(memory, run.searches(), run.pages())


def _medium_pages() -> Result:
    run = _run(Flood(20, 500_000, 20, {}), small_pages=True)
    first, *rest = run.small_pages  # the first waits for its worker to start
    text = f"a 5 kB page took {first.seconds:.1f} s with a worker to start, then at most {slowest(rest):.2f} s"
    small = text, served(run.small_pages) == len(run.small_pages) and slowest(rest) < 1
    return _all(small, run.searches(), run.pages())


def _cut_in_time() -> Result:
    results = []
    for name, media_type in (("HTML", "text/html"), ("plain text", "text/plain")):
        fields = {"query": "why does clay crack", "max_chars": 20_000, "timeout": 10}
        [call] = _run(Flood(1, 3_500_000, 0, fields, media_type)).calls
        results.append((f"{name}: {call.pages} pages after {call.seconds:.1f} s", call.pages > 0 and call.seconds < 10))
    return _all(*results)


def _ten_times() -> Result:
    run = _run(Flood(200, 5_000_000, 60, {}))
    samples = run.memory.samples
    early, late = (max(half) - samples[0] for half in (samples[: len(samples) // 2], samples[len(samples) // 2 :]))
    memory = f"{early:.0f} MB more in the first half, {late:.0f} in the second"
    refused = sorted(call for call in run.calls if call.status == 429)
    named = sum(call.code == "too_many_calls" and call.retry_after for call in refused)
    wait = refused[len(refused) * 99 // 100].seconds if refused else 0
    refusals = f"{named:,} of {len(refused):,} refusals had a name and `Retry-After`, p99 {wait:.2f} s"
    return _all(
        (memory, late < 1.2 * early and run.memory.growth < _MAX_GROWTH_MB),
        (refusals, 0 < named == len(refused) and wait < 1),
        run.searches(max_ratio=math.inf),
        run.pages(),
    )


_QUIET = "no search fails or gains 1 s; p99 within 3x"
FAULTS: dict[str, tuple[str, str, Callable[[], Result]]] = {
    "large-pages": ("20 callers, each reading 20 pages of 5 MB", f"under 700 MB more; {_QUIET}", _large_pages),
    "medium-pages": ("The same with 500 kB pages", f"another client's small page within 1 s; {_QUIET}", _medium_pages),
    "cut-in-time": ("20 pages of 3.5 MB, with `max_chars` and `timeout: 10`", "pages, within 10 s", _cut_in_time),
    "reading-x10": (
        "200 callers, each reading 20 pages of 5 MB",
        "memory levels off; the rest are refused at once; no search fails or gains 1 s",
        _ten_times,
    ),
}
