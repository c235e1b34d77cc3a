"""Chooses a page's main text among its boxes. A manual keeps its whole main region; an article, only its body."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from pagetext.formats.html.boxes import HEADINGS, Box

_AROUND_ROLES = frozenset({"navigation", "search", "contentinfo", "complementary", "banner", "dialog", "menu"})
# Words in a class or id that name what is around the text on any page, and those that do so only beside an article.
_AROUND = re.compile(
    r"\b(?:nav|navbar|navigation|navheader|navfooter|breadcrumbs?|sidebar|sphinxsidebar|footer|cookies?|toc)\b"
)
_AROUND_AN_ARTICLE = re.compile(
    r"related|recommend|newsletter|subscri|signup|social|shar(?:e|ing)|promo|advert|sponsor|caption|credit|byline"
    r"|outbrain|taboola|popular|trending|popup|gallery|slideshow|pagination|disclaimer|copyright|sidebar|footer"
    r"|\b(?:ads?|tags?|meta|author|bio|date|timestamp|menu|modal|more|teaser|banner|rail|cta|print|login|sr only)\b"
)
_COMMENTS = re.compile(r"comment(?!ary)|disqus|\brespond\b")
# Classes that name a post's subject or a layout's state, such as `tag-social-media` or `has-sidebar`.
_NOT_A_ROLE = re.compile(r"(?<!\S)(?:tag|category|has|with|no|is)[-_]\S+")
_WORD_JOINT = re.compile(r"[-_]+|(?<=[a-z])(?=[A-Z])")
_PARTS_OF_A_BLOCK = frozenset({"text", "p", "pre", "ul", "ol", "dl", "table", "blockquote"}) | HEADINGS

_SHORT_CHARS = 300
_LINE_COST = 30  # a shorter run of text is more likely a label than a part of the article
_MOST = 0.7
_MAX_NAME_CHARS = 300
_CODE_IN_A_MANUAL = 3


def main_text(body: Box, *, is_manual: bool, replies: bool) -> Box:
    """The box to write, less what is around the text. `replies` keeps readers' comments."""
    _weigh(body)
    region = _region(body, replies)
    _prune(region, lambda box: _is_around(box, replies), _protected(region))
    _weigh(region)
    if is_manual or replies or _is_technical(region):
        return region
    whole = _copy(region)
    _prune(region, _is_around_an_article, _protected(region))
    _weigh(region)
    article = _densest(region)
    if article.chars - article.link_chars < _SHORT_CHARS:
        return whole
    _prune(article, _is_links, set())
    while article.children and article.children[-1].tag in HEADINGS:  # what stood under it has been dropped
        article.children.pop()
    return article


def _region(body: Box, replies: bool) -> Box:
    """The element that the page marks as its content, or else its body."""
    marked = [box for box in _containers(body) if box.tag == "main" or box.attributes.get("role") == "main"]
    main = max(marked, key=lambda box: box.worth, default=body)
    region = main if main.worth >= max(_SHORT_CHARS, body.worth / 5) else body
    articles = [box for box in _containers(region) if box.tag == "article"]
    is_all = len(articles) == 1 and articles[0].worth > _MOST * region.worth
    return articles[0] if is_all and not replies else region


def _containers(box: Box) -> Iterator[Box]:
    pending = [box]
    while pending:
        yield (box := pending.pop())
        pending += [child for child in box.children if child.chars >= _SHORT_CHARS and child.children]


def _weigh(box: Box) -> float:
    """Sets `worth`: the characters of running text in each box."""
    if box.children:
        box.worth = sum(map(_weigh, box.children))
        if box.tag == "tr" and box.chars > 2 * box.link_chars:  # cells are short, and no less a part of the text
            box.worth = max(box.worth, (box.chars - box.link_chars) / 2)
    else:
        box.worth = max(0, box.chars - 1.5 * box.link_chars - _LINE_COST)
    return box.worth


def _protected(region: Box) -> set[Box]:
    """The boxes that hold the text whatever they are called, such as `<div class="sidebar-layout">`."""
    kept = set()
    for box in _containers(region):
        share = box.worth / (region.worth or 1)
        if (
            share > (0.95 if _has(_COMMENTS, _names(box)) else 0.5)
            or (share > 0.2 and any(each.tag == "h1" for each in box.descendants()))
            or "articleBody" in (box.attributes.get("itemprop") or "")
        ):
            kept.add(box)
    return kept


def _prune(box: Box, unwanted: Callable[[Box], bool], protected: set[Box]) -> None:
    kept = []
    for child in box.children:
        if child in protected or not unwanted(child):
            if child.children and child.tag != "tr":
                _prune(child, unwanted, protected)
                if not child.children:
                    continue
            kept.append(child)
    box.children = kept
    box.chars = box.link_chars = box.code = 0
    for child in kept:
        box.chars += child.chars
        box.link_chars += child.link_chars
        box.code += child.code


def _copy(box: Box) -> Box:
    if not box.children:
        return box
    twin = Box(box.tag, box.attributes)
    twin.children, twin.anchors, twin.chars = [*map(_copy, box.children)], box.anchors, box.chars
    return twin


def _names(box: Box) -> str:
    """The words of a box's classes and id. A section's id is its title, which says nothing of its role."""
    if not (attributes := box.attributes) or box.tag in HEADINGS or box.tag == "dt":
        return ""
    name = attributes.get("id") or ""
    if name and (box.tag == "section" or _opens_with_anchor(box, name)):
        name = ""
    return _words(f"{attributes.get('class') or ''} {name}"[:_MAX_NAME_CHARS])


def _opens_with_anchor(box: Box, name: str) -> bool:
    while box.children and not box.anchors:
        box = box.children[0]
    return name in box.anchors and not _COMMENTS.match(name) and "sidebar" not in name


@lru_cache(maxsize=4096)
def _words(names: str) -> str:
    return _WORD_JOINT.sub(" ", _NOT_A_ROLE.sub("", names)).lower()


@lru_cache(maxsize=8192)
def _has(pattern: re.Pattern[str], words: str) -> bool:
    return pattern.search(words) is not None


def _is_around(box: Box, replies: bool) -> bool:
    if box.tag in ("nav", "footer"):
        return True
    if not box.attributes:
        return False
    words = _names(box)
    if box.attributes.get("role") in _AROUND_ROLES or _has(_AROUND, words):
        return not box.code or box.link_chars > box.chars / 4
    return not replies and _has(_COMMENTS, words)


def _is_around_an_article(box: Box) -> bool:
    if box.code:
        return False
    if box.tag == "figure":
        return not any(each.tag in ("table", "blockquote") for each in box.descendants())
    return box.tag in ("aside", "form", "figcaption") or _has(_AROUND_AN_ARTICLE, _names(box))


def _is_technical(region: Box) -> bool:
    """Whether code or formulas run through the text. Trimming such a page can lose more than it saves."""
    if region.code >= _CODE_IN_A_MANUAL:
        return True
    return region.code > 0 and any(box.tag == "pre" for box in region.descendants())


def _densest(box: Box) -> Box:
    """The innermost box with most of the running text, unless its siblings are more of the same."""
    while box.children:
        best = max(box.children, key=lambda child: child.worth)
        others = [child for child in box.children if child is not best and child.worth]
        share = best.worth / (box.worth or 1)
        if best.tag in _PARTS_OF_A_BLOCK and (best.tag != "table" or best.worth < best.chars * _MOST):
            break
        if share < 0.5 or any(_continues(best, other) for other in others):
            break
        if share < _MOST and best.tag != "article" and any(other.worth > best.worth / 2 for other in others):
            break
        box = best
    return box


def _continues(best: Box, other: Box) -> bool:
    if other.tag in ("p", "text", "blockquote", "table"):
        return other.worth > 100
    return (
        other.tag == best.tag != "article"
        and other.attributes.get("class") == best.attributes.get("class")
        and other.link_chars < other.chars / 4
    )


def _is_links(box: Box) -> bool:
    if box.tag in ("text", "li", "table", "tbody", "thead", "tr"):
        return False
    if box.tag in HEADINGS:
        return box.link_chars == box.chars
    return box.link_chars > _MOST * box.chars and not box.code
