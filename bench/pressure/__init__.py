"""The scenarios of `make faults` in which one caller, or the machine, puts a node under pressure."""

from collections.abc import Callable
from functools import partial

from bench.pressure import (
    cache_bytes,
    full_disk,
    open_files,
    paced_key,
    refusals,
    search_flood,
    slow_bodies,
    stalled_log,
)
from bench.pressure.common import Result

_LEVELS_OFF = "memory levels off; the rest are refused at once, by name"
FAULTS: dict[str, tuple[str, str, Callable[[], Result]]] = {
    "search-flood": (
        "One client searches with 500 callers, without pause",
        "another's searches all succeed, with p99 within 3x",
        search_flood.beside_a_flood,
    ),
    "slow-searches": ("One client keeps 20,000 slow searches coming", _LEVELS_OFF, search_flood.ten_times),
    "paced-key": (
        "One client queues 150 searches on a `5/s` key",
        "a client on either node waits under 1 s",
        paced_key.run,
    ),
    "cache-bytes": (
        "600 searches with ten 60 kB pages each",
        "within `cache.max_megabytes` in memory and in Redis",
        cache_bytes.run,
    ),
    "stalled-log": ("stderr is a pipe that nobody reads", "none fails; lines are dropped and counted", stalled_log.run),
    "full-disk": ("The disk is full for two minutes", "status says so; checks resume within a minute", full_disk.run),
    "slow-bodies": (
        "500 connections with no token send 1 MB, then a byte a second",
        "all are refused or cut; under 60 MB more",
        partial(slow_bodies.run, 500, 60),
    ),
    "slow-bodies-x10": (
        "The same with 5,000",
        "all are refused or cut; under 300 MB more",
        partial(slow_bodies.run, 5000, 300),
    ),
    "open-files": (
        "700 searches at once, with 1,024 open files",
        "503 with the cause; nothing is marked",
        open_files.run,
    ),
    "refusals": ("1,499 refused calls with long queries", "all are counted; under 2 MB of audit", refusals.run),
}
