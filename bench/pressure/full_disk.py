"""The data folder is on a small file system of the server's own, which is filled and later freed."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

from bench import servers
from bench.pressure.common import Result, faults_of, wrap_program
from tests.support.services import eventually

_SECONDS_FULL = 120
_ON_A_SMALL_DISK = """mkdir -p "$BOWEN_HOME"
exec unshare -rm sh -c 'mount -t tmpfs -o size=32m,mode=700 none "$BOWEN_HOME" && exec "$BOWEN" "$@"' sh "$@" """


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
            # Small writes can go on for a while in space that SQLite already has.
            for second in range(2 * _SECONDS_FULL):
                if second >= _SECONDS_FULL and "checks_late" in faults_of(server):
                    break
                with suppress(OSError):
                    while file.write(bytes(4096)):
                        pass
                refusal = server.search(f"tides {second}")
                time.sleep(1)
        said = faults_of(server)
        filler.unlink()
        freed = time.monotonic()
        eventually(lambda: server.http.get("/status").json()["status"] == "ok", 120)
        healed = time.monotonic() - freed
        serves, restarts = server.search("kilns").status_code == 200, server.log.count("will be started again")
    result = (
        f"status said {' and '.join(f'`{kind}`' for kind in said)}, and searches got {refusal.status_code}; "
        f"checks and searches were back {healed:.0f} s after it was freed; {restarts} restarts"
    )
    return result, said == ["disk_full", "checks_late"] and serves and healed < 60 and not restarts
