"""Logs go to stderr, one line an event: coloured for people, JSON in production."""

import atexit
import logging
import os
import re
import sys
from typing import Any

import structlog
from structlog.dev import Column, ConsoleRenderer, LogLevelColumnFormatter
from structlog.typing import EventDict, Processor

from balancer.core.log_writer import STDERR

_TOKENS = re.compile(r"(?<=/compat/t/)[^/\s'\"]+|\bbw[acpr]?-[\w-]{20,}|(?<=session_id=)[\w-]+")


def configure_logs(*, as_json: bool, level: str) -> None:
    render: Processor = structlog.processors.JSONRenderer(ensure_ascii=False) if as_json else _console_renderer()
    steps: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        structlog.processors.format_exc_info,
        _make_safe,
    ]
    STDERR.on_recovery = lambda count: structlog.get_logger().warning("Log lines were dropped", count=count)
    atexit.register(STDERR.wait_until_written)
    structlog.configure(
        processors=[*steps, render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _Lines(),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler(STDERR)
    drop_meta = structlog.stdlib.ProcessorFormatter.remove_processors_meta
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processors=[drop_meta, *steps, render]))
    # Libraries stay at this level whatever Bowen's is: their debug lines hold whole requests.
    handler.setLevel(logging.WARNING)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)  # Python would write them to stderr itself, and could block
    logging.getLogger("django.request").setLevel(logging.ERROR)
    # While Redis is unavailable, which Bowen reports once, these print a traceback for every retry.
    for name in ("channels_redis", "kombu", "celery.worker.consumer"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


def _console_renderer() -> ConsoleRenderer:
    coloured = not os.environ.get("NO_COLOR") and sys.platform != "win32"
    styles = ConsoleRenderer.get_default_column_styles(coloured)
    columns = [
        Column("timestamp", lambda key, value: f"{styles.timestamp}{value}{styles.reset}"),
        Column("level", LogLevelColumnFormatter(ConsoleRenderer.get_default_level_styles(coloured), styles.reset)),
        Column("event", lambda key, value: f"{styles.bright}{value}{styles.reset}"),
        Column("", lambda key, value: f"{key}={value}"),  # no colour codes, which would keep grep from finding it
    ]
    return ConsoleRenderer(columns=columns, sort_keys=False)


class _Lines:
    """The minimal logger that structlog needs. It writes each line to the non-blocking stderr writer."""

    def info(self, line: str) -> None:
        STDERR.write(f"{line}\n")

    debug = warning = error = critical = info


def _make_safe(_logger: Any, _level: str, event: EventDict) -> EventDict:
    for name, value in event.items():
        if isinstance(value, str):
            if not value.isprintable() and name != "exception":
                event[name] = value = repr(value)[1:-1]
            if "/compat/t/" in value or "bw" in value or "session_id=" in value:
                event[name] = _TOKENS.sub("[token]", value)
    return event
