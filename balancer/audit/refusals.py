"""Counts the refused calls that get no audit row of their own."""

from collections import Counter

import orjson

from balancer.audit.rows import Row, new_id
from balancer.core.errors import ErrorCode, SearchError

ROWS_A_MINUTE = 60  # per client
CHARS_A_MINUTE = 20_000  # per client, counting queries and options
COUNT_OPTION = "refused_calls"  # where a summary row keeps its count
MINUTES_KEPT = 60  # of the counts of early refusals


class RefusalCounter:
    """Limits the audit rows for refused calls. Those over the limit are only counted, and stored as summary rows."""

    def __init__(self) -> None:
        self._minute = 0
        self._rows: Counter[str] = Counter()
        self._chars: Counter[str] = Counter()
        self._counts: Counter[tuple[str, ...]] = Counter()

    def has_room(self, client: str, now: float) -> bool:
        """Whether the client's next refusal may have a row. If so, pass the row to `stored`; else call `count`."""
        if (minute := int(now // 60)) != self._minute:
            self._minute = minute
            self._rows.clear()
            self._chars.clear()
        return self._rows[client] < ROWS_A_MINUTE and self._chars[client] < CHARS_A_MINUTE

    def stored(self, client: str, row: Row) -> None:
        self._rows[client] += 1
        self._chars[client] += len(row.query) + len(row.options)

    def count(self, client: str, owners: str, interface: str, operation: str, outcome: str, code: str) -> None:
        self._counts[client, owners, interface, operation, outcome, code] += 1

    def take_summaries(self, now: float) -> list[Row]:
        """A row for each kind of refusal that was counted since the last call."""
        counts, self._counts = self._counts, Counter()
        return [_summary(now, count, *kind) for kind, count in counts.items()]


def _summary(
    now: float, count: int, client: str, owners: str, interface: str, operation: str, outcome: str, code: str
) -> Row:
    return Row(
        id=new_id(now),
        created_at=now,
        client=client,
        end_user="",
        run="",
        address="",
        door=interface,
        operation=operation,
        query="",
        options=orjson.dumps({COUNT_OPTION: count}).decode(),
        outcome=outcome,
        error=f"{code}: {count:,} more calls were refused, and only counted.",
        owners=owners,
    )


class EarlyRefusals:
    """Counts the calls that this process refuses before they reach the audit, such as those with a wrong token."""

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
