"""Finds the operators in a query, such as `site:`, and turns them into filters."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from balancer.core.errors import SearchError
from providers.hosts import host_of, on_site, within
from providers.values import Query

_HOST = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_TOP_LEVEL = re.compile(r"[a-z]{2}|com|org|net|edu|gov|mil|int")
_FILETYPE = re.compile(r"\.?([a-z0-9]{1,8})")
_DAY = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?")
# Quoted text matches first, so that an operator inside it does not.
_QUOTED_OR_OPERATOR = re.compile(
    r'"[^"]*"|“[^“”]*”|(?<![^\s(])(-?site|filetype|after|before):([^\s()"“|]+)', re.IGNORECASE
)
# A null character, which no query can contain, marks where an operator was removed.
_ALTERNATIVES = re.compile(r"\0(?: ?(?:(?:OR|\|) ?)?\0)+")
_TAKEN_OUT = re.compile(r"\( ?\0 ?\)|\0")


class Site(NamedTuple):
    host: str
    path: str = ""  # empty, or with a leading slash and no trailing slash

    def __str__(self) -> str:
        return self.host + self.path


def parse_site(text: str) -> Site:
    """Reads a host, or a URL, as people write them in filters. Raises ValueError."""
    try:
        if len(text) > 2048:  # the parsers below are slow on long non-ASCII text
            raise ValueError
        url = text if "//" in text else f"//{text}"
        host, path = host_of(url).lstrip("*."), urlsplit(url).path
    except ValueError:
        host = ""
    if len(host) > 253 or not _HOST.fullmatch(host):
        raise ValueError("must be a host name such as example.com")
    return Site(host, path.partition("*")[0].rstrip("/"))


@dataclass(slots=True)
class Operators:
    words: str = ""  # the query without its operators
    sites: list[Site] = field(default_factory=list)
    excluded_sites: list[Site] = field(default_factory=list)
    filetypes: list[str] = field(default_factory=list)
    first_day: date | None = None
    last_day: date | None = None

    def applied_to(self, typed: Query) -> Query:
        """Returns the query with the operators applied on top of its own filters. Raises SearchError on a conflict."""
        sites = list(_in_both(self.sites, typed.include_domains))
        if self.sites and not sites:
            raise SearchError.bad_input("query", "its site: is outside include_domains, so nothing could match")
        whole = [site.host for site in sites if not site.path]
        # Providers refuse an empty query, so one that is only operators searches for their values.
        text = self.words or " ".join([*map(str, self.sites), *self.filetypes]) or typed.text
        query = replace(
            typed,
            text=text,
            include_domains=_sorted(site.host for site in sites),
            include_paths=_sorted(str(site) for site in sites if not within(site.host, whole)),
            exclude_domains=_sorted([*typed.exclude_domains, *(s.host for s in self.excluded_sites if not s.path)]),
            exclude_paths=_sorted(str(site) for site in self.excluded_sites if site.path),
            filetypes=_sorted(self.filetypes),
        )
        if not (self.first_day or self.last_day):
            return query
        start = max(filter(None, (self.first_day, typed.since)), default=None)
        end = min(filter(None, (self.last_day, typed.end_date)), default=None)
        if start and end and end < start:
            raise SearchError.bad_input("query", "its after: and before: leave no day that the other dates allow")
        return replace(query, start_date=start, end_date=end, time_range=None)

    def _take(self, match: re.Match[str]) -> str:
        """Records a matched operator, and returns a null character. Quoted text or an invalid value is unchanged."""
        if match[1]:
            with suppress(ValueError, OverflowError):
                self._add(match[1].lower(), match[2].rstrip(",;"))
                return "\0"
        return match[0]

    def _add(self, name: str, value: str) -> None:
        if name.endswith("site"):
            site = parse_site(value)
            if "." not in value and not _TOP_LEVEL.fullmatch(site.host):
                raise ValueError
            (self.sites if name == "site" else self.excluded_sites).append(site)
        elif name == "filetype" and (match := _FILETYPE.fullmatch(value.lower())):
            self.filetypes.append(match[1])
        elif name != "filetype" and (match := _DAY.fullmatch(value)):
            day = date(*(int(part or 1) for part in match.groups()))
            if name == "after":
                self.first_day = max(day, self.first_day or day)
            else:
                self.last_day = min(day - timedelta(days=1), self.last_day or day)
        else:
            raise ValueError


def find_operators(text: str) -> Operators | None:
    """The query's operators, or None if it has none."""
    if ":" not in text:
        return None
    operators = Operators()
    marked = _QUOTED_OR_OPERATOR.sub(operators._take, text)
    if marked == text:
        return None
    operators.words = " ".join(_TAKEN_OUT.sub(" ", _ALTERNATIVES.sub("\0", marked)).split())
    return operators


def is_under(host: str, url: str, prefixes: Sequence[str]) -> bool:
    """Whether the URL starts with any of these hosts and paths, counting subdomains and ignoring case."""
    path = unquote(urlsplit(url).path).lower()
    pairs = (prefix.partition("/") for prefix in prefixes)
    return any(on_site(host, [domain]) and path.startswith(unquote(f"/{rest}").lower()) for domain, _, rest in pairs)


def _in_both(sites: Sequence[Site], domains: Sequence[str]) -> Iterator[Site]:
    """Yields the intersection of `sites` and `domains`. An empty list allows everything."""
    if not (sites and domains):
        yield from sites or map(Site, domains)
    for site in sites if domains else ():
        if within(site.host, domains):
            yield site
        else:
            yield from (Site(domain, site.path) for domain in domains if within(domain, [site.host]))


def _sorted(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(values)))
