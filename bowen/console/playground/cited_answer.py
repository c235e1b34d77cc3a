"""Cuts an answer into plain text and cited sentences, each with links to the passages that back it."""

import re
from itertools import groupby
from typing import NamedTuple

from balancer.core.answer_reply import AnswerReply
from balancer.core.context_reply import ReplySource
from bowen.console.playground.marked_page import anchor_of

_TERM = re.compile(r"[\u4e00-\u9fff]|\w+")
_MARKER = re.compile(r"\[(\d{1,3})\]")


class Part(NamedTuple):
    text: str
    anchor: str = ""  # for a marker, the id of its passage on the page


class Stretch(NamedTuple):
    parts: list[Part]
    supported: bool = True


def stretches(reply: AnswerReply) -> list[Stretch]:
    sources, found, at = {each.n: each for each in reply.sources}, list[Stretch](), 0
    for (start, end, supported), cited in groupby(reply.citations, lambda each: (each.start, each.end, each.supported)):
        sentence = reply.answer[start:end]
        anchors = {str(each.source): _closest(sentence, sources[each.source]) for each in cited}
        parts = [
            Part(f"[{text}]", anchors.get(text, "")) if place % 2 else Part(text)
            for place, text in enumerate(_MARKER.split(sentence))
        ]
        found += [Stretch([Part(reply.answer[at:start])]), Stretch(parts, supported)]
        at = end
    return [*found, Stretch([Part(reply.answer[at:])])]


def _closest(sentence: str, source: ReplySource) -> str:
    """The anchor of the source's passage that shares most words with the sentence."""
    terms = set(_TERM.findall(sentence.lower()))
    return anchor_of(source, max(source.passages, key=lambda each: len(terms & set(_TERM.findall(each.text.lower())))))
