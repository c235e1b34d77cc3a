"""The admin with a million audit rows against ten thousand: two real servers, asked in turn."""

import random
import re
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil

from bench.report import Row, show
from bench.servers import new_install
from tests.support.install import ADMIN_PASSWORD

FEW, MANY = 10_000, 1_000_000

_ROUNDS = 11
_MONTH = 30 * 86400
_AUDIT = "/admin/bowen_balancer/searchlog/"
_MAX_GROWTH_MB = 10


def run() -> list[tuple[str, str, str, bool]]:
    last_week = time.strftime("%Y-%m-%dT%H:%M", time.gmtime(time.time() - 7 * 86400))
    pages = {
        "Dashboard, a day": "/admin/",
        "Dashboard, a month": "/admin/?span=month",
        "Audit": _AUDIT,
        "Audit by client and time": f"{_AUDIT}?client=support-bot&until={last_week}",
        "Audit by end user": f"{_AUDIT}?end_user=ada",
        "Audit by outcome": f"{_AUDIT}?outcome=refused",
        "Audit by provider": f"{_AUDIT}?provider=firecrawl",
        "Audit by common text": f"{_AUDIT}?text=kiln",
        "Audit by text in 1,000 old rows": f"{_AUDIT}?text=merger",
        "Audit by a provider in 1,000 old rows": f"{_AUDIT}?provider=retired",
    }
    with ExitStack() as stack:
        installs = [stack.enter_context(_install_with(count)) for count in (FEW, MANY)]
        servers = [install.servers[0] for install in installs]
        rows = [_compare(name, path, servers) for name, path in pages.items()]
        rows.append(_compare("Audit by text that no row holds", f"{_AUDIT}?text=absent", servers, full=False))
        return [*rows, _export(servers), _verify(installs)]


def fill(count: int) -> None:
    """A month of simulated searches, stored and rolled up as real ones are. Runs in the install's own process."""
    from balancer.audit.rows import new_id, store_rows
    from balancer.backoffice.rollups import roll_up
    from bowen.demo.history import invent_search

    rng, now = random.Random(1), time.time()
    clients = ("research-agent", "support-bot", "code-review", "open-webui")
    kinds = [invent_search(now, rng.choice(clients), now, {}, rng)[0] for _ in range(1000)]
    kinds[::50] = [row._replace(outcome="refused") for row in kinds[::50]]
    for first in range(0, count, 5000):
        times = (now - _MONTH * (1 - number / count) for number in range(first, min(first + 5000, count)))
        rows = [rng.choice(kinds)._replace(id=new_id(at), created_at=at) for at in times]
        if first == 0:
            rows[::5] = [row._replace(query=f"{row.query} merger", called=",retired,") for row in rows[::5]]
        store_rows(rows)
        roll_up()


@contextmanager
def _install_with(count: int) -> Iterator[Any]:
    with new_install() as install:
        install.add("tavily", keys=3)
        server = install.serve()
        code = f"from bench.console import fill; fill({count})"
        filler = install.launch("shell", "--no-imports", "-c", code, PYTHONPATH=str(Path(__file__).parents[1]))
        if filler.process.wait():
            raise RuntimeError(filler.log)
        server.http.get("/admin/login/")
        login = {"username": "admin", "password": ADMIN_PASSWORD}
        server.http.post("/admin/login/", data={**login, "csrfmiddlewaretoken": server.http.cookies["bowen_csrf"]})
        yield install


def _compare(name: str, path: str, servers: list[Any], *, full: bool = True) -> Row:
    def seconds(server: Any) -> float:
        began = time.perf_counter()
        page = server.http.get(path).raise_for_status()
        taken = time.perf_counter() - began
        if full != ("<canvas" in page.text or 'rel="next"' in page.text):
            raise RuntimeError(f"{path} should be {'a full' if full else 'an empty'} page")
        return taken

    rounds = [[seconds(server) for server in servers] for _ in range(_ROUNDS + 1)][1:]
    few, many = map(statistics.median, zip(*rounds, strict=True))
    result = f"{many / few:.2f}× ({many * 1000:.0f} ms against {few * 1000:.0f} ms)"
    return Row(name, result, "at most 2×", many <= 2 * few)


def _export(servers: list[Any]) -> Row:
    few, many = (_export_growth(server, count) for server, count in zip(servers, (FEW, MANY), strict=True))
    result = f"{many:.1f} MB for {MANY:,} rows, {few:.1f} MB for {FEW:,}"
    requirement = f"within {_MAX_GROWTH_MB} MB of each other"
    return Row("Memory that a CSV export adds to the server", result, requirement, many - few <= _MAX_GROWTH_MB)


def _verify(installs: list[Any]) -> Row:
    (few, _), (many, seconds) = (_verify_peak(each, count) for each, count in zip(installs, (FEW, MANY), strict=True))
    result = f"{many:.0f} MB and {seconds:.0f} s for {MANY:,} rows, {few:.0f} MB for {FEW:,}"
    requirement = f"within {_MAX_GROWTH_MB} MB of each other"
    return Row("`bowen audit verify`", result, requirement, many - few <= _MAX_GROWTH_MB)


def _verify_peak(install: Any, count: int) -> tuple[float, float]:
    """Its most memory, and its time."""
    install.launch("audit", "seal").process.wait()
    began, command = time.monotonic(), install.launch("audit", "verify")
    process, peak = psutil.Process(command.process.pid), 0
    while command.process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    verified = re.search(r"intact\. Rows: ([\d,]+)", command.log)
    if not verified or int(verified[1].replace(",", "")) < count:
        raise RuntimeError(command.log)
    return peak / 1e6, time.monotonic() - began


def _export_growth(server: Any, count: int) -> float:
    process, lines = psutil.Process(server.process.pid), 0
    peak = before = process.memory_info().rss
    with server.http.stream("GET", f"{_AUDIT}export/?format=csv") as download:
        for chunk in download.raise_for_status().iter_bytes():
            lines += chunk.count(b"\n")
            peak = max(peak, process.memory_info().rss)
    if lines != count + 1:
        raise RuntimeError(f"the export has {lines:,} lines for {count:,} rows")
    return float(peak - before) / 1e6


if __name__ == "__main__":
    sys.exit(not show("The admin at a million audit rows", run()))
