"""Keeps the failure of one key, sink, channel or step from stopping the rest of a job."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import structlog
from cachetools import TTLCache
from django.db import InterfaceError, OperationalError

_logged: TTLCache[tuple[str, str], bool] = TTLCache(maxsize=1000, ttl=600)  # jobs run every few seconds
_lock = threading.Lock()

log = structlog.get_logger(__name__)


@contextmanager
def isolated(part: str) -> Iterator[None]:
    """Logs an error of the block and goes on. An outage of the database still ends the job, as no part can work."""
    try:
        yield
    except (InterfaceError, OperationalError):
        raise
    except Exception as error:
        cause = type(error).__name__  # its text could hold a key
        with _lock:
            is_new = (part, cause) not in _logged
            _logged.setdefault((part, cause), True)
        if is_new:
            log.error("Part of a scheduled job failed, and the rest goes on", part=part, cause=cause)
