"""Rewrites formulas, superscripts and subscripts as TeX, dropping a formula's duplicate renderings."""

import re
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagetext.formats.html.hidden import remove_all

_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)\}")
_DELIMITED = re.compile(r"\$\$?(?P<dollars>[^$]+)\$\$?|\\[\[(](?P<brackets>.+)\\[\])]", re.DOTALL)
_NOT_AN_EXPONENT = re.compile(r"st|nd|rd|th|e|er|re|ème|[ºª®™©*†‡]+|TM|\[.*\]")
_NUMBER_OR_LETTER = re.compile(r"\d+|\w")
_PICTURED = "img.tex, img.latex, img.math, .math > img, img[class*=math-fallback], img.formulaInl, img.formulaDsp"
_WRITTEN_AS_TEX = "span.math, div.math, .arithmatex"  # TeX source that the page's JavaScript would render
_ANY_FORMULA = "math, script[type^=math], img.tex, img.latex, [class*=math i], img[class^=formula]"
_MAX_DEPTH = 50
_MAX_SCRIPT_CHARS = 40
_MATHML = {
    "msup": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munder": "{0}_{{{1}}}",
    "mover": "{0}^{{{1}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
    "mfrac": "\\frac{{{0}}}{{{1}}}",
    "mroot": "\\sqrt[{1}]{{{0}}}",
    "semantics": "{0}",
}


def rewrite_formulas(tree: LexborHTMLParser) -> None:
    """Replaces each formula with a `tex` element that holds its source between \\( \\) or \\[ \\]."""
    if tree.css_first(_ANY_FORMULA) is None:
        return
    for node in tree.css("math:not(math math)"):
        source = node.css_first('annotation[encoding="application/x-tex"]')
        tex = source.text() if source else node.attributes.get("alttext") or _from_mathml(node)
        _replace(_with_its_picture(node), tex, block=node.attributes.get("display") == "block")
    for node in tree.css('script[type^="math/tex"]'):
        _replace(node, node.text(), block="display" in (node.attributes["type"] or ""))
    for node in tree.css(_PICTURED):
        _replace_delimited(node, node.attributes.get("alt") or "")
    for node in reversed(tree.css(_WRITTEN_AS_TEX)):
        if _DELIMITED.fullmatch(text := node.text().strip()) and node.css_first("tex") is None:
            _replace_delimited(node, text)
    remove_all(tree, ".MathJax_Preview")


def script_text(node: LexborNode) -> str:
    """17<sup>3</sup> is 17^3, and x<sub>i</sub> is x_i. Ordinals and chemical formulas get no ^ or _.

    Returns "" for an element that is too long to be either.
    """
    inner = list(islice(node.traverse(include_text=True), _MAX_SCRIPT_CHARS))
    if len(inner) == _MAX_SCRIPT_CHARS or not 0 < len(text := node.text().strip()) <= _MAX_SCRIPT_CHARS:
        return ""
    if node.tag == "sub":
        before = (node.prev.text() if node.prev else "")[-2:]
        is_chemistry = text.isdigit() and not before.islower()
        return text if is_chemistry else f"_{_grouped(text, node)}"
    if node.css_first("a") or (node.parent and node.parent.tag == "a"):
        return text if text.startswith("[") else f"[{text}]"  # a footnote's mark
    return text if _NOT_AN_EXPONENT.fullmatch(text) else f"^{_grouped(text, node)}"


def _grouped(text: str, node: LexborNode) -> str:
    runs_on = node.next is not None and (node.next.text_content or "")[:1].isdigit()
    return text if _NUMBER_OR_LETTER.fullmatch(text) and not runs_on else f"{{{text}}}"


def _with_its_picture(math: LexborNode) -> LexborNode:
    """The ancestor that holds both this MathML and a drawing of the same formula, or else `math` itself.

    The drawing is recognised by aria-hidden: renderers hide it from screen readers.
    """
    node = math
    for _ in range(3):
        if (parent := node.parent) is None or parent.tag not in ("span", "div", "mjx-container", "mjx-assistive-mml"):
            break
        others = [each for each in parent.iter(include_text=True, skip_empty=True) if each.mem_id != node.mem_id]
        if others:
            drawn = all(each.is_element_node and each.attributes.get("aria-hidden") == "true" for each in others)
            return parent if drawn else math
        node = parent
    return math


def _replace_delimited(node: LexborNode, source: str) -> None:
    found = _DELIMITED.fullmatch(source := source.strip())
    tex = (found["dollars"] or found["brackets"]) if found else source
    _replace(node, tex, block=source.startswith(("\\[", "$$")))


def _replace(node: LexborNode, tex: str, *, block: bool) -> None:
    tex = " ".join(tex.split())
    if wrapped := _STYLE_WRAPPER.fullmatch(tex):
        tex = wrapped[1].strip()
    formula = node.parser.create_node("tex")
    if tex:
        formula.insert_child(f" \\[{tex}\\] " if block else f"\\({tex}\\)")
    node.insert_before(formula)
    node.decompose(recursive=False)


def _from_mathml(node: LexborNode, depth: int = 0) -> str:
    children = [each for each in node.iter() if each.is_element_node]
    if not children or depth > _MAX_DEPTH:
        return node.text().strip()
    parts = [_from_mathml(each, depth + 1) for each in children]
    if form := _MATHML.get(node.tag or ""):
        return form.format(*parts, "", "")
    if node.tag == "mtable":
        return "\\begin{matrix}" + " \\\\ ".join(parts) + "\\end{matrix}"
    joined = (" & " if node.tag == "mtr" else "").join(parts)
    return f"\\sqrt{{{joined}}}" if node.tag == "msqrt" else joined
