"""Exa's answer."""

from collections.abc import Iterator
from typing import Any

from rest_framework.request import Request
from rest_framework.response import Response

from balancer.answers.passages import passage_text
from balancer.core.answer_reply import AnswerReply, AnswerStart
from balancer.core.errors import SearchError
from balancer.core.request import parse
from mcpapi.compat.facades.answering import AnswerFacade, notes_of
from mcpapi.compat.facades.exa import ExaFacade, country, result
from mcpapi.compat.facades.options import CamelCaseOptions
from mcpapi.rest.streams import sse

_EXAS_MODELS = ("exa", "exa-pro")


class ExaAnswerOptions(CamelCaseOptions):
    text: bool = False
    system_prompt: str = ""


class ExaAnswerView(ExaFacade, AnswerFacade):
    async def post(self, request: Request) -> Response:
        given = self.fields(request)
        options = parse(ExaAnswerOptions, given).request
        options.refuse("outputSchema")
        fields = {
            "query": given.get("query"),
            "country": country(given),
            "model": None if given.get("model") in _EXAS_MODELS else given.get("model"),
            "history": [{"role": "system", "content": options.system_prompt}] if options.system_prompt else None,
        }
        return await self.answered(self.answer_request(given, fields), ExaShape(options.text))


class ExaShape:
    def __init__(self, with_text: bool) -> None:
        self._with_text, self._call_id = with_text, ""

    def whole(self, reply: AnswerReply) -> object:
        return {"answer": reply.answer} | self._all_but_the_text(reply)

    def start(self, start: AnswerStart) -> Iterator[bytes]:
        self._call_id = start.id
        yield sse({"choices": [{"index": 0, "delta": {"role": "assistant"}}]})

    def text(self, text: str) -> Iterator[bytes]:
        yield sse({"choices": [{"index": 0, "delta": {"content": text}}]})

    def end(self, reply: AnswerReply) -> Iterator[bytes]:
        yield sse(self._all_but_the_text(reply))

    def failure(self, error: SearchError, body: object) -> Iterator[bytes]:
        cause = {"message": error.message, "tag": error.code.upper(), "code": error.status}
        yield sse({"type": "error", "error": cause, "requestId": self._call_id})

    def _all_but_the_text(self, reply: AnswerReply) -> dict[str, Any]:
        citations = [
            result(each.url, each.title, each.published) | ({"text": passage_text(each)} if self._with_text else {})
            for each in reply.sources
        ]
        return {"requestId": reply.id, "citations": citations, "costDollars": {"total": reply.cost_usd}} | notes_of(
            reply
        )
