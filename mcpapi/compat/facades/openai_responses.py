"""OpenAI's Responses API, with its `web_search` tool."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from balancer.core.answer_reply import AnswerReply, AnswerStart
from balancer.core.errors import SearchError
from mcpapi.compat.facades.answering import asked_model, conversation, model_name, nested, search_tool
from mcpapi.compat.facades.facade import notes_field
from mcpapi.compat.facades.openai import OpenAIFacade, require_plain_text, search_fields, url_citations
from mcpapi.rest.streams import sse

_NEED_STORED_STATE = ("previous_response_id", "conversation", "prompt", "background")
_EARLIER_OUTPUT = ("web_search_call", "reasoning", "refusal")


class OpenAIResponsesView(OpenAIFacade):
    field_names = {"query": "input", "history": "input", "country": "user_location", "include_domains": "filters"}

    async def post(self) -> object:
        given = self.fields()
        for name in filter(given.get, _NEED_STORED_STATE):
            raise SearchError.bad_input(name, "Bowen stores no responses. Send the whole conversation as input.")
        require_plain_text(nested(given, "text", "format"), "text.format")
        fields, items = search_fields(search_tool(given)), given.get("input")
        items = [{"role": "user", "content": items}] if isinstance(items, str) else items
        fields |= conversation(items, "input", system=given.get("instructions"), skipped=_EARLIER_OUTPUT)
        self.name_end_user(given)
        lists_sources = isinstance(given.get("include"), list) and "web_search_call.action.sources" in given["include"]
        shape = ResponsesShape(int(self.gateway.runtime.clock()), lists_sources)
        return await self.answered(self.answer_request(given, fields | {"model": asked_model(given)}), shape)


class ResponsesShape:
    _start: AnswerStart

    def __init__(self, created: int, lists_sources: bool) -> None:
        self._created, self._lists_sources = created, lists_sources
        self._numbers = count()

    def whole(self, reply: AnswerReply) -> dict[str, Any]:
        read, written = reply.usage.input_tokens, reply.usage.output_tokens
        usage = {
            "input_tokens": read,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": written,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": read + written,
        }
        status = "incomplete" if reply.cut_short else "completed"
        annotations = [{"type": "url_citation", **each} for each in url_citations(reply)]
        output = [self._search_call(reply, "completed"), _message(reply, status, [_part(reply.answer, annotations)])]
        body = self._response(reply, status) | {"output": output, "usage": usage} | notes_field(reply.notes)
        return body | {"incomplete_details": {"reason": "max_output_tokens"} if reply.cut_short else None}

    def start(self, start: AnswerStart) -> Iterator[bytes]:
        self._start = start
        for name in ("created", "in_progress"):
            yield self._event(name, response=self._response(start, "in_progress"))
        yield self._event("output_item.added", output_index=0, item=self._search_call(start, "in_progress"))
        for step in ("in_progress", "searching", "completed"):
            yield self._event(f"web_search_call.{step}", output_index=0, item_id=f"ws_{start.id}")
        yield self._event("output_item.done", output_index=0, item=self._search_call(start, "completed"))
        yield self._event("output_item.added", output_index=1, item=_message(start, "in_progress", []))
        yield self._in_message("content_part.added", part=_part("", []))

    def text(self, text: str) -> Iterator[bytes]:
        yield self._in_message("output_text.delta", delta=text, logprobs=[])

    def end(self, reply: AnswerReply) -> Iterator[bytes]:
        response = self.whole(reply)
        message = response["output"][1]
        [part] = message["content"]
        for at, annotation in enumerate(part["annotations"]):
            yield self._in_message("output_text.annotation.added", annotation_index=at, annotation=annotation)
        yield self._in_message("output_text.done", text=reply.answer, logprobs=[])
        yield self._in_message("content_part.done", part=part)
        yield self._event("output_item.done", output_index=1, item=message)
        yield self._event(response["status"], response=response)

    def failure(self, error: SearchError, body: object) -> bytes:
        cause = {"error": {"code": "server_error", "message": error.message}}
        return self._event("failed", response=self._response(self._start, "failed") | cause)

    def _event(self, name: str, **fields: object) -> bytes:
        return sse({"type": f"response.{name}", "sequence_number": next(self._numbers), **fields}, f"response.{name}")

    def _in_message(self, name: str, **fields: object) -> bytes:
        return self._event(name, item_id=f"msg_{self._start.id}", output_index=1, content_index=0, **fields)

    def _response(self, call: AnswerStart | AnswerReply, status: str) -> dict[str, Any]:
        return {
            "id": f"resp_{call.id}",
            "object": "response",
            "created_at": self._created,
            "status": status,
            "error": None,
            "model": model_name(call.model),
            "output": [],
            "parallel_tool_calls": False,
            "tool_choice": "auto",
            "tools": [{"type": "web_search"}],
            "store": False,
        }

    def _search_call(self, call: AnswerStart | AnswerReply, status: str) -> dict[str, Any]:
        action: dict[str, Any] = {"type": "search", "query": call.query}
        if self._lists_sources:
            action["sources"] = [{"type": "url", "url": each.url} for each in call.sources]
        return {"type": "web_search_call", "id": f"ws_{call.id}", "status": status, "action": action}


def _message(call: AnswerStart | AnswerReply, status: str, content: list[dict[str, Any]]) -> dict[str, Any]:
    return {"type": "message", "id": f"msg_{call.id}", "role": "assistant", "status": status, "content": content}


def _part(text: str, annotations: list[dict[str, Any]]) -> dict[str, Any]:
    return {"type": "output_text", "text": text, "annotations": annotations, "logprobs": []}
