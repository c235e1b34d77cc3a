"""Judges what each provider gave for one question."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

from balancer.core.canonical_url import locate
from balancer.ranking.service import Ranking, SourceText

_WORD = re.compile(r"[\u0e01-\u0e4e\u3041-\u30ff\u3400-\u9fff]|[^\W_\u0e01-\u0e4e\u3041-\u30ff\u3400-\u9fff]+")
_MAX_EXACT_WORDS = 8  # a longer text is seldom repeated word for word
_SHARE_OF_TRIPLES = 0.6
_POOLED_CHARS = 2000
_POOLING_SECONDS = 20


class Delivered(NamedTuple):
    """What `context` gives from one provider."""

    pages: Sequence[SourceText]  # those that it cites, whole
    passages: Sequence[str]  # with their titles and headings


def words(text: str) -> list[str]:
    """The text's words, whatever their case and width. In a script without spaces, each character is a word."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def holds_any(passages: Sequence[str], answers: Iterable[str]) -> bool:
    reply = _spaced(passages)
    return any(_holds(reply, answer) for answer in answers)


def finds(urls: Iterable[str], wanted: str) -> bool:
    """Whether the page is among the URLs. An address with no path stands for any page of its site."""
    _host, page = locate(wanted) or ("", wanted)
    found = [located[1] for located in map(locate, urls) if located]
    return any(each == page or ("/" not in page and each.startswith(f"{page}/")) for each in found)


async def evidence_shares(ranking: Ranking, question: str, delivered: Sequence[Delivered]) -> list[float] | None:
    """Ranks everybody's pages together, and gives the share of the best passages that each provider had delivered.

    A passage counts for all who delivered it, from whatever address. None if no page seems to answer.
    """
    pooled: dict[str, SourceText] = {}
    for page in (page for each in delivered for page in each.pages):
        kept = pooled.setdefault(_identity(page.url), page)
        longest = max(kept.text, page.text, key=len)
        pooled[_identity(page.url)] = SourceText(kept.url, kept.title, longest, None, min(kept.rank, page.rank))
    # Ties go to the earlier page, so the order must not be that of the providers or of their usual sites.
    pages = [pooled[each] for each in sorted(pooled, key=lambda each: crc32(f"{question}{each}".encode()))]
    if not pages:
        return None
    evidence = await ranking.evidence([question], pages, _POOLED_CHARS, _POOLING_SECONDS)
    best = [passage.text for source in evidence.sources for passage in source.passages]
    if evidence.weak or not best:
        return None
    replies = [_spaced(each.passages) for each in delivered]
    return [sum(_holds(reply, passage) for passage in best) / len(best) for reply in replies]


def _identity(url: str) -> str:
    return located[1] if (located := locate(url)) else url


def _spaced(passages: Sequence[str]) -> str:
    return f" {' '.join(words(' '.join(passages)))} "


def _holds(reply: str, text: str) -> bool:
    """Whether a `_spaced` reply has the text: a short one word for word, and of a long one most of its word triples."""
    wanted = words(text)
    if len(wanted) <= _MAX_EXACT_WORDS:
        return f" {' '.join(wanted)} " in reply
    triples = {" ".join(wanted[at : at + 3]) for at in range(len(wanted) - 2)}
    return sum(f" {triple} " in reply for triple in triples) >= _SHARE_OF_TRIPLES * len(triples)
