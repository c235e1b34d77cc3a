"""Invented search results: the same for the same search, and partly shared between providers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import islice
from typing import Self
from urllib.parse import quote
from zlib import crc32

from bowen.demo.simulators.png import thumbnail

_HOSTS = tuple(
    f"{name}.example"
    for name in ("almanac", "bulletin", "commons", "digest", "fieldnotes", "gazette", "handbook", "ledger")
)
_JOURNALS = ("annals.example", "preprints.example", "proceedings.example")
_RESULTS_A_SEARCH = 200
_DEFAULT_DAYS = date(2026, 1, 1), date(2026, 1, 28)
_SNIPPET_CHARS = 600
_FILLER = (
    "Nobody wrote this page and no search engine was asked for it. A simulator made it up so that routing, "
    "caching and failover can be watched without spending a real key. Its length is close to that of a real "
    "snippet, which keeps measurements fair. The same search always brings the same pages, and some of them "
    "are also returned by the other simulated providers, so a merged reply has duplicates to fold together. "
    "The address above leads nowhere. Add a provider key of your own to see pages from the open web, written "
    "by people, in place of these lines."
)
PDF_ENDING, WORD_ENDING, HANGING_ENDING, SCRIPTED_ENDING = ".pdf", ".docx", "-hangs", "/app"
# Rank: (word, URL ending). With the word in the query, that result is a PDF, a Word file or a page that hangs.
_SPECIAL_PAGES = {2: ("pdf", PDF_ENDING), 3: ("docx", WORD_ENDING), 4: ("hangs", HANGING_ENDING)}
_OPERATOR = re.compile(r"\(?(-?site|filetype):([^\s()]+)\)?(?: OR\b)?")
_AMERICAN_DATE = re.compile(r"(\d\d?)/(\d\d?)/(\d{4})")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PUNCTUATION = re.compile(r"\W+")


@dataclass(frozen=True, slots=True)
class SimQuery:
    """What a valid request asks for, in a provider-neutral form."""

    text: str
    count: int = 10
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    topic: str = "general"
    cost: float = 1
    skipped: int = 0  # results on earlier pages
    filetypes: Sequence[str] = ()
    first_day: date | None = None
    last_day: date | None = None

    def with_operators(self) -> Self:
        """Returns a copy with the `site:`, `-site:` and `filetype:` operators moved from the text to the filters."""
        written = _OPERATOR.findall(self.text)
        include, exclude, filetypes = (
            [value for name, value in written if name == wanted] for wanted in ("site", "-site", "filetype")
        )
        text = _OPERATOR.sub("", self.text).strip()
        include, exclude = [*self.include, *include], [*self.exclude, *exclude]
        return replace(self, text=text, include=include, exclude=exclude, filetypes=filetypes)

    def between(self, first: str | None, last: str | None) -> Self:
        """Returns a copy limited to the earliest date in `first` through the latest in `last` (ISO or M/D/YYYY)."""
        firsts, lasts = _dates(first), _dates(last)
        return replace(self, first_day=min(firsts, default=None), last_day=max(lasts, default=None))


@dataclass(slots=True)
class SimPage:
    title: str
    url: str
    snippet: str
    date: date
    rank: int = 1
    picture: str = ""  # the address of the image that it shows
    width: int = 1200
    height: int = 800

    @property
    def written_date(self) -> str:
        return f"{self.date.ctime()[4:7]} {self.date.day}, {self.date.year}"

    @property
    def thumbnail(self) -> str:
        return thumbnail(crc32(self.url.encode(errors="replace")))


def invent_pages(kind: str, asked: SimQuery) -> list[SimPage]:
    return list(islice(_pages(kind, asked), asked.skipped, asked.skipped + asked.count))


def _pages(kind: str, asked: SimQuery) -> Iterator[SimPage]:
    usual = _JOURNALS if asked.topic == "academic" else _HOSTS
    # A bare top-level domain, such as gov, becomes a site under it: simulated.gov.
    named = [site if "." in site else f"simulated.{site}" for site in asked.include]
    sites = [site for site in named or usual if not _is_excluded(site, asked.exclude)]
    subject = asked.text[:120]
    number = crc32(asked.text.encode(errors="replace"))
    slug = f"{quote(_PUNCTUATION.sub('-', subject[:40].lower()).strip('-'))}-{number:08x}"
    words = _PUNCTUATION.split(subject.lower())
    form = {"images": " picture", "academic": " paper"}.get(asked.topic, "")
    first_day, days = _period(asked)
    for rank in range(1, _RESULTS_A_SEARCH + 1 if sites else 0):
        source = kind if rank % 2 else "common"  # every provider finds the even ranks
        word, ending = _SPECIAL_PAGES.get(rank, ("", ""))
        extension = f".{asked.filetypes[rank % len(asked.filetypes)]}" if asked.filetypes else ""
        address = f"{sites[(number + rank) % len(sites)].rstrip('/')}/{slug}/{source}-{rank}"
        if asked.exclude and _is_excluded(address, asked.exclude):
            continue
        yield SimPage(
            f"{subject} (simulated{form}, {source} {rank})",
            f"https://{address}{(asked.topic != 'images' and extension) or (ending if word in words else '')}",
            f"Simulated result {rank} from {kind} about {subject}. {_FILLER}"[:_SNIPPET_CHARS].rstrip(),
            first_day + timedelta((number + rank) % days),
            rank,
            f"https://{address}{extension or '.png'}",
        )


def _is_excluded(address: str, sites: Sequence[str]) -> bool:
    host, _, path = address.partition("/")
    parts = (site.partition("/") for site in sites)
    return any(f".{host}".endswith(f".{domain}") and path.startswith(folder) for domain, _, folder in parts)


def _period(asked: SimQuery) -> tuple[date, int]:
    """The first day on which the pages were published, and how many days they span."""
    first, last = asked.first_day or date.min, asked.last_day or date.max
    start = min(max(first, _DEFAULT_DAYS[0]), last)
    return start, max((min(last, _DEFAULT_DAYS[1]) - start).days + 1, 1)


def _dates(written: str | None) -> list[date]:
    american = [date(int(year), int(month), int(day)) for month, day, year in _AMERICAN_DATE.findall(written or "")]
    return american + [date.fromisoformat(each) for each in _ISO_DATE.findall(written or "")]
