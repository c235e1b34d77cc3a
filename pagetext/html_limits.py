"""Finds, in one pass, the HTML that a parser would take quadratic time over."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

_MAX_TAGS = 200_000
MAX_DEPTH = 3000
MAX_ATTRIBUTES = 300
_MAX_ROOTS = 20  # the attributes of every <html> and <body> gather on one element

# Closing quotes and brackets are optional, so that a match never fails and rescans the same text.
_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
_TAG = rf"(/?[a-z][^\s/>]*+)(?:>|((?:{_ATTRIBUTE}){{0,{MAX_ATTRIBUTES}}}+)(\s*+/>|[\s/]*+[^\s/>])?)"
_ANY_TAG = re.compile(f"<{_TAG}()()", re.IGNORECASE | re.ASCII)
# An element that holds only text leaves the depth as it was. Highlighted code has long runs of them.
_LEAF = "|".join(f'{name}(?: class="[^"]*+")?>[^<]*+</{name}>' for name in ("span", "code", "em"))
# A run of those, a comment, an element whose content is not markup, or a tag.
_TOKEN = re.compile(
    rf"<(?:(?:{_LEAF})(?:[^<]*+<(?:{_LEAF}))*+"
    rf"|!(?=--).*?(?:--!?>|\Z)|(?!(?:script|style|textarea|title)[\s/>]){_TAG}"
    r"|(script|style|textarea|title)((?:[^<]++|<(?!/\4))*+))",
    re.IGNORECASE | re.ASCII | re.DOTALL,
)
# The rest of a tag that is too short to be crowded: it has no quotes, or ends with one that cannot open a value.
_SHORT = r"""[^>"']{0,600}+>|[^>']{0,600}+(?:(?<=[^=\s]")|(?<=[^=\s]"/)|(?<=[^=\s]" /))>"""
_ROOT_OR_LONG = re.compile(rf"<(?:(html|body)|/?[a-z](?!{_SHORT}))", re.IGNORECASE | re.ASCII)
_NEED_NO_END = frozenset(
    "a area br col dd dt hr img input li link meta option p path source td th tr use wbr".split()  # noqa: SIM905
)
_IGNORED = _NEED_NO_END | {f"/{name}" for name in _NEED_NO_END}
_SHAPES = frozenset({"circle", "ellipse", "g", "line", "polygon", "polyline", "rect", "stop"})  # may close themselves
_CROWDED = "an element has too many attributes"


def excess(html: str, max_tags: int = _MAX_TAGS) -> str | None:
    """The reason why the page is too costly to parse, or None if it is within the limits."""
    if (tags := html.count("<")) > max_tags:
        return f"it has over {max_tags:,} tags"
    if tags <= MAX_DEPTH and _is_surely_uncrowded(html):
        return None
    opened: defaultdict[str, int] = defaultdict(int)
    depth = roots = 0
    for name, attributes, rest, _, _ in _tags(html, opened):
        if rest and not rest.endswith("/>"):
            return _CROWDED
        if (name := name.lower()) in _IGNORED:
            continue
        if name[0] == "/":
            if opened[name := name[1:]]:
                opened[name] -= 1
                depth -= 1
        elif not (rest and name in _SHAPES and opened["svg"]):
            opened[name] += 1
            if (depth := depth + 1) > MAX_DEPTH:
                return f"its tags are nested over {MAX_DEPTH:,} deep"
            if attributes and name in ("html", "body") and (roots := roots + 1) > _MAX_ROOTS:
                return _CROWDED
    return None


def _is_surely_uncrowded(html: str) -> bool:
    """A quick check that most pages pass. It also counts what only looks like a tag, in a script or a comment."""
    roots = chars = 0
    for start in _ROOT_OR_LONG.finditer(html):
        tag = _ANY_TAG.match(html, start.start())
        assert tag
        roots += bool(start[1])
        chars += tag.end() - tag.start()  # such tags can overlap, so the work needs a bound
        if (tag[3] and not tag[3].endswith("/>")) or roots > _MAX_ROOTS or chars > len(html):
            return False
    return True


def _tags(html: str, opened: Mapping[str, int]) -> Iterator[tuple[str, ...]]:
    for groups in map(re.Match.groups, _TOKEN.finditer(html)):
        if groups[0]:
            yield groups
        elif raw := groups[4]:
            # Its own attributes count. In a drawing or a formula, its content is markup too.
            own = _ANY_TAG.finditer(f"<br{raw}")
            yield from map(re.Match.groups, own if opened["svg"] or opened["math"] else islice(own, 1))
