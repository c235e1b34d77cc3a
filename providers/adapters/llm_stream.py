"""Reads a model's text line by line as it arrives, in either of OpenAI's formats."""

import json
from typing import Any

from providers.adapters.llm_replies import CUT_SHORT
from providers.errors import Outcome, ProviderError
from providers.parsing.events import DONE
from providers.parsing.shapes import amount, text
from providers.writing import Writing

_LAST_EVENTS = ("response.completed", "response.incomplete")


class ReportedError(Exception):
    """An error that the server reports after it has sent 200."""

    def __init__(self, error: Any) -> None:
        super().__init__()
        self.error = error


class StreamReader:
    def __init__(self, writing: Writing) -> None:
        self._writing = writing
        self._has_text = False
        self.is_stream = self.ended = False

    def read_line(self, line: bytes) -> None:
        """Raises ReportedError or ProviderError."""
        self._writing.began = True
        line = line.removeprefix(b"\xef\xbb\xbf")
        if not line.startswith(b"data:") or not (data := line[5:].strip()):
            return
        self.is_stream = True
        if data == DONE.encode():
            self.ended = True
        else:
            self.read_document(data)

    def read_document(self, data: bytes) -> None:
        """Reads one event, or the whole reply of a server that does not stream."""
        try:
            self._read(json.loads(data))
        except (TypeError, LookupError, AttributeError, ValueError, RecursionError):
            raise ProviderError(Outcome.OUTAGE, "the reply has an unexpected shape") from None

    def _read(self, frame: dict[str, Any]) -> None:
        kind, document = frame.get("type"), frame.get("response") or frame
        if document.get("error") or kind in ("error", "response.failed"):
            raise ReportedError(document.get("error") or frame)
        self._note_usage(document)
        if kind == "response.output_text.delta":
            self._add(text(frame.get("delta")))
        elif kind in _LAST_EVENTS or (not kind and "output" in frame):
            said = (item for item in document.get("output") or () if item.get("type") == "message")
            self._add_whole("".join(_content(item) for item in said))
            self._end(document.get("status"))
        for choice in (frame.get("choices") or ())[:1]:
            delta, message = choice.get("delta") or {}, choice.get("message") or {}
            reasoning = text(delta.get("reasoning_content") or delta.get("reasoning"))
            self._writing.written_bytes += len(reasoning.encode(errors="replace"))
            self._add(_content(delta))
            self._add_whole(_content(message))
            if choice.get("finish_reason") or (message and not delta):
                self._end(choice.get("finish_reason"))

    def _add(self, piece: str) -> None:
        if piece:
            self._has_text = True
            self._writing.written_bytes += len(piece.encode(errors="replace"))
            self._writing.on_text(piece)

    def _add_whole(self, whole: str) -> None:
        if not self._has_text:
            self._add(whole)

    def _end(self, reason: object) -> None:
        self.ended, self._writing.cut_short = True, reason in CUT_SHORT

    def _note_usage(self, document: dict[str, Any]) -> None:
        if document.get("usage"):
            writing = self._writing
            writing.input_tokens = _tokens(document, "prompt_tokens", "input_tokens")
            writing.output_tokens = _tokens(document, "completion_tokens", "output_tokens")
            writing.cost = amount(document, "usage", "cost")


def _tokens(document: dict[str, Any], *names: str) -> int | None:
    """A count of 0 is taken as unknown, since some servers fill the field and count nothing."""
    counts = (amount(document, "usage", name) for name in names)
    return next((int(each) for each in counts if each and 0 < each < 10**8), None)


def _content(message: dict[str, Any]) -> str:
    content = message.get("content")
    if not isinstance(content, list):
        return text(content)
    return "".join(text(part.get("text")) for part in content if part.get("type") in (None, "text", "output_text"))
