"""A block of code as plain text with its line breaks, whatever a highlighter made of it."""

import re

from selectolax.lexbor import LexborNode

_LANGUAGE = re.compile(r"\b(?:language|lang|highlight(?:-source)?)-(?!default|none|text)([\w+#]{1,20})")
_LINE_CLASS = re.compile(r"(?:^|[\s-])line(?:\s|$)")
_NOT_CODE = "button, .line-number, .line-numbers-rows, .ttc"
_MAKES_LINES = "br, div, p, li, tr, [class*=line], button"


def is_styled_as_code(div: LexborNode, attributes: dict[str, str | None]) -> bool:
    """Whether it is one of Doxygen's listings, or what an editor leaves when code is pasted into a page."""
    if attributes.get("class") == "fragment":
        return any(child.attributes.get("class") == "line" for child in div.iter() if child.is_element_node)
    style = attributes.get("style") or ""
    return "monospace" in style and "white-space" in style and div.css_first("pre") is None


def code_of(block: LexborNode) -> tuple[str, str]:
    """The block's text and its language."""
    if block.css_first(_MAKES_LINES) is None:
        text = block.text()
    else:
        for node in reversed(block.css(_NOT_CODE)):
            if node.mem_id != block.mem_id:
                node.decompose()
        text = _lines(block)
    return text.replace("\xa0", " ").strip("\n").rstrip(), _language(block)


def _ancestors(node: LexborNode, count: int) -> list[LexborNode]:
    parent = node.parent
    return [parent, *_ancestors(parent, count - 1)] if count and parent and parent.is_element_node else []


def _language(block: LexborNode) -> str:
    nodes = [*filter(None, [block.css_first("code")]), block, *_ancestors(block, 2)]
    found = _LANGUAGE.search(" ".join(node.attributes.get("class") or "" for node in nodes))
    return found[1] if found else ""


def _lines(block: LexborNode) -> str:
    parts: list[str] = []
    just_ended = False  # an element just ended a line, so a line break straight after it is skipped
    pending: list[LexborNode | int] = [block]
    while pending:
        node = pending.pop()
        if isinstance(node, int):  # marks the end of a line's element; the value is len(parts) at its start
            if len(parts) == node or not parts[-1].endswith("\n"):
                parts.append("\n")
                just_ended = True
        elif node.is_text_node or node.tag == "br":
            text = "\n" if node.tag == "br" else node.text_content or ""
            if text := text.removeprefix("\n") if just_ended else text:
                parts.append(text)
            just_ended = False
        elif node.is_element_node:
            if node.tag in ("div", "p", "li", "tr") or _LINE_CLASS.search(node.attributes.get("class") or ""):
                if node.tag != "span" and parts and not parts[-1].endswith("\n"):
                    parts.append("\n")
                pending.append(len(parts))
            pending += reversed(list(node.iter(include_text=True)))
    return "".join(parts)
