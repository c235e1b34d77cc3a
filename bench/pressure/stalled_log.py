"""The server's standard error is a pipe that is open, and never read."""

import os
import time
from contextlib import suppress

from balancer.core.log_writer import MAX_LINES
from bench import servers
from bench.load import repeated
from bench.pressure.common import Result, ask_all, faults_of, metric, target_of, wrap_program
from tests.support.services import eventually

_SEARCHES = MAX_LINES + 2000


def run() -> Result:
    with servers.new_install() as install:
        install.add("tavily")
        os.mkfifo(pipe := install.folder / "log")
        wrap_program(install, 'exec "$BOWEN" "$@" 2>log')
        with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as reader:
            server = install.serve()
            answers = ask_all(target_of(server, servers.TOKEN), repeated(_SEARCHES), 16)
            time.sleep(2.5)  # for the node's next look at its log
            said, dropped = faults_of(server), metric(server, "bowen_log_lines_dropped_total")
            read = bytearray()

            def caught_up() -> bool:
                with suppress(BlockingIOError):
                    read.extend(reader.readall() or b"")
                return b"A fault has ended" in read

            eventually(caught_up)
    failed, logged = sum(each.status != 200 for each in answers), read.count(b"outcome=ok")
    result = f"{failed} of {_SEARCHES:,} searches failed; {logged:,} were logged, and {dropped:,.0f} lines dropped"
    return result, not failed and said == ["log_stalled"] and 0 < _SEARCHES - logged <= dropped
