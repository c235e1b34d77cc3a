"""Server-sent events, in a reply that has been read whole."""

import json
import re
from collections.abc import Iterator
from typing import Any

from providers.exchange import Reply

DONE = "[DONE]"

_LINE_END = re.compile(r"\r\n|\n|\r")  # not splitlines(), which also breaks at characters that JSON leaves bare


def is_stream(reply: Reply) -> bool:
    """By its opening, since gateways label a stream as JSON and JSON as a stream."""
    return reply.body[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"data:", b"event:", b"id:", b"retry:", b":"))


def events(reply: Reply) -> Iterator[Any]:
    """Each event's JSON, or DONE. One that is cut off or not JSON is left out."""
    data: list[str] = []
    for line in _LINE_END.split(reply.text.lstrip("\ufeff")):
        if not line:
            data = []
        elif line.startswith("data:"):
            # Some servers leave out the blank line between events, so each ends as soon as it is whole.
            data.append(line[5:].strip())
            for text in dict.fromkeys((data[-1], "\n".join(data[-200:]))):
                if (event := _whole(text)) is not None:
                    data = []
                    yield event
                    break


def _whole(text: str) -> Any:
    if text == DONE:
        return DONE
    try:
        return json.loads(text) if text.startswith("{") and text.endswith("}") else None
    except ValueError:
        return None
