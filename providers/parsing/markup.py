"""Titles and snippets as plain text."""

import re
from html import unescape

# Only the tags that engines add, so that `vector<int>` in a snippet survives.
_INLINE_TAG = re.compile(r"</?(?:strong|b|em|i|u|mark|span|a)(?:\s[^<>]{0,500})?>", re.IGNORECASE)
_BREAK_TAG = re.compile(r"</?(?:br|p)\s?/?>", re.IGNORECASE)
# A semicolon is required, or `?a=1&copy=2` would gain a copyright sign.
_ENTITY = re.compile(r"&#?\w{1,32};")

# Each pattern opens with a literal, which lets the engine skip ahead; lookbehinds come after it.
_HEADING = re.compile(r"#(?:(?<!\S#)#{1,5}|(?<![^\n]#)|(?<=\. #)) +")
_BOLD = re.compile(r"\*\*(?<![\w*]\*\*)([^\s*][^*\n]{0,300})(?<![\s(])\*\*(?![\w*])", re.ASCII)
_LINK = re.compile(r"\[([^\[\]]{0,300})\]\((?:https?:|/|#)(?:[^()\n]|\([^()\n]{0,100}\)){0,1000}\)")
_IMAGE = re.compile(f"!{_LINK.pattern}")
_FENCE = "```"


def from_html(value: object) -> str:
    if not isinstance(value, str):
        return ""
    # Tags go first: an escaped tag is part of the page's text.
    if "<" in value:
        value = _BREAK_TAG.sub(" ", _INLINE_TAG.sub("", value))
    if "&" in value:
        value = _ENTITY.sub(lambda entity: unescape(entity[0]), value)
    return one_line(value)


def from_markdown(value: object) -> str:
    """Removes headings, bold and links, and leaves fenced code and what could be code, such as `**kwargs` and `C#`."""
    if not isinstance(value, str):
        return ""
    if _FENCE not in value:
        return _from_prose(value)
    parts = value.split(_FENCE)
    parts[::2] = map(_from_prose, parts[::2])
    return _FENCE.join(parts)


def _from_prose(value: str) -> str:
    if "#" in value:
        value = _HEADING.sub("", value)
    if "*" in value:
        value = _BOLD.sub(r"\1", value)
    if "]" in value and "](" in value:
        value = _LINK.sub(r"\1", _IMAGE.sub(r"\1", value))  # images first, since a link can hold one
    return value


def one_line(value: str) -> str:
    return " ".join(value.split())
