"""Records refused tokens: each is counted, and the log gets at most one line in ten seconds."""

import math
import threading

import structlog

from balancer.audit import refused_access
from balancer.core import metrics

_LOG_EVERY = 10.0

log = structlog.get_logger(__name__)


class WrongTokens:
    def __init__(self) -> None:
        self._lock = threading.Lock()  # management views run in threads
        self._logged_at, self._not_logged = -math.inf, 0

    def note(self, address: str, now: float) -> None:
        metrics.WRONG_TOKENS.inc()
        refused_access.note("token", address)
        with self._lock:
            self._not_logged += 1
            if 0 <= now - self._logged_at < _LOG_EVERY:
                return
            count, self._logged_at, self._not_logged = self._not_logged, now, 0
        log.warning("A wrong, expired or revoked token was refused", address=address, since_last_line=count)


wrong_tokens = WrongTokens()
