"""How Bowen writes the parts of Markdown that carry structure, and reads them back."""

import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

CONTINUED = "(continued)"
MAX_LEVEL = 6

_FRAGMENTS = re.compile(r"\{ ?(#[^\s{}]{1,600}(?: #[^\s{}]{1,600}){0,9}) ?\}$")
_LINK = re.compile(
    r"!?\[((?:[^\[\]\n]|\[[^\[\]\n]{0,300}\]){0,500}+)\]\((?=<?(?:https?:|[./#])|[\w/-]++\.(?:html?|md|png|jpg|svg)\b)(?:[^()\n]|\([^()\n]{0,200}\)){0,4200}+\)"
)
_PERMALINK = re.compile(r"\[[¶§#🔗\u200b ]{0,3}\]\([^()\s#]{0,2000}#([^()\s]{1,200})(?: \"[^\"]{0,200}\")?\)")
_CODE_OR_EMPHASIS = re.compile(r"(`+) ?(.+?) ?\1|(?<![\w*])(\*{1,3})([^\s*](?:[^*]*[^\s*])?)\3(?![\w*])|\\([^\w\s])")
_CODE = r"^[ \t>]*+(?:[-*] |\d{1,9}\. )?(`{3,}+|~{3,}+)[^`\n]*+\n(?s:.*?)(?:^[ \t>]*+\1|\Z)|`[^`\n]++`"
_CODE_OR_LINK = re.compile(rf"{_CODE}|^#{{1,6}} [^\n]*+|{_LINK.pattern}", re.MULTILINE)
_CODE_OR_DATA_IMAGE = re.compile(
    _CODE + r"|!\[(?P<alt>[^\[\]\n]{0,1000}+)\]\(<?data:[^)\n]*+\)?"
    r"|^\[[^\[\]\n]{1,200}+\]: *+<?data:image/[^\n]*+",
    re.MULTILINE,
)
_TICKS = re.compile("`+")


def heading(level: int, title: str, fragments: Sequence[str] = ()) -> str:
    """A heading's line, such as `## Options {#options}`."""
    names = " ".join("#" + quote(each, safe="!$&'()*+,/:;=?@") for each in fragments)
    line = f"{'#' * min(level, MAX_LEVEL)} {title}"
    return f"{line} {{{names}}}" if names else line


def read_heading(line: str) -> tuple[str, tuple[str, ...]]:
    """A heading's title, without markup, and its fragments. A link such as `[¶](#options)` gives one too."""
    line = line.strip()
    if line.startswith("#"):
        line = line.lstrip("#")
        if (bare := line.rstrip("#")).endswith(" "):
            line = bare.rstrip()
    fragments: list[str] = []
    if line.endswith("}") and (found := _FRAGMENTS.search(line)):
        line, fragments = line[: found.start()], [each[1:] for each in found[1].split()]
    if "](" in line:
        fragments += _PERMALINK.findall(line)
        line = _LINK.sub(r"\1", _PERMALINK.sub("", line))
    if "`" in line or "*" in line or "\\" in line:
        line = _CODE_OR_EMPHASIS.sub(lambda found: found[2] or (found[4] or found[5]).replace("`", ""), line)
    return " ".join(line.strip("¶\u200b ").split()), tuple(map(unquote, fragments))


def fenced(code: str, language: str = "") -> str:
    """The code between fences that nothing in it can close."""
    fence = "`" * max(3, _longest_ticks(code) + 1) if "```" in code else "```"
    return f"{fence}{language}\n{code}\n{fence}"


def inline_code(code: str) -> str:
    if "`" not in code:
        return f"`{code}`"
    ticks = "`" * (_longest_ticks(code) + 1)
    return f"{ticks} {code} {ticks}"


def closing_fence(opening: str) -> str:
    """The line that closes the code which `opening` opens, at the same indentation."""
    mark = opening.lstrip()
    return opening[: len(opening) - len(mark.lstrip(mark[0]))]


def _longest_ticks(text: str) -> int:
    return max(map(len, _TICKS.findall(text)), default=0)


def without_links(text: str) -> str:
    """Replaces each link and image with its own words. Code stays, and so do headings, whose links name fragments."""
    if "](" not in text:
        return text
    return _CODE_OR_LINK.sub(lambda found: found[0] if found[2] is None else _LINK.sub(r"\1", found[2]), text)


def without_data_images(text: str) -> str:
    """Replaces each image that is written out as a `data:` address with its alt text. Code is left alone."""
    if "data:image" not in text:
        return text

    def replacement(found: re.Match[str]) -> str:
        return (found["alt"] or "") if found[0][0] in "![" else found[0]

    return _CODE_OR_DATA_IMAGE.sub(replacement, text)
