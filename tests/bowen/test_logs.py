import asyncio
import json

import pytest
import structlog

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
        assert "\x1b[32minfo" in ours and ours.endswith(" path=/compat/t/[token]/searxng")


def test_a_line_is_written_by_the_time_its_event_loop_ends(capsys):
    async def speak():
        structlog.get_logger().info("last words")

    asyncio.run(speak())
    assert "last words" in capsys.readouterr().err
