"""What reading gives back. Every interface formats these and nothing else."""

from dataclasses import dataclass, field
from typing import Any

from balancer.core.attempt import Attempt
from providers.errors import Outcome
from providers.reading import Failure, Page


@dataclass(slots=True)
class ReadingReply:
    id: str = ""
    results: list[Page] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)
    providers: list[str] = field(default_factory=list)  # those that gave a page
    partial: bool = False  # time or a budget ran out
    truncated: bool = False
    notes: list[str] = field(default_factory=list)
    latency_ms: int = 0
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def urls(self) -> list[str]:
        return [page.url for page in self.results]

    def body(self) -> dict[str, Any]:
        return {
            "id": self.id,
            **self._found(),
            "failed": [{"url": each.url, "error": each.error} for each in self.failed],
            "providers": self.providers,
            "partial": self.partial,
            "truncated": self.truncated,
            "notes": self.notes,
            "latency_ms": self.latency_ms,
            "attempts": [each.public() for each in self.attempts if each.outcome is not Outcome.SKIPPED],
        }

    def _found(self) -> dict[str, Any]:
        return {"results": [{"url": page.url, "title": page.title, "content": page.content} for page in self.results]}


@dataclass(slots=True)
class MapReply(ReadingReply):
    def _found(self) -> dict[str, Any]:
        return {"urls": self.urls}
