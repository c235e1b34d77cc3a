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
_TOP_LEVEL = re.compile(r"[a-z]{2}|com|org|net|edu|gov|mil|int|info|biz|xyz|localhost")
_FILETYPE = re.compile(r"\.?([a-z0-9]{1,8})")
_DAY = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?")
# A lower-case "not" is part of the question in "is it safe or not site:example.com".
_NOT = r"(?:NOT(?: |(?=\())|(?<![Oo]r )(?<![Ww]hy )(?<![Ii]f )[Nn]ot |[-−–!])"
# Quoted text matches first, so that an operator inside it does not.
_TOKEN = re.compile(
    r'"[^"]*"|“[^“”]*”'
    rf"|(?<![^\s(])(?P<negations>{_NOT}{{0,2}})"
    r'(?:\+?(?P<name>(?i:site|filetype|after|before)):(?P<value>[^\s()"“|]+)|\()'
    r"|[()]"
)
_NEGATION = re.compile(r"(?i:not)|[-−–!]")
# A null character, which no query can contain, marks where an operator was removed. Each of these patterns is an
# operator with the words and brackets that served only to join it. A lone OR stays, as in "Portland OR site:gov".
_JOINED = re.compile(
    r"\0(?: ?(?:(?:AND|OR|and|or|&&|\|\|?) ?)?\0)+"
    rf"|(?<![^\s(]){_NOT}{{1,2}}\( ?\0 ?\)|\( ?\0 ?\)"
    r"|(?<![^\s(])(?:AND|&&) \0|(?<![^(])\0 (?:AND|OR|&&|\|\|?)(?![^\s(])| (?:OR|\|\|?) \0(?= ?\))"
)
_MAX_ROUNDS = 8  # each round clears one level of brackets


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


def lacks_ending(text: str, host: str) -> bool:
    """Whether `text`, which gave `host`, is a name like `gazette`: neither a domain nor an ending such as `gov`.

    A dot before it, as in `.museum`, says that an ending or a one-word host is meant.
    """
    return "." not in host and f".{host}" not in text.lower() and not _TOP_LEVEL.fullmatch(host)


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

    def _add(self, name: str, value: str, *, negated: bool) -> None:
        """Raises ValueError for what no filter can say, which then stays in the query."""
        if name == "site":
            site = parse_site(value)
            if "." not in value and lacks_ending(value, site.host):
                raise ValueError
            (self.excluded_sites if negated else self.sites).append(site)
        elif negated:
            raise ValueError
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
    negated_groups = [False]  # for each bracket that is open

    def take(token: re.Match[str]) -> str:
        negated = negated_groups[-1] != (len(_NEGATION.findall(token["negations"] or "")) == 1)
        if token["name"]:
            with suppress(ValueError, OverflowError):
                operators._add(token["name"].lower(), token["value"].rstrip(",;"), negated=negated)
                return "\0"
        elif token[0].endswith("("):
            negated_groups.append(negated)
        elif token[0] == ")" and len(negated_groups) > 1:
            negated_groups.pop()
        return token[0]

    marked = _TOKEN.sub(take, text)
    if marked == text:
        return None
    for _ in range(_MAX_ROUNDS):
        marked = _JOINED.sub("\0", marked)
    operators.words = " ".join(marked.replace("(\0 ", "(").replace("\0)", ")").replace("\0", " ").split())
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
