"""Fits a reply's text to `max_chars`. Titles and URLs are always kept."""

from collections.abc import Sequence
from dataclasses import replace

from balancer.reply import SearchReply

# Room for what a door prints around the text: its warning, and each result's number and date.
_FRAME_CHARS = 200
_RESULT_FRAME_CHARS = 32


def fit(reply: SearchReply, max_chars: int) -> None:
    texts = [reply.answer or "", *(text or "" for each in reply.results for text in (each.snippet, each.content))]
    kept = sum(len(each.title) + len(each.url) + _RESULT_FRAME_CHARS for each in reply.results)
    room = max_chars - kept - _FRAME_CHARS - sum(len(note) + 8 for note in reply.notes)
    longest = fair_share([len(text) for text in texts], max(0, room))
    if all(len(text) <= longest for text in texts):
        return
    reply.truncated = True
    reply.answer = reply.answer and _cut(reply.answer, longest)
    reply.results = [
        replace(each, snippet=_cut(each.snippet, longest), content=each.content and _cut(each.content, longest))
        for each in reply.results
    ]


def fair_share(lengths: Sequence[int], room: int) -> int:
    """The most that any one text may keep, when short ones leave their unused room to the long."""
    for position, length in enumerate(sorted(lengths)):
        share = room // (len(lengths) - position)
        if length > share:
            return share
        room -= length
    return max(lengths, default=0)


def _cut(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    return text[: length - 1].rstrip() + "…" if length > 1 else ""
