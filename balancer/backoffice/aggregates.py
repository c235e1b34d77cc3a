"""Counts of searches that can be added together, latency percentiles included."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Self

# Each bin is a tenth wider than the last, so a percentile is within 5%. Stored histograms depend on both numbers.
_GROWTH = 1.1
_BINS = 141  # the last starts past ten minutes

SUMS = ("searches", "served", "failed", "cache_hits", "spend", "saved")


@dataclass(slots=True)
class Aggregates:
    searches: int = 0  # includes refused searches and those that the caller cancelled
    served: int = 0
    failed: int = 0
    cache_hits: int = 0
    spend: float = 0  # US dollars, like `saved`
    saved: float = 0  # what the cache hits would have cost
    latencies: list[int] = field(default_factory=lambda: [0] * _BINS, repr=False)

    @classmethod
    def sum_of(cls, parts: Iterable[Self]) -> Self:
        whole = [cls(), *parts]
        sums = {name: sum(getattr(part, name) for part in whole) for name in SUMS}
        return cls(**sums, latencies=list(map(sum, zip(*(part.latencies for part in whole), strict=True))))

    @property
    def success(self) -> float | None:
        """Served searches as a share of served plus failed ones, or None if there are neither."""
        return self.served / (self.served + self.failed) if self.served + self.failed else None

    @property
    def cache_rate(self) -> float | None:
        return self.cache_hits / self.searches if self.searches else None

    @property
    def p50(self) -> int | None:
        """The median latency in milliseconds."""
        return self._percentile(0.5)

    @property
    def p95(self) -> int | None:
        return self._percentile(0.95)

    def time(self, latency_ms: int) -> None:
        self.latencies[min(round(math.log(max(latency_ms, 1), _GROWTH)), _BINS - 1)] += 1

    def _percentile(self, share: float) -> int | None:
        if not (rank := math.ceil(sum(self.latencies) * share)):
            return None
        return round(_GROWTH ** next(at for at, seen in enumerate(accumulate(self.latencies)) if seen >= rank))
