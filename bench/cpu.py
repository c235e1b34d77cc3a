"""Server CPU for each search."""

import asyncio
import statistics
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

import psutil

from bench.load import Target, fresh, load, served

ROUNDS = 7

_AT_ONCE = 32
_SHORT_ROUNDS, _SEARCHES_A_SHORT_ROUND = 50, 200


class Work(NamedTuple):
    target: Target
    interface: Literal["rest", "mcp", "latest_mcp", "sse"] = "rest"
    requests: Callable[[int], Iterable[dict[str, Any]]] = fresh
    searches: int = 1500


def cpu_ms(works: Mapping[str, Work]) -> dict[str, float]:
    """The median of several rounds, after one to warm up. They take turns, so that noise falls on all alike."""
    return {name: statistics.median(each) for name, each in _rounds(works, ROUNDS).items()}


def mean_cpu_ms(works: Mapping[str, Work]) -> dict[str, float]:
    """For small differences: over many short rounds, a change in the machine's speed falls on all alike."""
    short = {name: work._replace(searches=_SEARCHES_A_SHORT_ROUND) for name, work in works.items()}
    return {name: statistics.mean(each) for name, each in _rounds(short, _SHORT_ROUNDS).items()}


def _rounds(works: Mapping[str, Work], count: int) -> dict[str, list[float]]:
    rounds = [{name: asyncio.run(_round(work)) for name, work in works.items()} for _ in range(count + 1)]
    return {name: [each[name] for each in rounds[1:]] for name in works}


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
