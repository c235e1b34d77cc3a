from typing import Any

from balancer.core.callers import Caller
from balancer.core.reply import SearchReply
from balancer.core.request import SearchRequest, parse
from balancer.gateway import Gateway
from balancer.pipeline import search
from bowen.management.request_command import RequestCommand, wait_for_ranker


class Command(RequestCommand):
    help = "Make one search. It is recorded in the audit like any other."
    request_kind = SearchRequest

    async def call(self, gateway: Gateway, fields: dict[str, Any], caller: Caller) -> tuple[SearchReply, str]:
        asked = parse(SearchRequest, fields, caller.client.defaults)
        if asked.request.rerank or asked.request.read_top:
            await wait_for_ranker(gateway)
        reply = await search(gateway, asked, caller)
        return reply, _text(reply)


def _text(reply: SearchReply) -> str:
    blocks = [f"Note: {note}" for note in reply.notes] + ([reply.answer] if reply.answer else [])
    for number, result in enumerate(reply.results, 1):
        text = " ".join(result.snippet.split())
        lines = (f"{number}. {result.title}", result.url, result.image and result.image.url, text, result.content)
        blocks.append("\n   ".join(line for line in lines if line))
    blocks.append(f"{len(reply.results)} results from {', '.join(reply.providers)} in {reply.latency_ms} ms")
    return "\n\n".join(blocks)
