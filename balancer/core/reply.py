"""The one reply. Every interface formats this and nothing else."""

from dataclasses import dataclass, field
from typing import Any

from balancer.core.attempt import Attempt
from providers.errors import Outcome


@dataclass(slots=True)
class Result:
    """Shared between the cache and every reply that it serves: change a copy, never the result itself."""

    title: str
    url: str
    snippet: str
    published: str | None
    score: float
    providers: list[str]
    content: str | None = None

    def body(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "url": self.url,
            "snippet": self.snippet,
            "published": self.published,
            "score": self.score,
            "providers": self.providers,
            "content": self.content,
        }


@dataclass(slots=True)
class SearchResults:
    """What the providers gave for one request, whoever asked. This is what is cached."""

    results: list[Result]
    providers: list[str]
    answer: str | None = None
    model: str | None = None
    notes: list[str] = field(default_factory=list)
    partial: bool = False
    cost: float = 0
    truncated: bool = False


@dataclass(slots=True)
class SearchReply:
    id: str
    query: str
    providers: list[str]
    results: list[Result]
    answer: str | None = None
    model: str | None = None
    scene: str | None = None
    cached: bool = False
    stale: bool = False
    partial: bool = False
    truncated: bool = False
    notes: list[str] = field(default_factory=list)
    latency_ms: int = 0
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def provider(self) -> str:
        return self.providers[0]

    def body(self, *, attempts: bool = True) -> dict[str, Any]:
        body = {
            "id": self.id,
            "query": self.query,
            "provider": self.provider,
            "providers": self.providers,
            "total_count": len(self.results),
            "results": [result.body() for result in self.results],
            "answer": self.answer,
            "cached": self.cached,
            "stale": self.stale,
            "partial": self.partial,
            "truncated": self.truncated,
            "notes": self.notes,
            "latency_ms": self.latency_ms,
        }
        if self.scene:
            body["scene"] = self.scene
        if self.model:
            body["model"] = self.model
        if attempts:
            body["attempts"] = [each.public() for each in self.attempts if each.outcome is not Outcome.SKIPPED]
        return body
