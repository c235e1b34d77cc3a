"""Why a key or an engine is cooling down, and until when."""

from collections.abc import Callable

from balancer.routing.breaker import later_than
from providers.errors import Outcome

# Cooldown seconds by outcome, when the provider gives no retry time. A key out of quota waits for its reset instead.
DEFAULT_COOLDOWNS = {Outcome.INVALID: 3600.0, Outcome.BLOCKED: 600.0, Outcome.RETIRED: 3600.0, Outcome.THROTTLED: 1.0}
_MAX_BACKOFF = 300.0
_MAX_THROTTLE = 86400.0


class Cooldown:
    """A pause in the use of a key or provider that was rejected, spent or throttled.

    Once a cooldown is over the state stays as it is, and calls go one at a time until one succeeds.
    """

    def __init__(self, on_change: Callable[[], None] = lambda: None) -> None:
        self.state = Outcome.OK
        self.reason = ""
        self.until = 0.0
        self.changed_at = 0.0
        self._repeats = 0
        self._on_change = on_change

    @property
    def ok(self) -> bool:
        return self.state is Outcome.OK

    def start(self, state: Outcome, reason: str, seconds: float, began: float, now: float) -> None:
        """Starts a cooldown after the provider refused a call. `began` is when that call started."""
        if state is Outcome.THROTTLED:
            # Calls that were already in flight at the first refusal do not count as repeats of it.
            if self.state is Outcome.THROTTLED and began >= self.until:
                self._repeats = min(self._repeats + 1, 16)
            backoff = min(max(seconds, 1) * 2**self._repeats, _MAX_BACKOFF) if self._repeats else 0
            seconds = min(max(seconds, backoff), _MAX_THROTTLE)
        if now + seconds > self.until:
            self.state, self.reason, self.until = state, reason, now + seconds
            self._changed(now)

    def succeed(self, began: float, now: float) -> None:
        if not self.ok and began >= self.until:
            self.state, self.reason, self.until, self._repeats = Outcome.OK, "", 0.0, 0
            self._changed(now)

    def adopt(self, state: Outcome, reason: str, until: float, changed_at: float) -> None:
        """Takes the state that another process or an operator stored, if it is newer."""
        if changed_at <= self.changed_at:
            return
        self.changed_at = changed_at
        if state is Outcome.OK:
            self.state, self.reason, self.until, self._repeats = state, "", 0.0, 0
        elif until >= self.until:
            self.state, self.reason, self.until = state, reason, until
        else:
            self._changed(changed_at)  # the longer cooldown stands, and is stored again

    def _changed(self, now: float) -> None:
        self.changed_at = later_than(self.changed_at, now)
        self._on_change()
