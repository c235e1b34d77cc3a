from typing import Any

from balancer.core.callers import Caller
from balancer.core.context_reply import ContextReply
from balancer.core.context_request import ContextRequest, context_defaults
from balancer.core.request import parse
from balancer.core.text import counted
from balancer.gateway import Gateway
from balancer.pipeline import context
from bowen.management.request_command import RequestCommand, wait_for_ranker


class Command(RequestCommand):
    help = "Answer a question with the best passages of the pages that a search finds."
    request_kind = ContextRequest

    async def call(self, gateway: Gateway, fields: dict[str, Any], caller: Caller) -> tuple[ContextReply, str]:
        asked = parse(ContextRequest, fields, context_defaults(caller.client.defaults))
        await wait_for_ranker(gateway)
        reply = await context(gateway, asked, caller)
        summary = f"{counted(len(reply.sources), 'source')}, ranked by {reply.ranker}, in {reply.latency_ms} ms"
        return reply, "\n\n".join(filter(None, [*(f"Note: {note}" for note in reply.notes), reply.text, summary]))
