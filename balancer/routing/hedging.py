"""When a call counts as slow, and how many hedges may be started."""

from bisect import bisect_left, insort
from collections import deque

_LATENCIES = 100
_NO_HISTORY = 3.0
_FLOOR = 0.3
_WINDOW_SECONDS = 10
_SPARE_HEDGES = 5


class LatencyHistory:
    """The latencies of one provider's last hundred successful calls of one kind, such as one search depth."""

    def __init__(self) -> None:
        self._latencies: deque[float] = deque()
        self._ordered: list[float] = []
        self.slow = _NO_HISTORY

    def add(self, seconds: float) -> None:
        ordered = self._ordered
        if len(ordered) == _LATENCIES:
            del ordered[bisect_left(ordered, self._latencies.popleft())]
        self._latencies.append(seconds)
        insort(ordered, seconds)
        self.slow = max(_FLOOR, 3 * ordered[len(ordered) // 2], 1.5 * ordered[(len(ordered) - 1) * 9 // 10])


class HedgeBudget:
    """Limits hedges: in any ten seconds, to a tenth of the other calls, plus five."""

    def __init__(self) -> None:
        self._calls: deque[float] = deque()
        self._hedges: deque[float] = deque()

    def count_call(self, now: float) -> None:
        _forget(self._calls, now)
        self._calls.append(now)

    def allows(self, now: float) -> bool:
        _forget(self._calls, now)
        _forget(self._hedges, now)
        return len(self._hedges) < len(self._calls) // 10 + _SPARE_HEDGES

    def count_hedge(self, now: float) -> None:
        self._hedges.append(now)


def _forget(times: deque[float], now: float) -> None:
    while times and times[0] <= now - _WINDOW_SECONDS:
        times.popleft()
