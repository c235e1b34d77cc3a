"""Anthropic's Messages API, with its `web_search` server tool."""

from collections.abc import AsyncGenerator, Iterator, Mapping
from typing import Any

import orjson

from balancer.answers.follow_up import queries_for
from balancer.answers.passages import passages_as_answer
from balancer.core.answer_reply import AnswerReply, AnswerStart, events_of
from balancer.core.context_request import MAX_MORE_QUERIES, ContextRequest, context_defaults
from balancer.core.errors import SearchError
from balancer.core.request import parse
from balancer.pipeline import context
from balancer.routing.writers import model_names
from mcpapi.compat.facades.answering import (
    AnswerFacade,
    asked_model,
    conversation,
    frames_of,
    model_name,
    nested,
    search_tool,
)
from mcpapi.compat.facades.claims import Claims, Passages
from mcpapi.compat.facades.facade import notes_field
from mcpapi.compat.facades.options import bowens_own
from mcpapi.rest.streams import sse

_CLAUDE_CODE = "Perform a web search for the query: "
_EARLIER_OUTPUT = ("server_tool_use", "web_search_tool_result", "thinking", "redacted_thinking")
_ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
}


class AnthropicMessagesView(AnswerFacade):
    interface = "anthropic"
    field_names = {
        "query": "messages",
        "history": "messages",
        "country": "user_location",
        "include_domains": "allowed_domains",
        "exclude_domains": "blocked_domains",
    }

    def error_body(self, error: SearchError, message: str) -> object:
        kind = _ERROR_TYPES.get(error.status, "invalid_request_error" if error.status < 500 else "api_error")
        return {"type": "error", "error": {"type": kind, "message": message}, "request_id": error.call_id or None}

    async def post(self) -> object:
        given = self.fields()
        filters = _filters(search_tool(given))
        if nested(given, "output_config", "format"):
            raise SearchError.bad_input("output_config", "Bowen answers only in cited text")
        turns = conversation(given.get("messages"), "messages", system=given.get("system"), skipped=_EARLIER_OUTPUT)
        asked = self.answer_request(given, filters | turns | {"model": asked_model(given)})
        # Claude Code's own model reads the reply, so a second model would only cost time and lose detail.
        query, client = turns["query"].removeprefix(_CLAUDE_CODE), self.caller.client
        if query == turns["query"] and model_names(self.gateway.pools, client) and client.may_call("answer"):
            return await self.answered(asked, MessagesShape())
        history = asked.request.history if query == turns["query"] else ()
        whole, *also = queries_for(query, history, self.gateway.screen_of(client).scrubbed)
        fields = bowens_own(given) | filters | {"query": whole}
        if also:
            fields["queries"] = [*asked.request.queries, *also][:MAX_MORE_QUERIES]
        question = parse(ContextRequest, fields, context_defaults(client.defaults))
        reply = passages_as_answer(await context(self.gateway, question, self.caller))
        shape = MessagesShape(Passages(reply))
        return _frames(reply, shape) if asked.request.stream else shape.whole(reply)


def _filters(tool: Mapping[str, Any]) -> dict[str, Any]:
    if tool.get("allowed_domains") and tool.get("blocked_domains"):
        raise SearchError.bad_input("tools", "give allowed_domains or blocked_domains, not both")
    return {
        "include_domains": tool.get("allowed_domains"),
        "exclude_domains": tool.get("blocked_domains"),
        "country": nested(tool, "user_location", "country"),
    }


async def _frames(reply: AnswerReply, shape: "MessagesShape") -> AsyncGenerator[bytes, None]:
    for event in events_of(reply):
        yield frames_of(event, shape)


class MessagesShape:
    _claims: Claims | Passages

    def __init__(self, passages: Passages | None = None) -> None:
        self._passages = passages
        self._index, self._is_open = 0, False  # of the block that is being streamed

    def whole(self, reply: AnswerReply) -> object:
        claims, blocks = self._passages or Claims(reply.sources), _search_blocks(reply)
        text = ""
        for piece, citations in (*claims.add(reply.answer), ("", claims.last())):
            text += piece
            if citations is not None and text:
                blocks.append({"type": "text", "text": text, "citations": citations or None})
                text = ""
        return _message(reply) | {"content": blocks, "usage": _usage(reply)} | _stop(reply) | notes_field(reply.notes)

    def start(self, start: AnswerStart) -> Iterator[bytes]:
        self._claims = self._passages or Claims(start.sources)
        use, results = _search_blocks(start)
        yield _event("message_start", message=_message(start))
        yield self._open(use | {"input": {}})
        yield self._delta(type="input_json_delta", partial_json=orjson.dumps(use["input"]).decode())
        yield self._close()
        yield self._open(results)
        yield self._close()

    def text(self, text: str) -> Iterator[bytes]:
        for piece, citations in self._claims.add(text):
            if piece and not self._is_open:
                yield self._open({"type": "text", "text": "", "citations": []})
            if piece:
                yield self._delta(type="text_delta", text=piece)
            if citations is not None:
                yield from self._end_claim(citations)

    def end(self, reply: AnswerReply) -> Iterator[bytes]:
        yield from self._end_claim(self._claims.last())
        yield _event("message_delta", delta=_stop(reply), usage=_usage(reply), **notes_field(reply.notes))
        yield _event("message_stop")

    def failure(self, error: SearchError, body: object) -> bytes:
        return sse(body, "error")

    def _end_claim(self, citations: list[dict[str, Any]]) -> Iterator[bytes]:
        if self._is_open:
            yield from (self._delta(type="citations_delta", citation=each) for each in citations)
            yield self._close()

    def _open(self, block: Mapping[str, Any]) -> bytes:
        self._is_open = True
        return _event("content_block_start", index=self._index, content_block=block)

    def _delta(self, **delta: object) -> bytes:
        return _event("content_block_delta", index=self._index, delta=delta)

    def _close(self) -> bytes:
        self._index, self._is_open = self._index + 1, False
        return _event("content_block_stop", index=self._index - 1)


def _event(kind: str, **fields: object) -> bytes:
    return sse({"type": kind, **fields}, kind)


def _message(call: AnswerStart | AnswerReply) -> dict[str, Any]:
    return {
        "id": f"msg_{call.id}",
        "type": "message",
        "role": "assistant",
        "model": model_name(call.model),
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": {"input_tokens": 0, "output_tokens": 0},
    }


def _search_blocks(call: AnswerStart | AnswerReply) -> list[dict[str, Any]]:
    use_id = f"srvtoolu_{call.id.replace('-', '')}"
    results = [
        {
            "type": "web_search_result",
            "url": each.url,
            "title": each.title,
            "encrypted_content": "",  # Bowen searches anew in each turn, so it needs nothing sent back
            "page_age": each.published,
        }
        for each in call.sources
    ]
    return [
        {"type": "server_tool_use", "id": use_id, "name": "web_search", "input": {"query": call.query}},
        {"type": "web_search_tool_result", "tool_use_id": use_id, "content": results},
    ]


def _stop(reply: AnswerReply) -> dict[str, Any]:
    return {"stop_reason": "max_tokens" if reply.cut_short else "end_turn", "stop_sequence": None}


def _usage(reply: AnswerReply) -> dict[str, Any]:
    return {**reply.usage.body(), "server_tool_use": {"web_search_requests": 1, "web_fetch_requests": 0}}
