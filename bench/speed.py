"""Bowen beside a bare handler and LiteLLM, on one simulated Tavily."""

import asyncio
import json
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import psutil

from bench import servers
from bench.cpu import ROUNDS, Work, cpu_ms
from bench.load import RESULTS, Target, Timed, fresh, load, repeated, served, slowest
from bench.memory import total_megabytes
from bench.report import Row
from tests.support.replies import initialize
from tests.support.services import eventually

_UNSEALED = "SELECT count(*) FROM bowen_balancer_searchlog WHERE position IS NULL"


def run(*, peer: bool) -> Iterator[Row]:
    yield _install_size()
    with ExitStack() as stack:
        install = stack.enter_context(servers.new_install(program=str(servers.BASE_INSTALL / "bin" / "bowen")))
        tavily = install.add("tavily", 4)
        tavily.record = False
        install.run("token", "other")  # prepares the data folder
        began = time.monotonic()
        bowen = servers.bowen(install, scheduler=True)
        reply = install.servers[0].search("tides", max_results=RESULTS).content
        started = time.monotonic() - began
        works = {
            "bare": Work(stack.enter_context(servers.bare(reply)), requests=repeated, searches=4000),
            "miss": Work(bowen),
            "hit": Work(bowen, requests=repeated),
            "sse": Work(bowen, "sse", searches=800),
            "mcp": Work(bowen, "mcp", searches=800),
            "latest": Work(bowen, "latest_mcp", searches=800),
        }
        eventually(lambda: install.sql(_UNSEALED) == [(0,)])  # by then the scheduler has run its frequent jobs
        if peer:
            began = time.monotonic()
            other = stack.enter_context(servers.litellm([[(tavily.url, key) for key in tavily.keys]]))
            assert served(_rest(other, 1, 1)) == 1
            other_started = time.monotonic() - began
            works["peer"] = Work(other, searches=200)
            yield _less(
                "Idle memory, all processes", total_megabytes(bowen.pid), total_megabytes(other.pid), "MB", 1.82
            )
            yield _less("From start to the first search", started, other_started, "s", 2)

        calls, rows = tavily.call_count, _audit_rows(install)
        before = _cpu_of_children(bowen)
        cpu = cpu_ms(works)
        _check_counts(install, works, tavily.call_count - calls, rows)
        ratio = cpu["miss"] / cpu["bare"]
        result = f"{cpu['miss']:.2f} ms; {ratio:.1f}x a bare handler's {cpu['bare']:.2f} ms"
        yield Row("The web process's CPU per REST search", result, "at most 5x", ratio <= 5)
        # Sealing comes later than its search, so all that the scheduler spent is shared out evenly.
        eventually(lambda: install.sql(_UNSEALED) == [(0,)])
        later = 1000 * (_cpu_of_children(bowen) - before) / (_audit_rows(install)[0] - rows[0])
        yield Row("The scheduler's CPU per search, counted below", f"{later:.2f} ms", "", True)
        cpu |= {name: cpu[name] + later for name, work in works.items() if work.target is bowen}
        if peer:
            yield _less("Memory after those searches", total_megabytes(bowen.pid), total_megabytes(other.pid), "MB", 1)
        for name, measure, times in (
            ("miss", "CPU per REST search, cache miss", 5),
            ("hit", "CPU per REST search, cache hit", 10),
            ("sse", "CPU per MCP search over SSE", 3),
            ("mcp", "CPU per MCP search over `/mcp`", 3),
            ("latest", "The same at revision 2026-07-28", 3),
        ):
            if peer:
                yield _less(measure, cpu[name], cpu["peer"], "ms", times)
            elif name != "miss":
                yield Row(measure, f"{cpu[name]:.2f} ms", "", True)
        if peer:
            tavily.behaviour.latency = 0.3
            yield _throughput(install, bowen, other)
        yield _stdio_start(install)


def _install_size() -> Row:
    [packages] = servers.BASE_INSTALL.glob("lib/*/site-packages")
    count = len(list(packages.glob("*.dist-info"))) - 1  # beside Bowen itself
    size = sum(file.stat().st_size for file in packages.rglob("*") if file.is_file() and file.suffix != ".pyc") / 2**20
    result = f"{count} packages, {size:.0f} MB without bytecode"
    return Row("The base install", result, "at most 202 MB", size <= 202)


def _cpu_of_children(target: Target) -> float:
    return float(sum(sum(each.cpu_times()[:2]) for each in psutil.Process(target.pid).children(recursive=True)))


def _less(measure: str, ours: float, theirs: float, unit: str, times: float) -> Row:
    result = f"{ours:.3g} {unit}; {theirs / ours:.1f}x less than LiteLLM's {theirs:.3g} {unit}"
    return Row(measure, result, f"{times}x less", theirs / ours >= times)


def _audit_rows(install: Any) -> tuple[int, int]:
    """All rows, and the calls that they account for."""
    ((rows, calls),) = install.sql("SELECT count(*), sum(json_array_length(attempts)) FROM bowen_balancer_searchlog")
    return rows, calls


def _check_counts(install: Any, works: dict[str, Work], upstream_calls: int, before: tuple[int, int]) -> None:
    """Every search has its row, every miss went upstream, and the rows account for every call."""
    counts = {name: work.searches * (ROUNDS + 1) for name, work in works.items()}
    rows, calls = (now - then for now, then in zip(_audit_rows(install), before, strict=True))
    misses = counts["miss"] + counts["sse"] + counts["mcp"] + counts["latest"]
    assert rows == misses + counts["hit"], f"{rows} audit rows"
    assert misses <= upstream_calls - counts.get("peer", 0) == calls <= misses * 1.01, f"{upstream_calls} calls"


def _rest(target: Target, count: int, at_once: int) -> list[Timed]:
    async def main() -> list[Timed]:
        async with target.rest() as search:
            return await load(search, fresh(count), at_once)

    return asyncio.run(main())


def _throughput(install: Any, bowen: Target, other: Target) -> Row:
    rows, _ = _audit_rows(install)
    ours, theirs = _rest(bowen, 10_000, 500), _rest(other, 1500, 500)
    assert _audit_rows(install)[0] - rows == len(ours)
    fast, slow = (
        served(each) / (max(one.ended for one in each) - min(one.began for one in each)) for each in (ours, theirs)
    )
    result = (
        f"{fast:.0f} a second, p99 {slowest(ours, 0.99):.2f} s, {len(ours) - served(ours)} errors; "
        f"{fast / slow:.1f}x LiteLLM's {slow:.0f}, p99 {slowest(theirs, 0.99):.1f} s"
    )
    return Row(
        "500 in flight, 300 ms upstream", result, "5x, with no error", fast >= 5 * slow and served(ours) == len(ours)
    )


def _stdio_start(install: Any) -> Row:
    def first_line(command: list[str]) -> float:
        began, pipe = time.monotonic(), subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, env=install.env, cwd=install.folder, bufsize=0
        ) as process:
            assert process.stdin and process.stdout
            process.stdin.write(json.dumps(initialize()).encode() + b"\n")
            assert b"serverInfo" in process.stdout.readline()
            return time.monotonic() - began

    python = str(servers.BASE_INSTALL / "bin" / "python")
    importing = [python, "-c", "import mcp.server, mcp.server.stdio; print('serverInfo', flush=True)"]
    pairs = [(first_line([install.program, "stdio"]), first_line(importing)) for _ in range(ROUNDS)]
    ours, floor = (statistics.median(each) for each in zip(*pairs, strict=True))
    result = f"{ours:.2f} s; {ours / floor:.1f}x the {floor:.2f} s of importing the MCP SDK"
    return Row("`bowen stdio`, to the reply to `initialize`", result, "at most 2x", ours <= 2 * floor)
