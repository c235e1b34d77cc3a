from typing import Any

from django.core.management.base import CommandError

from balancer.core.callers import Caller
from balancer.core.reading_reply import ReadingReply, ReplyPage
from balancer.core.reading_request import ExtractRequest
from balancer.core.request import parse
from balancer.gateway import Gateway
from balancer.pipeline import extract
from bowen.management.request_command import RequestCommand, wait_for_ranker


class Command(RequestCommand):
    help = "Read pages: whole, one section of each, or their outlines."
    request_kind = ExtractRequest
    subject = "urls"

    async def call(self, gateway: Gateway, fields: dict[str, Any], caller: Caller) -> tuple[ReadingReply, str]:
        asked = parse(ExtractRequest, fields)
        if asked.request.query and asked.request.max_chars:
            await wait_for_ranker(gateway)
        reply = await extract(gateway, asked, caller)
        remarks = [f"Note: {note}" for note in reply.notes]
        remarks += [f"Failed: {each.url} ({each.error})" for each in reply.failed]
        if not reply.results:
            raise CommandError("\n".join(["No page could be read.", *remarks]))
        return reply, "\n\n".join([*remarks, *map(_text, reply.results)])


def _text(page: ReplyPage) -> str:
    blocks = [f"{page.title}\n{page.url}".strip(), page.content, "\n".join(page.outline_lines())]
    if page.next_offset is not None:
        blocks.append(f"To read on: --offset {page.next_offset}")
    return "\n\n".join(filter(None, blocks))
