"""How well a key or provider has been doing lately."""

import math

_BLEND = 0.3
_UNTRIED_LATENCY = 0.3
_MIN_SUCCESS = 0.02
_FORGIVING_SECONDS = 60.0


class Score:
    """Moving averages of latency and success. Failures fade with time, so that an idle key is tried again."""

    __slots__ = ("_failed_at", "_failure", "in_flight", "latency")

    def __init__(self) -> None:
        self.latency: float | None = None
        self.in_flight = 0
        self._failure = 0.0
        self._failed_at = 0.0

    def success(self, now: float) -> float:
        if self._failure < 0.001:
            return 1.0
        faded = self._failure * math.exp(min(0.0, self._failed_at - now) / _FORGIVING_SECONDS)
        return max(1 - faded, _MIN_SUCCESS)

    def weight(self, now: float, usual_latency: float | None) -> float:
        """This key's selection weight. An untried key gets its provider's average latency, and so a normal share."""
        latency = self.latency or usual_latency or _UNTRIED_LATENCY
        return self.success(now) / (max(latency, 0.001) * (1 + self.in_flight))

    def record(self, succeeded: bool, now: float) -> None:
        self._failure = (1 - self.success(now)) * (1 - _BLEND) + (0 if succeeded else _BLEND)
        self._failed_at = now

    def took(self, seconds: float) -> None:
        self.latency = seconds if self.latency is None else self.latency + _BLEND * (seconds - self.latency)
