"""Invented search results: the same for the same search, and partly shared between providers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from urllib.parse import quote
from zlib import crc32

_HOSTS = tuple(
    f"{name}.example"
    for name in ("almanac", "bulletin", "commons", "digest", "fieldnotes", "gazette", "handbook", "ledger")
)
_SNIPPET_CHARS = 600
_FILLER = (
    "Nobody wrote this page and no search engine was asked for it. A simulator made it up so that routing, "
    "caching and failover can be watched without spending a real key. Its length is close to that of a real "
    "snippet, which keeps measurements fair. The same search always brings the same pages, and some of them "
    "are also returned by the other simulated providers, so a merged reply has duplicates to fold together. "
    "The address above leads nowhere. Add a provider key of your own to see pages from the open web, written "
    "by people, in place of these lines."
)
PDF_ENDING, HANGING_ENDING = ".pdf", "-hangs"
# By rank: a word that, in a query, makes that result a PDF or a page that hangs.
_SPECIAL_PAGES = {2: ("pdf", PDF_ENDING), 4: ("hangs", HANGING_ENDING)}
_SITE = re.compile(r"\(?(-?)site:([^\s()]+)\)?(?: OR\b)?")
_PUNCTUATION = re.compile(r"\W+")


@dataclass(frozen=True, slots=True)
class SimQuery:
    """What a valid request asks for, in no provider's dialect."""

    text: str
    count: int = 10
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    news: bool = False
    cost: float = 1

    @classmethod
    def from_operators(cls, text: str, count: int = 10, *, news: bool = False, cost: float = 1) -> "SimQuery":
        sites = _SITE.findall(text)
        include = [domain for minus, domain in sites if not minus]
        exclude = [domain for minus, domain in sites if minus]
        return cls(_SITE.sub("", text).strip(), count, include, exclude, news, cost)


@dataclass(slots=True)
class Page:
    title: str
    url: str
    snippet: str
    day: int  # of January 2026

    @property
    def date(self) -> str:
        return f"2026-01-{self.day:02}"


def invent_pages(kind: str, asked: SimQuery) -> list[Page]:
    return list(islice(_pages(kind, asked), asked.count))


def _pages(kind: str, asked: SimQuery) -> Iterator[Page]:
    hosts = [
        host
        for host in asked.include or _HOSTS
        if not any(f".{host}".endswith(f".{domain}") for domain in asked.exclude)
    ]
    subject = asked.text[:120]
    number = crc32(asked.text.encode(errors="replace"))
    slug = f"{quote(_PUNCTUATION.sub('-', subject[:40].lower()).strip('-'))}-{number:08x}"
    rank, words = 0, _PUNCTUATION.split(subject.lower())
    while hosts:
        rank += 1
        source = kind if rank % 2 else "common"  # every provider finds the even ranks
        word, ending = _SPECIAL_PAGES.get(rank, ("", ""))
        yield Page(
            f"{subject} (simulated, {source} {rank})",
            f"https://{hosts[(number + rank) % len(hosts)]}/{slug}/{source}-{rank}{ending if word in words else ''}",
            f"Simulated result {rank} from {kind} about {subject}. {_FILLER}"[:_SNIPPET_CHARS].rstrip(),
            (number + rank) % 28 + 1,
        )
