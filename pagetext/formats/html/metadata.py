"""The author and date that a page states about itself. Its text is never searched: a date there may be an example."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import islice

import orjson
from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagetext.dates import dates_in

# The names of <meta> elements and of schema.org's properties, the most telling first.
_DATES = (
    *("article:published_time", "datepublished", "og:article:published_time", "og:published_time", "article:published"),
    *("citation_publication_date", "citation_date", "dcterms.issued", "dc.date.issued", "parsely-pub-date", "pubdate"),
    *("publishdate", "publish-date", "publish_date", "sailthru.date", "dcterms.date", "dc.date", "date", "datecreated"),
)
_AUTHORS = ("author", "citation_author", "article:author", "parsely-author", "dc.creator", "sailthru.author", "byl")
_SHOWN_DATE = (
    "[itemprop~=datePublished], time[pubdate], time.published, abbr.published time, time.entry-date,article header time"
)
_SHOWN_AUTHOR = "[itemprop~=author] [itemprop=name], a[rel~=author], .author-name, .byline .author, .author.vcard"
_OWN_NAME_FOR_A_DATE = re.compile(r"(post|publish(ed)?|publication)[-_.]?(date|time)$")
_DATE_IN_PATH = re.compile(r"/((?:19|20)\d\d)/(\d\d|[a-z]{3})/(\d\d)/")
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]*)')
_MAX_VALUE_CHARS = 200
_MAX_AUTHORS = 10
_MAX_ELEMENTS = 120  # on each side of the headline
_MAX_LINE_CHARS = 160
_DATE_OR_BYLINE = re.compile(r"date|publish|posted|byline|author|meta(?![a-z])", re.IGNORECASE)
_OTHER_DATE = re.compile(r"updat|modif|edited|event|deadline|picker|example|comment|related", re.IGNORECASE)
_OTHER_CONTENT = ("pre", "table", "dl", "article")  # the last is a teaser, if it comes after the headline
_HEADINGS = ("h2", "h3", "h4")


def author_and_date(tree: LexborHTMLParser, metas: list[LexborNode], url: str) -> tuple[str | None, str | None]:
    stated: dict[str, list[str]] = {}
    for name, value in [*_linked_data(tree), *_meta(metas)]:
        if 0 < len(value) <= _MAX_VALUE_CHARS:
            stated.setdefault(name, []).append(value.strip())
    days = (day for written in _dates(tree, stated, url) for day in dates_in(written[:_MAX_VALUE_CHARS]))
    return _author(tree, stated), next(days, None)


def _author(tree: LexborHTMLParser, stated: dict[str, list[str]]) -> str | None:
    for name in ("linked author", *_AUTHORS):
        if people := [each.removeprefix("By ") for each in stated.get(name, ()) if each and "/" not in each]:
            return "; ".join(list(dict.fromkeys(people))[:_MAX_AUTHORS])
    shown = node.text().strip() if (node := tree.css_first(_SHOWN_AUTHOR)) else ""
    return shown if 0 < len(shown) <= _MAX_VALUE_CHARS else None


def _dates(tree: LexborHTMLParser, stated: dict[str, list[str]], url: str) -> Iterator[str]:
    for name in (*_DATES, *filter(_OWN_NAME_FOR_A_DATE.search, stated)):
        yield from stated.get(name, ())
    if node := tree.css_first(_SHOWN_DATE):
        yield node.attributes.get("datetime") or node.attributes.get("content") or node.text().strip()
    for year, month, day in _DATE_IN_PATH.findall(url):
        yield f"{year}-{month}-{day}" if month.isdecimal() else f"{day} {month} {year}"
    yield from _byline_dates(tree)


def _meta(metas: list[LexborNode]) -> Iterator[tuple[str, str]]:
    for node in metas:
        found = node.attributes
        if name := found.get("property") or found.get("name") or found.get("itemprop"):
            yield name.lower(), found.get("content") or ""


def _linked_data(tree: LexborHTMLParser) -> Iterator[tuple[str, str]]:
    for script in tree.css('script[type="application/ld+json"]'):
        try:
            data = orjson.loads(script.text().replace("\n", " "))
        except orjson.JSONDecodeError:  # as when a template leaves a quotation mark unescaped
            yield from (("datepublished", day) for day in _LINKED_DATE.findall(script.text()))
            continue
        things = [each for top in _objects(data) for each in (top, *_objects(top.get("@graph")))]
        names = {str(each.get("@id")): each.get("name") for each in things if "@id" in each}
        for thing in things:
            if isinstance(day := thing.get("datePublished"), str):
                yield "datepublished", day
            author = thing.get("author")
            people = [each.get("name") or names.get(str(each.get("@id"))) for each in _objects(author)]
            yield from (("linked author", unescape(each)) for each in (author, *people) if isinstance(each, str))


def _objects(value: object) -> list[dict[str, object]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _byline_dates(tree: LexborHTMLParser) -> Iterator[str]:
    """The dates of short elements that are marked as a date or a byline, between the headline and the text."""
    if not (headline := tree.css_first("h1:not(:has(img, svg))")):  # one with a picture is the site's logo
        return
    for nodes in (_after(headline), _before(headline)):
        for node in islice(nodes, _MAX_ELEMENTS):
            if _ends_the_head(node):
                break
            yield from _shown_dates(node)


def _after(node: LexborNode | None) -> Iterator[LexborNode]:
    while node and node.tag != "body":
        if node.next:
            node = node.next
            yield from node.traverse() if node.is_element_node else ()
        else:
            node = node.parent


def _before(headline: LexborNode) -> Iterator[LexborNode]:
    """Only the headline's siblings: a date further up may be today's, in the site's masthead."""
    node = headline
    while headline.parent and headline.parent.tag != "body" and node.prev:
        node = node.prev
        yield from node.traverse() if node.is_element_node else ()


def _ends_the_head(node: LexborNode) -> bool:
    if node.tag in _HEADINGS:
        return node.css_first("a[href]") is not None  # a teaser's, or a section's with its permalink
    return node.tag in _OTHER_CONTENT or (node.tag == "p" and len(node.text(strip=True)) > 2 * _MAX_LINE_CHARS)


def _shown_dates(node: LexborNode) -> Iterator[str]:
    names, parent = node.attributes.get("class") or "", node.parent
    if not parent or not (node.tag == "time" or _DATE_OR_BYLINE.search(names)):
        return
    in_a_sentence = parent.tag in ("p", "li") and parent.text(deep=False, strip=True).endswith(".")
    line = " ".join(node.text(separator=" ").split())
    around = f"{names} {parent.attributes.get('class')} {parent.text(deep=False)} {line}"
    if len(line) <= _MAX_LINE_CHARS and not in_a_sentence and not _OTHER_DATE.search(around):
        yield from dates_in(node.attributes.get("datetime") or line)
