"""Counts the calls that this process refuses before they reach the audit, such as those with a wrong token."""

from collections import Counter

from balancer.core.errors import ErrorCode, SearchError

MINUTES_KEPT = 60


class EarlyRefusals:
    def __init__(self) -> None:
        self._by_minute: dict[int, Counter[ErrorCode]] = {}

    def note(self, error: SearchError, now: float) -> None:
        """Counts the error, unless the audit has it."""
        if error.call_id:
            return
        if (minute := int(now // 60)) not in self._by_minute:
            self._by_minute = self._recent(minute) | {minute: Counter()}
        self._by_minute[minute][error.code] += 1

    def counts(self, now: float) -> Counter[ErrorCode]:
        return sum(self._recent(int(now // 60)).values(), Counter())

    def _recent(self, minute: int) -> dict[int, Counter[ErrorCode]]:
        return {at: counts for at, counts in self._by_minute.items() if 0 <= minute - at < MINUTES_KEPT}
