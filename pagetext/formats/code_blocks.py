"""Rewrites each block of code as plain text with its line breaks, whatever a highlighter made of it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_LANGUAGE = re.compile(r"\b(?:language|lang|highlight(?:-source)?)-(?!default|none|text)([\w+#]{1,20})")
_LINE_CLASS = re.compile(r"(?:^|[\s-])line(?:\s|$)")
_NOT_CODE = "pre :is(button, .line-number, .line-numbers-rows, .ttc), .linenos, .lineno, td.gutter, td.rouge-gutter"

# Doxygen's listings, and what an editor leaves when code is pasted into a page.
_STYLED_AS_CODE = "div.fragment:has(> div.line), div[style*=monospace][style*=white-space]"


def rewrite_code_blocks(tree: LexborHTMLParser) -> None:
    for node in reversed(tree.css(f":is({_STYLED_AS_CODE}, code:has(br)):not(pre *)")):
        if node.css_first("pre") is None:
            _wrap_in_pre(node)
    for node in reversed(tree.css(_NOT_CODE)):
        node.decompose()
    for block in tree.css("pre:not(pre pre)"):
        language, text = _language(block), _lines(block).strip("\n").rstrip()
        for child in list(block.iter(include_text=True)):
            child.decompose()
        code = tree.create_node("code")
        if language:
            code.attrs["class"] = f"language-{language}"
        code.insert_child(text)
        block.insert_child(code)
        # Unwrap an enclosing figure, which would be dropped as an illustration, or a one-cell table, which was
        # only there for line numbers.
        for outer in _ancestors(block, 6):
            if outer.tag == "figure" or (outer.tag == "table" and len(outer.css("td, th")) == 1):
                for frame in outer.css("figure, figcaption, table, tbody, tr, td"):
                    frame.unwrap()
                break


def _wrap_in_pre(node: LexborNode) -> None:
    block = node.parser.create_node("pre")
    block.insert_child(node)  # inserts a copy, so the original is removed below
    node.insert_before(block)
    node.decompose()


def _ancestors(node: LexborNode, count: int) -> list[LexborNode]:
    parent = node.parent
    return [parent, *_ancestors(parent, count - 1)] if count and parent and parent.is_element_node else []


def _language(block: LexborNode) -> str:
    nodes = [*block.css("code")[:1], block, *_ancestors(block, 2)]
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
    return "".join(parts).replace("\xa0", " ")
