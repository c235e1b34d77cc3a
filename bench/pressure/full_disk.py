"""The data folder is on a small file system of the server's own, which is filled and later freed."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from bench import servers
from bench.pressure.common import Result, faults_of, wrap_program
from tests.support.services import eventually

_SECONDS_FULL = 120
_LATE_AFTER = 60
_ON_A_SMALL_DISK = """mkdir -p "$BOWEN_HOME"
exec unshare -rm sh -c 'mount -t tmpfs -o size=32m,mode=700 none "$BOWEN_HOME" && exec "$BOWEN" "$@"' sh "$@" """
_HEARTBEAT_AGE = """import sqlite3, sys
age = "SELECT (julianday('now') - julianday(at)) * 86400 FROM bowen_balancer_heartbeat WHERE job = ?"
print(sqlite3.connect(sys.argv[1]).execute(age, sys.argv[2:]).fetchone()[0])"""


def _seconds_since_checks_ran(pid: int, home: Path) -> float:
    inside = ["nsenter", "--target", str(pid), "--user", "--mount", "--preserve-credentials"]
    command = [*inside, sys.executable, "-c", _HEARTBEAT_AGE, str(home / "bowen.sqlite3"), "checks"]
    return float(subprocess.check_output(command))


def run() -> Result:
    if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
        return "not run: this machine allows no private mount (`unshare -rm`)", False
    with servers.new_install() as install:
        tavily = install.add("tavily")
        wrap_program(install, _ON_A_SMALL_DISK)
        server = install.serve(scheduler=True)
        eventually(lambda: tavily.checks)
        filler = Path(f"/proc/{server.process.pid}/root{install.home}/filler")
        with filler.open("wb", buffering=0) as file:
            for second in range(_SECONDS_FULL):
                with suppress(OSError):
                    while file.write(bytes(4096)):
                        pass
                refusal = server.search(f"tides {second}")
                time.sleep(1)
        # Small writes can go on in space that SQLite already has, so the checks may never have stopped.
        said, age = faults_of(server), _seconds_since_checks_ran(server.process.pid, install.home)
        filler.unlink()
        freed = time.monotonic()
        eventually(lambda: server.http.get("/status").json()["status"] == "ok", 120)
        eventually(lambda: _seconds_since_checks_ran(server.process.pid, install.home) < time.monotonic() - freed, 120)
        healed = time.monotonic() - freed
        serves, restarts = server.search("kilns").status_code == 200, server.log.count("will be started again")
    result = (
        f"status said {' and '.join(f'`{kind}`' for kind in said)}, and searches got {refusal.status_code}; "
        f"checks had last run {age:.0f} s before; both were back {healed:.0f} s after it was freed; {restarts} restarts"
    )
    is_truthful = (
        age > _LATE_AFTER if "checks_late" in said else age < _LATE_AFTER + 5
    )  # status looks every few seconds
    return result, "disk_full" in said and is_truthful and serves and healed < 60 and not restarts
