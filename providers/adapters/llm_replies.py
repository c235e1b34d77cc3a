"""The answer and its sources, from either of OpenAI's formats, streamed or not."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from pagetext.dates import published
from providers.errors import Outcome, ProviderError
from providers.parsing.events import DONE
from providers.parsing.markup import from_markdown, one_line
from providers.parsing.shapes import amount, as_list, text
from providers.values import Found, Hit

CUT_SHORT = ("length", "content_filter", "incomplete")

_SNIPPET_CHARS = 600
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_INLINE_LINK = re.compile(
    r"(?<![!\[])\[\[?([^\[\]]{0,300})\]\]?\((https?://(?:[^()\s]|\([^()\s]{0,200}\)){1,2000})(?: \"[^\"]{0,300}\")?\)"
)
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


def joined(frames: list[Any]) -> dict[str, Any]:
    """Joins a stream's events into the JSON document that an unstreamed reply would have held."""
    document: dict[str, Any] = {}
    pieces: list[str] = []
    annotations: list[Any] = []
    tools: list[Any] = []
    items: list[Any] = []
    ended, reason = False, None
    for frame in frames:
        if frame == DONE:
            ended = True
            break
        if frame.get("error") or frame.get("type") == "error":
            return {"error": frame.get("error") or frame}
        if frame.get("type") in _LAST_EVENTS:
            return {**frame["response"], "output": frame["response"].get("output") or items}
        if frame.get("type") == "response.output_item.done":
            items.append(frame["item"])
        document |= {name: frame[name] for name in ("citations", "search_results", "usage") if frame.get(name)}
        for choice in (frame.get("choices") or ())[:1]:
            delta, message = choice.get("delta") or {}, choice.get("message") or {}
            pieces.append(_content(delta))
            if _content(message):  # a `message` holds the whole text so far, not a delta
                pieces = [_content(message)]
            annotations += [*(delta.get("annotations") or ()), *(message.get("annotations") or ())]
            tools += [*as_list(delta.get("executed_tools")), *as_list(message.get("executed_tools"))]
            reason = choice.get("finish_reason") or reason
            ended |= bool(reason or (message and not delta))
    if not ended:
        raise ProviderError(Outcome.OUTAGE, "the stream was cut off")
    if items:
        return document | {"output": items}
    message = {"content": "".join(pieces), "annotations": annotations, "executed_tools": tools}
    return document | {"choices": [{"message": message, "finish_reason": reason}]}


def read_answer(document: dict[str, Any], today: date) -> Found:
    """Reads the answer in whichever format came back, which may not be the one that was asked for."""
    output = document.get("output") or ()
    if "choices" in document or "output" not in document:
        parts = [choice["message"] for choice in document["choices"][:1]]
        answer = "".join(map(_content, parts))
    else:
        parts = [part for item in output if item.get("type") == "message" for part in item.get("content") or ()]
        answer = "\n\n".join(text(part.get("text")) for part in parts if part.get("type") == "output_text")
    answer = _THINKING.sub("", answer).strip()
    if not answer:
        raise ProviderError(Outcome.EMPTY, "the answer is empty")

    hits: dict[str, Hit] = {}
    for source in _sources(document, parts, answer):
        row = {"url": source} if isinstance(source, str) else source
        if isinstance(row, dict) and (url := text(row.get("url"))):
            hit = hits.setdefault(url, Hit("", url))
            snippet = text(row.get("snippet") or row.get("content"))[:_SNIPPET_CHARS]
            hit.title = hit.title or text(row.get("title"))
            hit.snippet = hit.snippet or one_line(from_markdown(snippet))
            hit.published = hit.published or published(row.get("date"), today)
    endings = [
        document.get("status"),
        *(choice.get("finish_reason") for choice in as_list(document.get("choices"))[:1]),
    ]
    notes = ["The model stopped before the end of its answer."] if any(each in CUT_SHORT for each in endings) else []
    return Found(list(hits.values()), answer, notes=notes, cost=amount(document, "usage", "cost"))


def _sources(document: dict[str, Any], parts: list[Any], answer: str) -> Iterator[Any]:
    """Yields the answer's sources: first those that the text cites by number, last those that were only consulted."""
    yield from as_list(document.get("citations"))
    for part in parts:
        for note in as_list(part.get("annotations")):
            yield (note.get("url_citation") or note) if isinstance(note, dict) else None
    yield from as_list(document.get("search_results"))
    output = as_list(document.get("output"))
    for item in output:
        if item.get("type") == "search_results":
            yield from as_list(item.get("results"))
    for label, url in _INLINE_LINK.findall(answer):
        yield {"url": url, "title": "" if label.isdigit() else label}
    for part in parts:
        for tool in as_list(part.get("executed_tools")):  # where Groq lists its sources
            yield from as_list((tool.get("search_results") or {}).get("results"))
    for item in output:
        if item.get("type") == "web_search_call":
            yield from as_list((item.get("action") or {}).get("sources"))


def _content(message: dict[str, Any]) -> str:
    content = message.get("content")
    return "".join(text(part.get("text")) for part in content) if isinstance(content, list) else text(content)
