"""Server CPU for each search."""

import asyncio
import os
import statistics
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import psutil

from bench.load import Target, fresh, load, served

ROUNDS = 7

_AT_ONCE = 32


class Work(NamedTuple):
    target: Target
    interface: Literal["rest", "mcp", "latest_mcp", "sse"] = "rest"
    requests: Callable[[int], Iterable[dict[str, Any]]] = fresh
    searches: int = 1500


def cpu_ms(works: Mapping[str, Work]) -> dict[str, float]:
    """The median of several rounds, after one to warm up. The servers take turns, so that noise affects all alike."""
    rounds = [{name: asyncio.run(_round(work)) for name, work in works.items()} for _ in range(ROUNDS + 1)]
    return {name: statistics.median(each[name] for each in rounds[1:]) for name in works}


def paired_cpu_ms(first: Work, second: Work) -> tuple[float, float]:
    """The mean CPU a search of two servers that are loaded at once, on one core. They stay pinned to that core.

    A shared machine's speed varies more from one second to the next than the differences that this is meant to find.
    While both servers run on the same core, they see the same speed.
    """
    assert first.target.pid != second.target.pid, "one process's CPU time cannot be split between two loads"
    pin_to_one_core(first.target, second.target)

    async def both() -> tuple[float, float]:
        return await asyncio.gather(_round(first), _round(second))

    firsts, seconds = zip(*[asyncio.run(both()) for _ in range(ROUNDS + 1)][1:], strict=True)
    return statistics.mean(firsts), statistics.mean(seconds)


def pin_to_one_core(*targets: Target) -> None:
    """The threads and workers that the servers start later inherit the core."""
    core = max(os.sched_getaffinity(0))
    for target in targets:
        for thread in psutil.Process(target.pid).threads():
            with suppress(ProcessLookupError):  # the thread has just ended
                os.sched_setaffinity(thread.id, {core})


def total_cpu_seconds(pid: int) -> float:
    """Of a process and its workers, also those that have ended."""
    process = psutil.Process(pid)
    return float(sum(process.cpu_times()[:4]) + sum(sum(each.cpu_times()[:2]) for each in process.children()))


def extra_cpu(changed: Target, usual: Target) -> float:
    """How much more CPU a REST search costs on `changed` than on `usual`, as a fraction."""
    changed_ms, usual_ms = paired_cpu_ms(Work(changed), Work(usual))
    return changed_ms / usual_ms - 1


async def _round(work: Work) -> float:
    process = psutil.Process(work.target.pid)
    async with getattr(work.target, work.interface)() as search:
        before = sum(process.cpu_times()[:2])
        timings = await load(search, work.requests(work.searches), _AT_ONCE)
        spent = sum(process.cpu_times()[:2]) - before
    assert served(timings) == work.searches, f"only {served(timings)} of {work.searches} replies were right"
    return 1000 * spent / work.searches


def megabytes(target: Target) -> float:
    return psutil.Process(target.pid).memory_info().rss / 2**20
