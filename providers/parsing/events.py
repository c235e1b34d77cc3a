"""Server-sent events, in a reply that has been read whole."""

import json
import re
from collections.abc import Iterator
from typing import Any

from providers.exchange import Reply

DONE = "[DONE]"

_LINE_END = re.compile(r"\r\n|\n|\r")  # not splitlines(), which also breaks at characters that JSON does not escape


def is_stream(reply: Reply) -> bool:
    """Whether a body is an event stream, judged by its start, since gateways mislabel both it and JSON."""
    return reply.body[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"data:", b"event:", b"id:", b"retry:", b":"))


def events(reply: Reply) -> Iterator[Any]:
    """Each event's JSON, or DONE. One that is cut off or not JSON is left out."""
    data: list[str] = []
    for line in [*_LINE_END.split(reply.text.lstrip("\ufeff")), ""]:
        if line.startswith("data:"):
            data.append(line[5:].strip())
        elif data and not line:
            if (event := _whole("\n".join(data).strip())) is not None:
                yield event
            elif len(data) > 1:  # some servers leave out the blank line between events
                yield from (event for event in map(_whole, data) if event is not None)
            data = []


def _whole(text: str) -> Any:
    if text == DONE:
        return DONE
    try:
        return json.loads(text) if text.startswith("{") and text.endswith("}") else None
    except (ValueError, RecursionError):
        return None
