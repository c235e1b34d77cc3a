"""Fits pages' outlines to a number of characters."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, takewhile

from balancer.core.reading_reply import Heading, ReadingReply, ReplyPage
from pagetext.document.views import top_level
from pagetext.ranking.sharing import fair_share

_CHARS_AROUND_AN_OUTLINE = 70  # its name in JSON, or the line that introduces it in a tool's text


def without_outlines(reply: ReadingReply) -> ReadingReply:
    return replace(reply, results=[replace(page, outline=()) for page in reply.results])


def with_top_outlines(reply: ReadingReply, room: int) -> ReadingReply:
    """Keeps the top level of each outline, or as much of its start as fits."""
    tops = [_down_to(_top_level(page.outline), page.outline) for page in reply.results]
    share = _share(tops, room)
    pages = [replace(page, outline=_start(top, share)) for page, top in zip(reply.results, tops, strict=True)]
    return replace(reply, results=pages)


def with_full_outlines(reply: ReadingReply, room: int, offset: int) -> ReadingReply:
    """Keeps as many levels of each outline as fit. If the top level does not, `offset` counts its entries."""
    share = _share([page.outline for page in reply.results], room)
    return replace(reply, results=[_fitted(page, share, offset) for page in reply.results])


def _fitted(page: ReplyPage, room: int, offset: int) -> ReplyPage:
    top = _top_level(page.outline)
    for level in range(max((each.level for each in page.outline), default=0), top, -1):
        if sum(map(_size, entries := _down_to(level, page.outline))) <= room:
            return replace(page, outline=entries)
    rest = _down_to(top, page.outline)[offset:]
    part = _start(rest, room)
    return replace(page, outline=part, next_offset=offset + len(part) if 0 < len(part) < len(rest) else None)


def _top_level(outline: Sequence[Heading]) -> int:
    return top_level(each.level for each in outline)


def _down_to(level: int, outline: Sequence[Heading]) -> list[Heading]:
    return [each for each in outline if each.level <= level]


def _start(outline: Sequence[Heading], room: int) -> Sequence[Heading]:
    fitting = takewhile(lambda total: total <= room, accumulate(map(_size, outline)))
    return outline[: sum(1 for _ in fitting)]


def _share(outlines: Sequence[Sequence[Heading]], room: int) -> int:
    room -= _CHARS_AROUND_AN_OUTLINE * sum(map(bool, outlines))
    return fair_share([sum(map(_size, each)) for each in outlines], max(0, room))


def _size(entry: Heading) -> int:
    return len(json.dumps(entry.body(), ensure_ascii=False)) + len(", ")
