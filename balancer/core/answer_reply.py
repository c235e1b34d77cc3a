"""The reply of the `answer` operation, and the events in which it is streamed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from balancer.core.attempt import Attempt
from balancer.core.context_reply import ReplySource
from balancer.core.shape import HIDDEN, JsonBody


@dataclass(frozen=True)
class Citation(JsonBody):
    start: int
    """Where the sentence starts in the answer, in characters."""
    end: int
    """Where it ends, exclusive."""
    source: int
    """The `n` of a source."""
    supported: bool
    """The cited passages hold the sentence's numbers, names, quotations and code."""


@dataclass(frozen=True)
class TokenUsage(JsonBody):
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True, kw_only=True)
class AnswerReply(JsonBody):
    id: str
    query: str
    answer: str
    """The model's text, which cites sources by number."""
    provider: str | None = None
    """The model's provider. This and `model` are null when no model wrote the answer."""
    model: str | None = None
    citations: Sequence[Citation] = ()
    """Each sentence that cites a source."""
    sources: Sequence[ReplySource]
    """The evidence, as in the reply of `context`."""
    weak: bool = False
    """No page seems to answer."""
    cut_short: bool = False
    """The model stopped before the end of its answer."""
    usage: TokenUsage = TokenUsage()
    """The model's tokens."""
    cached: bool = False
    partial: bool = False
    notes: Sequence[str] = ()
    cost_usd: float = 0
    latency_ms: int = 0
    attempts: Sequence[Attempt] = ()
    providers: Sequence[str] = field(default=(), metadata=HIDDEN)  # the model's, then those of the search results
    stale: bool = field(default=False, metadata=HIDDEN)

    @property
    def urls(self) -> list[str]:
        return [source.url for source in self.sources]

    @property
    def outcome(self) -> str:
        """The outcome stored in the audit row."""
        if self.stale:
            return "stale"
        if self.weak or not self.sources:
            return "empty"
        return "partial" if self.partial or self.cut_short else "ok"


@dataclass(frozen=True)
class AnswerStart(JsonBody):
    """A stream's first event. It comes with the first text, so the model is settled."""

    id: str
    query: str
    provider: str | None
    model: str | None
    sources: Sequence[ReplySource]
    weak: bool = False


# A stream is one AnswerStart, pieces of text that add up to the answer, and then the whole reply.
AnswerEvent = AnswerStart | str | AnswerReply


def events_of(reply: AnswerReply) -> Iterator[AnswerEvent]:
    """The stream of a reply that is already whole."""
    yield AnswerStart(reply.id, reply.query, reply.provider, reply.model, reply.sources, reply.weak)
    yield reply.answer
    yield reply
