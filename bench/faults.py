"""`make faults`: breaks real processes under a steady load on two nodes. Exits with 1 if a requirement is not met."""

import asyncio
import itertools
import re
import shutil
import sqlite3
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from bench import pressure, reading_faults, servers
from bench.load import Target, Timed, fresh, load, served, slowest
from bench.report import Row, show
from tests.support.fleet import new_fleet
from tests.support.install import ADMIN_PASSWORD
from tests.support.services import eventually

_LATENCY = 0.1
_MAX_SEARCHES = 20_000

Result = tuple[str, bool]


@contextmanager
def _two_nodes(*, scheduler: bool = False, **fields: Any) -> Iterator[Any]:
    with tempfile.TemporaryDirectory(prefix="bowen-faults-") as folder, new_fleet(folder) as fleet:
        fleet.env |= {"BOWEN_TOKEN": servers.TOKEN, "BOWEN_DRAIN_DELAY": "1s"}
        fleet.tavily = fleet.add("tavily", latency=_LATENCY, **{"monthly_limit": 100_000} | fields)
        fleet.nodes = [fleet.node(scheduler=scheduler), fleet.node()]
        yield fleet


@contextmanager
def _load_on(*nodes: Any, stop: threading.Event | None = None) -> Iterator[list[Timed]]:
    """Eight callers a node, from a second before the block to a second after. The list is filled on leaving."""
    stop = stop or threading.Event()
    timings: list[Timed] = []

    async def on(node: Any) -> list[Timed]:
        async with Target(node.url, 0, servers.TOKEN).rest() as search:
            return await load(search, itertools.takewhile(lambda _: not stop.is_set(), fresh(_MAX_SEARCHES)), 8, 0.02)

    with ThreadPoolExecutor(len(nodes)) as threads:
        running = [threads.submit(asyncio.run, on(node)) for node in nodes]
        try:
            time.sleep(1)
            yield timings
            time.sleep(1)
        finally:
            stop.set()
        timings += [each for future in running for each in future.result()]


def _rows_match(install: Any, timings: list[Timed]) -> bool:
    """Every search that was answered has a row. The id is the primary key, so none can have two."""
    answered = {each.id.replace("-", "") for each in timings if each.id}
    try:
        eventually(lambda: answered <= {str(each).replace("-", "") for (each,) in install.audit("id")}, 30)
    except AssertionError:
        return False
    return True


def _degraded(node: Any) -> list[str]:
    parts: list[str] = node.http.get("/status").json()["degraded"]
    return parts


def _tally(timings: list[Timed]) -> str:
    return f"{len(timings) - served(timings)} of {len(timings):,} searches failed"


def _kill() -> Result:
    with _two_nodes() as fleet:
        with _load_on(fleet.nodes[1]) as survivor, _load_on(fleet.nodes[0]) as victim:
            time.sleep(2)
            fleet.nodes[0].process.kill()
        whole = _rows_match(fleet, survivor + victim)
    answered = f"{served(survivor + victim):,} answered, {'each with' if whole else 'some without'} its row"
    return f"{answered}; on the other node, {_tally(survivor)}", whole and served(survivor) == len(survivor)


def _sigterm() -> Result:
    with _two_nodes() as fleet:
        node, unready = fleet.nodes[0], threading.Event()
        fleet.tavily.behaviour.latency = 2.5  # longer than the node goes on listening
        with _load_on(fleet.nodes[1]) as other, _load_on(node, stop=unready) as timings:
            time.sleep(2)
            signalled = time.monotonic()
            node.process.terminate()
            eventually(lambda: node.http.get("/ready").status_code == 503)
            unready.set()  # as a load balancer would
        in_flight = sum(each.ended > signalled for each in timings)
        passed = in_flight > 0 and served(timings + other) == len(timings + other) and _rows_match(fleet, timings)
        return f"{in_flight} calls in flight; {_tally(timings + other)}", passed and node.process.wait(30) == 0


def _redis(fail: str, restore: str) -> Result:
    with _two_nodes(rate_limit="1000/s") as fleet:
        with _load_on(*fleet.nodes) as timings:
            getattr(fleet.redis, fail)()
            time.sleep(6)
            said = all(_degraded(node) == ["redis"] for node in fleet.nodes)
            getattr(fleet.redis, restore)()
            began = time.monotonic()
            eventually(lambda: not any(map(_degraded, fleet.nodes)))
            healed = time.monotonic() - began
        shared = [node.search("kilns").json()["cached"] for node in fleet.nodes] == [False, True]
    gained = slowest(timings) - _LATENCY
    result = f"{_tally(timings)}; the slowest gained {gained:.2f} s; shared again {healed:.1f} s after its return"
    return result, said and shared and served(timings) == len(timings) and gained <= 2


def _database_unavailable(
    install: Any, nodes: list[Any], seconds: int, fail: Callable[[], Any], restore: Callable[[], Any]
) -> Result:
    with _load_on(*nodes) as timings:
        fail()
        time.sleep(seconds)
        said = all(_degraded(node) == ["database"] for node in nodes)
        restore()
    whole = _rows_match(install, timings)
    rows = len(install.audit("id"))
    result = f"{_tally(timings)}; {rows:,} rows; the slowest took {slowest(timings):.2f} s"
    return result, said and whole and served(timings) == len(timings) == rows


def _postgres() -> Result:
    with _two_nodes() as fleet:
        return _database_unavailable(fleet, fleet.nodes, 30, fleet.postgres.stop, fleet.postgres.start)


def _sqlite() -> Result:
    with servers.new_install() as install:
        install.add("tavily", latency=_LATENCY, monthly_limit=100_000)
        nodes = [install.serve(), install.serve()]
        with closing(sqlite3.connect(install.home / "bowen.sqlite3", isolation_level=None, timeout=30)) as lock:
            return _database_unavailable(install, nodes, 10, partial(lock.execute, "BEGIN EXCLUSIVE"), lock.rollback)


def _no_audit() -> Result:
    with _two_nodes() as fleet:
        for home in fleet.folder.glob("node-*"):
            shutil.rmtree(home / "spool", ignore_errors=True)
            (home / "spool").write_text("a file in the way of the folder")
        with _load_on(*fleet.nodes) as timings:
            fleet.postgres.stop()
            time.sleep(3)
            refusal = fleet.nodes[0].search("kilns")
            fleet.postgres.start()
            eventually(lambda: not any(map(_degraded, fleet.nodes)))
        whole = _rows_match(fleet, timings)
        ((recorded,),) = fleet.sql("SELECT sum(jsonb_array_length(attempts)) FROM bowen_balancer_searchlog")
        error, calls = refusal.json()["error"], fleet.tavily.call_count
    refused = f"{len(timings) - served(timings):,} refused with {refusal.status_code} `{error['code']}`"
    result = f"{refused}; {recorded:,} of {calls:,} upstream calls are in rows"
    return result, whole and "spool" in error["message"] and recorded == calls


def _scheduler() -> Result:
    with _two_nodes(scheduler=True) as fleet:
        node = fleet.nodes[0]
        node.http.get("/admin/login/")
        form = {"username": "admin", "password": ADMIN_PASSWORD, "csrfmiddlewaretoken": node.http.cookies["bowen_csrf"]}
        node.http.post("/admin/login/", data=form)

        def says_late() -> bool:
            time.sleep(0.5)
            return bool(re.search("checks are late", node.http.get("/admin/").raise_for_status().text, re.IGNORECASE))

        def late_despite_restarts() -> bool:
            for child in node.children():
                child.kill()
            return says_late()

        eventually(lambda: fleet.tavily.checks and not says_late())
        with _load_on(*fleet.nodes) as timings:
            began = time.monotonic()
            eventually(late_despite_restarts, 120)
            late = time.monotonic() - began
        eventually(lambda: not says_late(), 120)
    return f"{_tally(timings)}; the admin said so after {late:.0f} s, until they were back", served(timings) == len(
        timings
    )


def _limits() -> Result:
    with _two_nodes(rate_limit="5/s", monthly_limit=60) as fleet:
        fleet.tavily.behaviour.rate = (5, 1.0)
        with _load_on(*fleet.nodes):
            time.sleep(18)
        calls = fleet.tavily.calls
    busiest = max(sum(0 <= other.at - call.at < 1 for other in calls) for call in calls)
    billed = sum(call.status == 200 for call in calls)
    return f"{billed} credits of 60; at most {busiest} calls in any second", billed <= 60 and busiest <= 5


def _wrong_key() -> Result:
    with _two_nodes() as fleet:
        with _load_on(*fleet.nodes) as timings:
            done = fleet.run(
                "serve", "--port", "0", "--metrics-port", "0", check=False, BOWEN_ENCRYPTION_KEYS="A" * 43 + "="
            )
        ((marked,),) = fleet.sql("SELECT count(*) FROM bowen_balancer_breaker WHERE standing != 'ok'")
    named = "BOWEN_ENCRYPTION_KEYS" in done.stderr
    ended = f"exit {done.returncode}, {'naming' if named else 'not naming'} the variable"
    result = f"{ended}; {marked} keys marked; {_tally(timings)}"
    return result, done.returncode == 1 and named and not marked and served(timings) == len(timings)


_REDIS = "none fails or gains 2 s; sharing resumes"
_DATABASE = "none fails; every row arrives once"
FAULTS: dict[str, tuple[str, str, Callable[[], Result]]] = {
    "kill": ("`kill -9` of a node", "one row each; the other serves on", _kill),
    "sigterm": ("SIGTERM", "no call in flight fails", _sigterm),
    "redis-killed": ("Redis killed for 6 s", _REDIS, partial(_redis, "stop", "start")),
    "redis-frozen": ("Redis frozen for 6 s", _REDIS, partial(_redis, "freeze", "thaw")),
    "postgres": ("PostgreSQL stopped for 30 s", _DATABASE, _postgres),
    "sqlite": ("SQLite locked for 10 s", _DATABASE, _sqlite),
    "no-audit": ("No database and no spool", "refused with the cause; none unrecorded", _no_audit),
    "scheduler": ("Worker and beat killed at every restart", "searches go on; checks show as late", _scheduler),
    "limits": ("One key at `5/s` with a limit of 60, over both nodes", "neither is exceeded", _limits),
    "wrong-key": ("A node with the wrong encryption key", "does not start; no key marked", _wrong_key),
    **reading_faults.FAULTS,
    **pressure.FAULTS,
}


def _rows(names: list[str]) -> Iterator[Row]:
    for name in names:
        fault, requirement, drill = FAULTS[name]
        result, passed = drill()
        yield Row(fault, result, requirement, passed)


if __name__ == "__main__":
    sys.exit(not show("Faults", _rows(sys.argv[1:] or list(FAULTS))))
