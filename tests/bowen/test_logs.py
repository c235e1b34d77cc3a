import json
import os

import pytest

from balancer.core import faults
from balancer.core.log_writer import MAX_BYTES, LogWriter
from balancer.core.machine import MachineWatch
from balancer.models import Token
from bowen.logs import _make_safe
from tests.support.observed import sample

LOG = r"""
import logging, structlog
structlog.get_logger().info("one\nline", path="/compat/t/hunter2/searxng")
logging.getLogger("library").warning("at /compat/t/hunter2/x\n\x1b[2J")
"""


@pytest.mark.parametrize("env", [{"NO_COLOR": ""}, {"ENV": "production"}], ids=["coloured", "json"])
def test_an_event_is_one_line_on_stderr_with_no_token(install, env):
    done = install.run("shell", "--no-imports", "-c", LOG, **env)

    ours, theirs = done.stderr.splitlines()
    assert (done.stdout, "hunter2" in done.stderr, "\x1b[2J" in theirs) == ("", False, False)
    if "ENV" in env:
        assert json.loads(ours).items() >= {"level": "info", "path": "/compat/t/[token]/searxng"}.items()
    else:
        assert "\x1b[32m" in ours and " path=/compat/t/[token]/searxng" in ours


@pytest.mark.parametrize("prefix", ["bw-", *Token.Kind.values])
def test_every_kind_of_token_is_masked(prefix):
    assert _make_safe(None, "info", {"event": f"got {prefix}{'a_' * 22} twice"}) == {"event": "got [token] twice"}


async def test_a_pipe_that_nobody_reads_costs_lines_and_never_blocks(tmp_path):
    reader, descriptor = os.pipe()
    writer, recoveries = LogWriter(descriptor), []
    writer.on_recovery = recoveries.append
    watch, counted = MachineWatch(tmp_path, writer), sample("bowen_log_lines_dropped_total")
    line = "x" * 999 + "\n"

    for _ in range(6000):
        writer.write(line)
    await watch.check()

    assert 6000 - MAX_BYTES // 1000 - 70 <= writer.dropped <= 6000 - MAX_BYTES // 1000  # a pipe holds 64 KiB
    assert sample("bowen_log_lines_dropped_total") - counted == writer.dropped
    assert [fault.kind for fault in faults.current()] == ["log_stalled"]

    with os.fdopen(reader, "rb") as pipe:
        kept = 6000 - writer.dropped
        assert pipe.read(kept * 1000) == line.encode() * kept
    assert writer.wait_until_written(60)
    await watch.check()
    assert (sum(recoveries), faults.current()) == (writer.dropped, [])

    writer.write("to a pipe that is closed\n")
    assert writer.wait_until_written(60) and writer.stalled
    os.close(descriptor)
