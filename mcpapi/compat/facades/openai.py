"""OpenAI's models and Chat Completions, where every model searches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from balancer.core.answer_reply import AnswerReply, AnswerStart
from balancer.core.context_reply import ReplySource
from balancer.core.errors import ErrorCode, SearchError
from balancer.routing.writers import model_names
from mcpapi.compat.facades.answering import AnswerFacade, asked_model, conversation, model_name, nested, search_tool
from mcpapi.compat.facades.facade import notes_field
from mcpapi.rest.streams import sse

_CONTEXT_CHARS = {"low": 2000, "medium": None, "high": 12_000}
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_SNIPPET_CHARS = 300


class OpenAIFacade(AnswerFacade):
    interface = "openai"

    def error_body(self, error: SearchError, message: str) -> object:
        kind = _ERROR_TYPES.get(error.status, "invalid_request_error" if error.status < 500 else "server_error")
        param = self.field_names.get(error.field or "", error.field)
        return {"error": {"message": message, "type": kind, "param": param, "code": error.code}}

    def name_end_user(self, given: Mapping[str, Any]) -> None:
        user = given.get("safety_identifier") or given.get("user")
        if isinstance(user, str) and not self.caller.end_user:
            self.caller = replace(self.caller, end_user=user)


def search_fields(options: object) -> dict[str, Any]:
    """Bowen's fields for `web_search_options`, or for the `web_search` tool."""
    size = str(nested(options, "search_context_size") or "medium")
    if size not in _CONTEXT_CHARS:
        raise SearchError.bad_input("search_context_size", "must be low, medium or high")
    location = nested(options, "user_location")
    return {
        "max_chars": _CONTEXT_CHARS[size],
        "country": nested(location, "country") or nested(location, "approximate", "country"),
        "include_domains": nested(options, "filters", "allowed_domains"),
        "exclude_domains": nested(options, "filters", "blocked_domains"),
    }


def require_plain_text(output_format: object, field: str) -> None:
    if nested(output_format, "type") not in (None, "text"):
        raise SearchError.bad_input(field, "Bowen answers only in cited text")


def url_citations(reply: AnswerReply) -> list[dict[str, Any]]:
    sources = {each.n: each for each in reply.sources}
    return [
        {
            "url": sources[each.source].url,
            "title": sources[each.source].title,
            "start_index": each.start,
            "end_index": each.end,
            "supported": each.supported,
        }
        for each in reply.citations
    ]


class OpenAIModelsView(OpenAIFacade):
    async def get(self) -> object:
        """Lists the client's models, or gives the one that the path names."""
        created = int(self.gateway.started_at)
        names = map(model_name, model_names(self.gateway.pools, self.caller.client))
        models = {name: {"id": name, "object": "model", "created": created, "owned_by": "bowen"} for name in names}
        if not (name := self.scope["path"].partition("/models/")[2].rstrip("/")):
            return {"object": "list", "data": list(models.values())}
        if name not in models:
            raise SearchError(404, ErrorCode.NOT_FOUND, "This client has no model of that name.")
        return models[name]


class OpenAIChatView(OpenAIFacade):
    field_names = {"query": "messages", "history": "messages", "country": "user_location"}

    async def post(self) -> object:
        given = self.fields()
        fields = search_fields(search_tool(given) or given.get("web_search_options"))
        require_plain_text(given.get("response_format"), "response_format")
        if given.get("n") not in (None, 1):
            raise SearchError.bad_input("n", "must be 1")
        fields |= conversation(given.get("messages"), "messages") | {"model": asked_model(given)}
        self.name_end_user(given)
        shape = ChatShape(int(self.gateway.runtime.clock()), bool(nested(given, "stream_options", "include_usage")))
        return await self.answered(self.answer_request(given, fields), shape)


class ChatShape:
    def __init__(self, created: int, streams_usage: bool) -> None:
        self._created, self._streams_usage = created, streams_usage
        self._head: dict[str, Any] = {}

    def whole(self, reply: AnswerReply) -> object:
        message = {"role": "assistant", "content": reply.answer, "refusal": None, "annotations": _annotations(reply)}
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": _finish_reason(reply)}
        body = self._envelope("chat.completion", reply) | {"choices": [choice], "usage": _usage(reply)}
        return body | _as_sonar(reply.sources) | notes_field(reply.notes)

    def start(self, start: AnswerStart) -> Iterator[bytes]:
        self._head = self._envelope("chat.completion.chunk", start)
        yield sse(self._chunk({"role": "assistant", "content": ""}) | _as_sonar(start.sources))

    def text(self, text: str) -> Iterator[bytes]:
        yield sse(self._chunk({"content": text}))

    def end(self, reply: AnswerReply) -> Iterator[bytes]:
        last = self._chunk({"annotations": _annotations(reply)}, _finish_reason(reply))
        yield sse(last | _as_sonar(reply.sources) | notes_field(reply.notes))
        if self._streams_usage:
            yield sse(self._head | {"choices": [], "usage": _usage(reply)})
        yield sse(b"[DONE]")

    def failure(self, error: SearchError, body: object) -> bytes:
        return sse(body)

    def _envelope(self, kind: str, call: AnswerStart | AnswerReply) -> dict[str, Any]:
        return {"id": f"chatcmpl-{call.id}", "object": kind, "created": self._created, "model": model_name(call.model)}

    def _chunk(self, delta: Mapping[str, Any], finish_reason: str | None = None) -> dict[str, Any]:
        return self._head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def _annotations(reply: AnswerReply) -> list[dict[str, Any]]:
    return [{"type": "url_citation", "url_citation": each} for each in url_citations(reply)]


def _finish_reason(reply: AnswerReply) -> str:
    return "length" if reply.cut_short else "stop"


def _usage(reply: AnswerReply) -> dict[str, int]:
    read, written = reply.usage.input_tokens, reply.usage.output_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _as_sonar(sources: Sequence[ReplySource]) -> dict[str, Any]:
    """The lists that Perplexity's Sonar had, in which many chat apps look up a marker such as [1]."""
    results = [
        {
            "title": each.title,
            "url": each.url,
            "date": each.published,
            "snippet": each.passages[0].text[:_SNIPPET_CHARS] if each.passages else "",
        }
        for each in sources
    ]
    return {"citations": [each.url for each in sources], "search_results": results}
