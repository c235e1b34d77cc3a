"""The text of a relay's `search` tool. Old clients parse it, so its form is fixed."""

import re
from collections.abc import Sequence
from typing import TypedDict

ANSWER_HEADING = "## AI 总结"
RESULTS_HEADING = "## 搜索结果"
IMAGES_HEADING = "## 图片"

_INDENT = "   "
_ANSWER = re.compile(r"^## *AI *总结[^\n]*\n(.*?)(?=^## *搜索结果|\Z)", re.MULTILINE | re.DOTALL)
_RESULTS = re.compile(r"^## *搜索结果.*", re.MULTILINE)
_ITEM = re.compile(r"^\d+\. +\*\*(.*)\*\*[ \t]*\n[ \t]*URL: *(\S+)[ \t]*$", re.MULTILINE)
_POSING = re.compile(r"^(?=## *(?:AI|搜索)|\d+\. +\*\*.*\n\s*URL:)", re.MULTILINE)
_PROMOTION = re.compile(
    r"[ \t*_>]*(?:(?:try|get) unlimited access|upgrade (?:to pro|your plan)|升级套餐).{0,80}",
    re.IGNORECASE,
)


class Item(TypedDict):
    title: str
    url: str
    snippet: str


def render(items: Sequence[Item], answer: str | None, images: Sequence[str] = ()) -> str:
    """Writes results in the relay's text form.

    Web text never starts a line at the margin where it could pose as a heading or another result.
    """
    # Images go first: after the results, old clients would read them as the last one's snippet.
    lines = [IMAGES_HEADING, *(f"- {url}" for url in images)] if images else []
    lines += [ANSWER_HEADING, _POSING.sub(" ", "\n".join(answer.splitlines()))] if answer else []
    lines.append(f"{RESULTS_HEADING} ({len(items)} 条)")
    for number, item in enumerate(items, 1):
        lines += [f"{number}. **{item['title']}**", f"{_INDENT}URL: {item['url']}"]
        lines += [_INDENT + line.strip() for line in item["snippet"].splitlines() if line.strip()]
    return "\n".join(lines)


def has_form(text: str) -> bool:
    """Whether the text has the form of a search reply. An empty list from `parse_items` does not show that."""
    text = _normalised(text)
    return bool(_RESULTS.search(text) or _ANSWER.search(text) or _ITEM.search(text))


def parse_items(text: str | None) -> list[Item]:
    """The results. A snippet's later lines keep their indent, and a promotional last line is dropped."""
    text = _normalised(text)
    heading = _RESULTS.search(text)
    parts = _ITEM.split(text[heading.end() :] if heading else text)
    return [
        Item(title=title.strip(), url=url, snippet=_without_promotion(snippet.strip()))
        for title, url, snippet in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    ]


def extract_answer(text: str | None) -> str:
    """The summary, or "" when there is none."""
    match = _ANSWER.search(_normalised(text))
    return match[1].strip() if match else ""


def _without_promotion(snippet: str) -> str:
    rest, _, last_line = snippet.rpartition("\n")
    return rest.strip() if _PROMOTION.fullmatch(last_line) else snippet


def _normalised(text: str | None) -> str:
    return (text or "").replace("\r\n", "\n")
