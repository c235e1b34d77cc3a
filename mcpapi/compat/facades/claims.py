"""Cuts an answer into Anthropic's cited text blocks, one a claim, while it is still being written."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from balancer.answers.citations import citations_in
from balancer.core.answer_reply import AnswerReply, Citation
from balancer.core.context_reply import ReplySource

_CITED_CHARS = 150
_LONGEST_CLAIM_END = 200
# Markers, the end of their sentence, and then a character which shows that no marker follows.
_CLAIM_END = re.compile(
    r"(?:\[\d+\][.!?]|[.!?。！？] ?(?:\[\d+\])++)(?=\s+[^\s\[])|\[\d+\](?:[。！？](?=[^\[])|(?=\n))"
)
_SENTENCE = re.compile(r"[^\n]+?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)
_TERM = re.compile(r"[a-z0-9]+|[^\W_]")

Citations = list[dict[str, Any]]


class Claims:
    """The claims of a model's answer."""

    def __init__(self, sources: Sequence[ReplySource]) -> None:
        self._sources = sources
        self._text, self._claim_start = "", 0

    def add(self, piece: str) -> Iterator[tuple[str, Citations | None]]:
        """Yields the piece in parts. A part that ends a claim comes with that claim's citations."""
        given = len(self._text)
        self._text += piece
        while found := _CLAIM_END.search(self._text, max(self._claim_start, given - _LONGEST_CLAIM_END)):
            end = max(found.end(), given)  # a space that has been sent stays in its block
            yield self._text[given:end], self._close(end)
            given = end
        yield self._text[given:], None

    def last(self) -> Citations:
        """The citations of the text after the last whole claim."""
        return self._close(len(self._text))

    def _close(self, end: int) -> Citations:
        start, self._claim_start = self._claim_start, end
        # A block that begins inside a code fence needs the fence, or an index such as a[1] would count as a marker.
        fence = "```\n" * (self._text.count("```", 0, start) % 2)
        claim = fence + self._text[start:end]
        return [_location(each, claim, self._sources) for each in citations_in(claim, self._sources)]


class Passages:
    """The claims of a reply whose text is its sources' passages, and which comes in one piece."""

    def __init__(self, reply: AnswerReply) -> None:
        self._reply = reply

    def add(self, piece: str) -> Iterator[tuple[str, Citations | None]]:
        if notes := self._reply.notes:  # in the text, which is all that the model that asked gets
            yield "".join(f"Note: {note}\n" for note in notes) + "\n", []
        given = 0
        for each in self._reply.citations:
            yield piece[given : each.end], [_location(each, piece, self._reply.sources)]
            given = each.end
        yield piece[given:], None

    def last(self) -> Citations:
        return []


def _location(citation: Citation, text: str, sources: Sequence[ReplySource]) -> dict[str, Any]:
    source = next(each for each in sources if each.n == citation.source)
    return {
        "type": "web_search_result_location",
        "url": source.url,
        "title": source.title,
        "cited_text": _closest(text[citation.start : citation.end], source),
        "encrypted_index": "",
        "supported": citation.supported,
    }


def _closest(claim: str, source: ReplySource) -> str:
    """The start of the source's sentence that shares the most words with the claim."""
    terms = set(_TERM.findall(claim.lower()))
    sentences = (each for passage in source.passages for each in _SENTENCE.findall(passage.text))
    best: str = max(sentences, key=lambda each: len(terms.intersection(_TERM.findall(each.lower()))), default="")
    return best.strip()[:_CITED_CHARS]
