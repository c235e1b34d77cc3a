"""Finds, in one pass, the HTML that a parser would take quadratic time over."""

import re
from collections import Counter

_MAX_TAGS = 200_000
_MAX_DEPTH = 3000
_MAX_ATTRIBUTES = 300
_MAX_ROOTS = 20  # the attributes of every <html> and <body> gather on one element

# Closing quotes and brackets are optional, so that a match never fails and rescans the same text.
_ATTRIBUTE = r"""[\s/]*[^\s/>][^\s/>=]*(?:\s*=\s*(?:"[^"]*"?|'[^']*'?|[^\s>]*))?"""
_TAG = re.compile(
    rf"<(?:!--|(?P<end>/?)(?P<name>[a-z][^\s/>]*)(?:{_ATTRIBUTE}){{0,{_MAX_ATTRIBUTES}}}(?P<more>[\s/]*[^\s/>])?)",
    re.IGNORECASE | re.ASCII,
)
# What ends a comment, and each element whose content is not markup.
_RAW_ENDS = {"": re.compile("--!?>")} | {
    name: re.compile(f"</{name}", re.IGNORECASE) for name in ("script", "style", "textarea", "title")
}
_NEED_NO_END = re.compile("a|area|br|col|d[dt]|hr|img|input|li|link|meta|option|p|path|source|t[dhr]|use|wbr")
_SHAPES = frozenset({"circle", "ellipse", "g", "line", "polygon", "polyline", "rect", "stop"})  # may close themselves


def excess(html: str) -> str | None:
    """The reason why the page is too costly to parse, or None if it is within the limits."""
    if html.count("<") > _MAX_TAGS:
        return f"it has over {_MAX_TAGS:,} tags"
    opened: Counter[str] = Counter()
    depth = roots = position = 0
    while tag := _TAG.search(html, position):
        name, step, position = (tag["name"] or "").lower(), -1 if tag["end"] else 1, tag.end()
        roots += name in ("html", "body") and tag.end("name") < position
        if tag["more"] or roots > _MAX_ROOTS:
            return "an element has too many attributes"
        if name in _RAW_ENDS and not (name and (opened["svg"] or opened["math"])):
            if step > 0:
                end = _RAW_ENDS[name].search(html, position - 2)  # <!--> is a whole comment
                position = end.end() if end else len(html)
        elif name in _SHAPES and opened["svg"] and html.startswith(("/>", " />"), position):
            continue
        elif not _NEED_NO_END.fullmatch(name) and opened[name] + step >= 0:
            opened[name] += step
            if (depth := depth + step) > _MAX_DEPTH:
                return f"its tags are nested over {_MAX_DEPTH:,} deep"
    return None
