"""Removes what a person would not see, as far as the page's own markup and <style> elements tell."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

_ZERO = r"(?:0+\.?0*|\.0+)(?:[a-z]+|%)?"
_END = r"(?:!important)?(?:;|$)"
_HIDES = re.compile(
    rf"(?:^|;)(?:display:none|visibility:(?:hidden|collapse)|(?:left|top|text-indent):-\d{{4,}}[a-z]*){_END}"
)
_COLLAPSED = re.compile(rf"(?:^|;)(?:max-)?(?:height|width):{_ZERO}{_END}")
_TRANSPARENT = re.compile(rf"(?:^|;)opacity:{_ZERO}{_END}")
# Styles that make text unreadable. They are inherited, but a child element may override them.
_UNREADABLE = re.compile(rf"(?:^|;)(?:font-size:(?:{_ZERO}|1px|0?\.\d+px)|color:transparent){_END}")
_SETS_TEXT = re.compile(r"(?:^|;)(?:font|font-size|color):")
_SAME_COLOURS = re.compile(rf"(?=(?:.*;)?color:([^;!]+){_END})(?:.*;)?background(?:-color)?:\1{_END}")
_SHOWS = re.compile(r"(?:^|;)(?:display:(?!none)|visibility:visible)")
_FAR_OFF = re.compile(r"-\d{4}")
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_NAME = re.compile(r"[.#](?:\\.|[\w-])+")
_MAX_STYLE_CHARS = 2000


def remove_all(within: LexborHTMLParser | LexborNode, selector: str) -> None:
    for node in reversed(within.css(selector)):  # the innermost first, since a node is freed with its parent
        node.decompose()


def remove_hidden(tree: LexborHTMLParser) -> None:
    if (body := tree.body) is None:
        return
    rules = _StyleRules(tree)
    has_tabs = body.css_first("[role=tab]") is not None
    page_chars = cache(lambda: len(body.text(strip=True)))
    # The innermost come first, since a node is freed with its parent.
    for node in reversed(body.css("[hidden], [style], [class], [id]" if rules.hiding else "[hidden], [style]")):
        attributes = node.attributes
        by_rule = rules.hide(attributes)
        if not (by_rule or "style" in attributes or "hidden" in attributes):
            continue
        style = _compact(attributes.get("style") or "")
        hidden = attributes.get("hidden", "until-found") != "until-found" or _hides(style)
        hidden = hidden or (by_rule and not _SHOWS.search(style))
        is_tab = has_tabs and attributes.get("role") == "tabpanel"  # a hidden tab is kept, since one click shows it
        if hidden and not is_tab and node.tag != "body" and not _is_whole_page(node, page_chars):
            node.decompose()
        elif style and _is_unreadable(style):
            _remove_inheriting_text(node)


def _compact(style: str) -> str:
    return "".join(style[:_MAX_STYLE_CHARS].lower().split())


def _hides(style: str) -> bool:
    if not style:
        return False
    fades_in = any(word in style for word in ("transform", "transition", "animation"))
    return bool(
        _HIDES.search(style)
        or (_TRANSPARENT.search(style) and not fades_in)
        or ("overflow:hidden" in style and "padding" not in style and _COLLAPSED.search(style))
    )


def _is_unreadable(style: str) -> bool:
    return bool(_UNREADABLE.search(style) or _SAME_COLOURS.match(style)) and "background-clip:text" not in style


def _is_whole_page(node: LexborNode, page_chars: Callable[[], int]) -> bool:
    """Whether the node holds an h1 or main, and most of the page's text. Some pages hide that until a script runs."""
    return node.css_first("h1, main") is not None and 2 * len(node.text(strip=True)) > page_chars()


def _remove_inheriting_text(node: LexborNode) -> None:
    """Removes the text that inherits the node's unreadable style. A child with a class or its own text style stays.

    A container often has font-size:0 only to close the gaps between children that have sizes of their own.
    """
    pending = list(node.iter(include_text=True))
    while pending:
        if (child := pending.pop()).is_text_node:
            child.replace_with(" ")
        elif child.is_element_node:
            attributes = child.attributes
            if not (attributes.get("class") or _SETS_TEXT.search(_compact(attributes.get("style") or ""))):
                pending += child.iter(include_text=True)


class _StyleRules:
    """The classes and ids that a rule always hides, and those that any rule may show. Removes the style sheets."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        hiding: set[str] = set()
        shown = []
        for sheet in tree.css("style"):
            always = sheet.attributes.get("media") in (None, "all", "screen")
            for selectors, style, nested in _rules(sheet.text()):
                if _SHOWS.search(style):
                    shown.append(selectors)
                elif always and not nested and _HIDES.search(style):
                    hiding.update(each for each in map(str.strip, selectors.split(",")) if _NAME.fullmatch(each))
            sheet.decompose()
        self._showing = {name.replace("\\", "") for name in _NAME.findall("\n".join(shown))} if hiding else set()
        self.hiding = hiding - self._showing
        self._bare_names = {name[1:] for name in self.hiding}

    def hide(self, attributes: dict[str, str | None]) -> bool:
        name, classes = attributes.get("id"), (attributes.get("class") or "").split()
        if name not in self._bare_names and self._bare_names.isdisjoint(classes):
            return False
        names = {f"#{name}", *[f".{each}" for each in classes]}
        return not names.isdisjoint(self.hiding) and names.isdisjoint(self._showing)


def _rules(css: str) -> Iterator[tuple[str, str, bool]]:
    """Each rule that may hide or show: its selectors, its declarations, and whether it is inside one like @media."""
    opened: list[str] = []
    moves_far = _FAR_OFF.search(css)
    for block in _COMMENT.sub("", css).split("}")[:-1]:
        opened += block.split("{")
        text = opened.pop().lower()
        if opened:
            selectors = opened.pop()
            if "display" in text or "visibility" in text or (moves_far and _FAR_OFF.search(text)):
                yield selectors.rpartition(";")[2], _compact(text), bool(opened)
