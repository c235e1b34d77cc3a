"""Fits pages to a budget: as consecutive parts, as the passages that match a query, or as outlines."""

import json
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from balancer.core.reading_reply import Heading, ReadingReply, ReplyPage
from balancer.ranking.service import size
from balancer.results.budget import Budget, frame
from pagetext.document.views import top_level
from pagetext.ranking.sharing import fair_share

_BREAKS = ("\n\n", "\n", ". ", "。", " ")  # where a part may end, best first
_OUTLINE_SHARE = 5  # the outlines of pages that are cut get at most a fifth of the room
_CHARS_AROUND_AN_OUTLINE = 70  # its name in JSON, or the line that introduces it in a tool's text
_LEVELS_LEFT_OUT = "Not every section is listed. Give outline and a section to list those inside it."
_MAX_CHARS_GIVEN_UP = 300  # the most that a part is shortened to end at a break


def fits(reply: ReadingReply, offset: int, max_chars: int) -> bool:
    """Whether every page fits whole, from `offset` on."""
    room = _room(without_outlines(_with_offset_notes(reply, offset)), max_chars)
    if sum(max(0, len(page.content) - offset) for page in reply.results) > room:
        return False
    return sum(size(page.content[offset:]) for page in reply.results) <= room


def whole(reply: ReadingReply, offset: int) -> ReadingReply:
    return without_outlines(_from(reply, offset))


def parts(reply: ReadingReply, offset: int, max_chars: int) -> ReadingReply:
    """Each page from `offset` on, as far as fits. Nothing is added or dropped, so parts join to the whole text."""
    reply = _with_outlines_that_fit(_with_offset_notes(reply, offset), max_chars)
    room = _room(reply, max_chars)
    texts = [page.content[offset : offset + room + 1] for page in reply.results]
    # A text longer than `room` is cut in any case, so its exact size does not matter.
    share = fair_share([size(text) if len(text) <= room else len(text) for text in texts], room)
    pages = [_part(page, offset, _head(text, share)) for page, text in zip(reply.results, texts, strict=True)]
    if any(page.next_offset == offset for page in pages):
        reply = replace(reply, notes=[*reply.notes, "max_chars leaves no room for text."])
    pages = [_outlined_if(page.next_offset is not None, page) for page in pages]
    return replace(reply, results=pages, truncated=any(page.next_offset is not None for page in pages))


async def best_passages(reply: ReadingReply, query: str, offset: int, budget: Budget) -> ReadingReply:
    reply = _with_outlines_that_fit(_from(reply, offset), budget.max_chars)
    texts, room = [page.content for page in reply.results], _room(reply, budget.max_chars)
    kept, notes = await budget.share_out(texts, [0] * len(texts), query, room, note_no_match=True)
    pages = [
        _outlined_if(text != page.content, replace(page, content=text))
        for page, text in zip(reply.results, kept, strict=True)
    ]
    return replace(reply, results=pages, notes=[*reply.notes, *notes], truncated=kept != texts)


def outlines(reply: ReadingReply, offset: int, max_chars: int | None) -> ReadingReply:
    """Each page's outline in place of its text, to the deepest level that fits."""
    notes = [f"{page.url} has no sections." for page in reply.results if not page.outline]
    reply = replace(reply, results=[replace(page, content="") for page in reply.results], notes=[*reply.notes, *notes])
    if max_chars is None:
        return reply
    noted = replace(reply, notes=[*reply.notes, _LEVELS_LEFT_OUT])
    fitted = _with_full_outlines(reply, _room(without_outlines(noted), max_chars), offset)
    if all(len(page.outline) == len(whole.outline) for page, whole in zip(fitted.results, reply.results, strict=True)):
        return fitted
    return replace(fitted, notes=noted.notes, truncated=True)


def _outlined_if(is_cut: bool, page: ReplyPage) -> ReplyPage:
    return page if is_cut else replace(page, outline=())


def _with_outlines_that_fit(reply: ReadingReply, max_chars: int) -> ReadingReply:
    room = _room(without_outlines(reply), max_chars)
    least = (room - room // _OUTLINE_SHARE) // max(1, len(reply.results))  # a text of this size is never cut
    pages = [_outlined_if(size(page.content[: least + 1]) > least, page) for page in reply.results]
    return _with_top_outlines(replace(reply, results=pages), room // _OUTLINE_SHARE)


def _with_offset_notes(reply: ReadingReply, offset: int) -> ReadingReply:
    notes = [f"offset is past the end of {page.url}." for page in reply.results if offset > len(page.content)]
    return replace(reply, notes=[*reply.notes, *notes]) if notes else reply


def _from(reply: ReadingReply, offset: int) -> ReadingReply:
    pages = [replace(page, content=page.content[offset:]) for page in reply.results]
    return replace(_with_offset_notes(reply, offset), results=pages)


def _room(reply: ReadingReply, max_chars: int) -> int:
    """The characters that are left for the pages' texts."""
    # A number stands in for `next_offset`, at least as wide as it or null will be.
    bare = [replace(page, content="", next_offset=max(1000, page.total_chars)) for page in reply.results]
    return max(0, max_chars - frame(replace(reply, results=bare).body()))


def _part(page: ReplyPage, offset: int, text: str) -> ReplyPage:
    end = offset + len(text)
    return replace(page, content=text, next_offset=end if end < len(page.content) else None)


def _head(text: str, room: int) -> str:
    """As much of the start as fits, ending at a break if one is near."""
    head = text[:room]
    while (excess := size(head) - room) > 0:
        head = head[: -max(1, excess // 6)]  # no character has a size above 6
    if head == text:
        return head
    near = len(head) - min(_MAX_CHARS_GIVEN_UP, len(head) // 4)
    ends = (at + len(mark) for mark in _BREAKS if (at := head.rfind(mark, near)) >= 0)
    return head[: next(ends, len(head))]


def without_outlines(reply: ReadingReply) -> ReadingReply:
    return replace(reply, results=[replace(page, outline=()) for page in reply.results])


def _with_top_outlines(reply: ReadingReply, room: int) -> ReadingReply:
    """Keeps the top level of each outline, or as much of its start as fits."""
    tops = [_down_to(_top_level(page.outline), page.outline) for page in reply.results]
    share = _outline_share(tops, room)
    pages = [replace(page, outline=_first_entries(top, share)) for page, top in zip(reply.results, tops, strict=True)]
    return replace(reply, results=pages)


def _with_full_outlines(reply: ReadingReply, room: int, offset: int) -> ReadingReply:
    """Keeps as many levels of each outline as fit. If the top level does not, `offset` counts its entries."""
    share = _outline_share([page.outline for page in reply.results], room)
    return replace(reply, results=[_with_levels_that_fit(page, share, offset) for page in reply.results])


def _with_levels_that_fit(page: ReplyPage, room: int, offset: int) -> ReplyPage:
    top = _top_level(page.outline)
    for level in range(max((each.level for each in page.outline), default=0), top, -1):
        if sum(map(_entry_size, entries := _down_to(level, page.outline))) <= room:
            return replace(page, outline=entries)
    rest = _down_to(top, page.outline)[offset:]
    part = _first_entries(rest, room)
    return replace(page, outline=part, next_offset=offset + len(part) if 0 < len(part) < len(rest) else None)


def _top_level(outline: Sequence[Heading]) -> int:
    return top_level(each.level for each in outline)


def _down_to(level: int, outline: Sequence[Heading]) -> list[Heading]:
    return [each for each in outline if each.level <= level]


def _first_entries(outline: Sequence[Heading], room: int) -> Sequence[Heading]:
    return outline[: bisect(list(accumulate(map(_entry_size, outline))), room)]


def _outline_share(outlines: Sequence[Sequence[Heading]], room: int) -> int:
    room -= _CHARS_AROUND_AN_OUTLINE * sum(map(bool, outlines))
    return fair_share([sum(map(_entry_size, each)) for each in outlines], max(0, room))


def _entry_size(entry: Heading) -> int:
    return len(json.dumps(entry.body(), ensure_ascii=False)) + len(", ")
