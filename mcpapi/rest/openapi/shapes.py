"""The bodies of the lean routes, which build plain dictionaries for speed. Tests hold real replies against these."""

from typing import Any, Literal, NotRequired

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12


class Attempt(TypedDict):
    provider: str
    outcome: str
    latency_ms: int
    detail: NotRequired[str]


class Problem(TypedDict):
    code: str
    message: str
    field: NotRequired[str]
    attempts: NotRequired[list[Attempt]]


class Failure(TypedDict):
    error: Problem


class Result(TypedDict):
    title: str
    url: str
    snippet: str
    published: str | None
    score: float
    providers: list[str]
    content: str | None


class Reply(TypedDict):
    id: str
    providers: list[str]
    partial: bool
    truncated: bool
    notes: list[str]
    latency_ms: int
    attempts: list[Attempt]


class SearchReply(Reply):
    query: str
    provider: str
    total_count: int
    results: list[Result]
    answer: str | None
    cached: bool
    stale: bool
    scene: NotRequired[str]
    model: NotRequired[str]


class Page(TypedDict):
    url: str
    title: str
    content: str


class UnreadPage(TypedDict):
    url: str
    error: str


class ReadingReply(Reply):
    results: list[Page]
    failed: list[UnreadPage]


class MapReply(Reply):
    urls: list[str]
    failed: list[UnreadPage]


class AnswerRequest(TypedDict):
    query: str
    provider: NotRequired[str]


class AnswerReply(TypedDict):
    ok: Literal[True]
    query: str
    answer: str | None
    sources: list[str]
    provider: str
    model: str | None
    format: str
    latencyMs: int
    id: str
    cached: bool
    notes: list[str]


class GatewayFailure(TypedDict):
    provider: str
    model: str | None
    error: str


class AnswerFailure(TypedDict):
    ok: Literal[False]
    error: str
    errors: list[GatewayFailure]


class ProviderTimeout(TypedDict):
    name: str
    timeoutMs: int


class Health(TypedDict):
    status: Literal["ok"]
    providerCount: int
    providers: NotRequired[list[ProviderTimeout]]


class Ready(TypedDict):
    status: Literal["ready"]


class ProviderStatus(TypedDict):
    name: str
    enabled: bool
    active_keys: int
    keyless: bool
    usable: bool


class CacheStatus(TypedDict):
    l1_hits: int
    l2_hits: int
    misses: int
    hit_rate: float
    items: int


class Status(TypedDict):
    status: Literal["ok", "degraded"]
    degraded: list[str]
    version: str
    uptime: int
    streams: int
    providers: list[ProviderStatus]
    cache: CacheStatus


class Tool(TypedDict):
    name: str
    description: str
    inputSchema: dict[str, Any]


class ToolList(TypedDict):
    tools: list[Tool]


@with_config(ConfigDict(json_schema_extra={"examples": [{"tool": "web_search", "input": {"query": "tides"}}]}))
class ToolCall(TypedDict):
    tool: str
    input: NotRequired[dict[str, Any]]


class ToolContent(TypedDict):
    type: Literal["json"]
    text: str


class ToolReply(TypedDict):
    content: list[ToolContent]
