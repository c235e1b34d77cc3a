"""Fits a search's reply to its budget."""

from collections.abc import Callable
from dataclasses import replace

import orjson

from balancer.core.reply import SearchReply
from balancer.ranking.service import size
from balancer.results.budget import NOTICE_CHARS, Budget, frame

_SPACING_CHARS = 20  # for each object, when JSON is printed with spaces

Frame = Callable[[SearchReply], int]  # measures a reply without its texts, in one output format


async def fit(reply: SearchReply, budget: Budget, text_frame: Frame | None = None) -> SearchReply:
    """Cuts the reply's texts to fit as JSON. With `text_frame`, also sets `for_text` to a copy cut to fit as text."""
    if _surely_fits(reply, budget.max_chars):
        return reply
    if text_frame is None:
        return await _cut(reply, budget, _json_frame)
    for_text = await _cut(reply, budget, text_frame)
    return replace(await _cut(for_text, budget.by_words(), _json_frame), for_text=for_text)


def _surely_fits(reply: SearchReply, max_chars: int) -> bool:
    """Whether even an overestimate of the reply's size fits. This takes microseconds, and most replies pass."""
    dumped, objects = orjson.dumps(reply), len(reply.results) + len(reply.attempts) + 5
    # An upper bound on the line breaks, since each escaped one starts with a backslash.
    breaks = dumped.count(b"\\") + (0 if dumped.isascii() else dumped.count(b"\xe2\x80") + dumped.count(b"\xc2\x85"))
    return len(dumped) + 2 * breaks + _SPACING_CHARS * objects + NOTICE_CHARS <= max_chars


def _json_frame(bare: SearchReply) -> int:
    return frame(replace(bare, results=[replace(each, content=None) for each in bare.results]).body())


async def _cut(reply: SearchReply, budget: Budget, frame_of: Frame) -> SearchReply:
    results, count = reply.results, len(reply.results)
    texts = [*(each.content or "" for each in results), *(each.snippet for each in results)]
    blanks = [replace(each, snippet="", content="" if each.content else None) for each in results]
    bare = replace(reply, answer=None, results=blanks)
    room, answer = budget.max_chars - frame_of(bare), reply.answer or ""
    if answer:  # the answer gets space first, since it is what was asked for and reads badly with gaps
        [answer], _ = await budget.by_words().share_out([answer], [0], reply.query, room)
    kept, notes = await budget.share_out(texts, [0] * count + [1] * count, reply.query, room - size(answer))
    if kept == texts and answer == (reply.answer or ""):
        return reply
    results = [
        replace(each, content=content or None, snippet=snippet)
        for each, content, snippet in zip(results, kept[:count], kept[count:], strict=True)
    ]
    return replace(reply, results=results, answer=answer or None, notes=[*reply.notes, *notes], truncated=True)
