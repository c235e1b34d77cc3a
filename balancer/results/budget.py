"""Fits a reply to `max_chars`. Titles and URLs are always kept.

The budget is for the whole reply as JSON, which is longer than any text form that an interface makes of it.
"""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import orjson

from balancer.core.reply import SearchReply
from balancer.results.passages import excerpts, size

_NOTICE_CHARS = 90  # a tool sends its warning about web text in place of the attempts
_SPACING_CHARS = 20  # for each object, when JSON is printed with spaces
_MIN_USEFUL_CHARS = 200
_MAX_CHARS_ON_THE_LOOP = 8000


async def fit(reply: SearchReply, max_chars: int) -> SearchReply:
    """The reply with its texts cut down, if they must be."""
    # An overestimate that costs microseconds, since most replies fit.
    dumped, objects = orjson.dumps(reply), len(reply.results) + len(reply.attempts) + 5
    indents = 2 * (dumped.count(b"\\n") + dumped.count(b"\xe2\x80") + dumped.count(b"\xc2\x85"))
    if len(dumped) + indents + _SPACING_CHARS * objects + _NOTICE_CHARS <= max_chars:
        return reply
    results, count = reply.results, len(reply.results)
    texts = [*(each.content or "" for each in results), *(each.snippet for each in results)]
    bare = replace(reply, answer=None, results=[replace(each, snippet="", content=None) for each in results])
    room = max_chars - frame(bare.body())
    # An answer reads badly with gaps, and is what was asked for, so it does not share.
    [answer] = await share_out([reply.answer], [0], reply.query, room) if reply.answer else [""]
    kept = await share_out(texts, [0] * count + [1] * count, reply.query, room - size(answer))
    if kept == texts and answer == (reply.answer or ""):
        return reply
    results = [
        replace(each, content=content or None, snippet=snippet)
        for each, content, snippet in zip(results, kept[:count], kept[count:], strict=True)
    ]
    return replace(reply, results=results, answer=answer or None, truncated=True)


def frame(body: Mapping[str, Any]) -> int:
    """What a reply takes up without its texts, before its latency is known."""
    attempts = len(json.dumps(body["attempts"], ensure_ascii=False))
    return len(json.dumps(body, ensure_ascii=False)) + max(0, _NOTICE_CHARS - attempts) + len("600000")


async def share_out(texts: Sequence[str], ranks: Sequence[int], query: str, room: int) -> list[str]:
    """Each text's best passages. When the room is too little for all, the lowest ranks and best matches have it."""
    if sum(map(len, texts)) > _MAX_CHARS_ON_THE_LOOP:
        return await asyncio.to_thread(_share_out, texts, ranks, query, room)
    return _share_out(texts, ranks, query, room)


def _share_out(texts: Sequence[str], ranks: Sequence[int], query: str, room: int) -> list[str]:
    sizes = [size(text) for text in texts]
    if sum(sizes) <= room:
        return list(texts)
    found = excerpts(texts, query)
    order = sorted((at for at, text in enumerate(texts) if text), key=lambda at: (ranks[at], -found[at].best))
    while len(order) > 1 and sum(min(sizes[at], _MIN_USEFUL_CHARS) for at in order) > room:
        order.pop()
    kept = [""] * len(texts)
    # The least deserving go first, so that what they leave unused passes to the best.
    while order:
        share = fair_share([sizes[at] for at in order], max(0, room))
        at = order.pop()
        kept[at] = found[at].cut(share)
        room -= size(kept[at])
    return kept


def fair_share(lengths: Sequence[int], room: int) -> int:
    """The most that any one text may keep, when short ones leave their unused room to the long."""
    for position, length in enumerate(sorted(lengths)):
        share = room // (len(lengths) - position)
        if length > share:
            return share
        room -= length
    return max(lengths, default=0)
