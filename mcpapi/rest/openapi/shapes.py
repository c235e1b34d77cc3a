"""Body types for the `LeanView` routes, which build plain dicts for speed. Tests check real replies against them."""

from functools import cache
from types import GenericAlias, UnionType
from typing import Any, Literal, NotRequired, get_args

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from balancer.core import attempt, reply
from balancer.core.shape import served_fields
from providers.errors import Outcome


@cache
def body_of(kind: type[Any]) -> Any:
    """The type of the JSON object that a reply class is served as. A `ReplyPage` is a `Page` in the schema."""
    members: dict[str, Any] = {}
    for name, annotation, optional, nested in served_fields(kind):
        if nested:
            inner = body_of(get_args(annotation)[0])
            annotation = inner if isinstance(annotation, UnionType) else GenericAlias(list, inner)
        elif annotation is Outcome or (optional and annotation == str | None):
            annotation = str
        members[name] = NotRequired[annotation] if optional else annotation
    return TypedDict(kind.__name__.removeprefix("Reply"), members)  # type: ignore[operator]


Attempt: Any = body_of(attempt.Attempt)


class Problem(TypedDict):
    code: str
    message: str
    field: NotRequired[str]
    attempts: NotRequired[list[Attempt]]


class Failure(TypedDict):
    error: Problem


SearchReply: Any = body_of(reply.SearchReply)


class BatchReply(TypedDict):
    replies: list[SearchReply | Failure]


class GatewayRequest(TypedDict):
    query: str
    provider: NotRequired[str]


class GatewayReply(TypedDict):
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
    condition: str


class Fault(TypedDict):
    kind: str
    title: str
    detail: str
    since: str


class CacheStatus(TypedDict):
    l1_hits: int
    l2_hits: int
    misses: int
    hit_rate: float
    items: int


class DefaultSearch(TypedDict):
    served: bool
    reason: str | None
    message: str | None


class Status(TypedDict):
    status: Literal["ok", "degraded"]
    degraded: list[str]
    faults: list[Fault]
    search: DefaultSearch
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
