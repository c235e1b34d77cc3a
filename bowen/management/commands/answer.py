from contextlib import aclosing
from typing import Any

from balancer.core.answer_reply import AnswerReply
from balancer.core.answer_request import AnswerRequest
from balancer.core.callers import Caller
from balancer.core.context_request import context_defaults
from balancer.core.request import Parsed, parse
from balancer.core.text import counted
from balancer.gateway import Gateway
from balancer.pipeline import answer, stream_answer
from bowen.management.request_command import RequestCommand, wait_for_ranker
from mcpapi.tools.context import sources_text


class Command(RequestCommand):
    help = "Have a model answer a question from the best passages, and check its citations."
    request_kind = AnswerRequest

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options | {"stream": options["stream"] and not options["json"]})

    async def call(self, gateway: Gateway, fields: dict[str, Any], caller: Caller) -> tuple[AnswerReply, str]:
        asked = parse(AnswerRequest, fields, context_defaults(caller.client.defaults))
        await wait_for_ranker(gateway)
        streams = asked.request.stream
        reply = await (self._streamed if streams else answer)(gateway, asked, caller)
        sources = counted(len(reply.sources), "source")
        summary = f"By {reply.model or 'no model'}, from {sources}, in {reply.latency_ms} ms"
        rest = filter(None, [sources_text(reply), *(f"Note: {note}" for note in reply.notes), summary])
        return reply, "\n\n".join(["" if streams else reply.answer, *rest])

    async def _streamed(self, gateway: Gateway, asked: Parsed[AnswerRequest], caller: Caller) -> AnswerReply:
        async with aclosing(stream_answer(gateway, asked, caller)) as events:
            while not isinstance(event := await anext(events), AnswerReply):
                if isinstance(event, str):
                    self.stdout.write(event, ending="")
                    self.stdout.flush()
        return event
