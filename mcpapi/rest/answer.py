"""The REST view that gives a cited answer, whole or streamed."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from rest_framework.request import Request
from rest_framework.response import Response

from balancer.core.answer_reply import AnswerStart
from balancer.core.answer_request import AnswerRequest
from balancer.core.context_request import context_defaults
from balancer.core.errors import SearchError
from balancer.core.request import Parsed, parse
from balancer.pipeline import answer, stream_answer
from mcpapi.rest.lean import LeanView
from mcpapi.rest.streams import EventStream, sse


class CitedAnswerView(LeanView):
    async def post(self, request: Request) -> Response:
        """Have a model answer a question from the best passages, and check its citations.

        With `stream`, the reply is server-sent events: `sources`, any number of `text`, and then `done` or `error`.
        """
        asked = parse(AnswerRequest, self.given(request), context_defaults(self.caller.client.defaults))
        if asked.request.stream:
            return EventStream(self._frames(asked))
        return Response((await answer(self.gateway, asked, self.caller)).body())

    async def _frames(self, asked: Parsed[AnswerRequest]) -> AsyncGenerator[bytes, None]:
        started = False
        try:
            async with aclosing(stream_answer(self.gateway, asked, self.caller)) as events:
                async for event in events:
                    started = True
                    if isinstance(event, str):
                        yield sse({"text": event}, "text")
                    else:
                        yield sse(event.body(), "sources" if isinstance(event, AnswerStart) else "done")
        except SearchError as error:
            if not started:
                raise
            yield sse(error.body(), "error")
