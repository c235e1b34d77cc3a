"""Requests and replies as a simulator sees them, independent of the transport."""

import json
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class SimRequest:
    method: str
    path: str
    params: Mapping[str, str] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)  # names in lower case
    body: bytes = b""


@dataclass(slots=True)
class SimReply:
    status: int
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(slots=True, kw_only=True)
class SimStream(SimReply):
    frames: AsyncIterator[bytes]  # each is sent as soon as it is made


@dataclass(slots=True)
class SeenCall:
    key: str
    method: str
    path: str  # the full path, including any prefix from the base URL
    params: Mapping[str, str]
    json: Any
    form: Mapping[str, str]
    headers: Mapping[str, str]
    query: str
    status: int | None  # None until the reply is ready; stays None if the caller disconnects first
    at: float  # arrival time, by the event loop's clock


def json_reply(document: Any, status: int = 200) -> SimReply:
    return SimReply(status, json.dumps(document).encode(), {"content-type": "application/json"})


def event_stream(events: Iterable[str]) -> SimReply:
    body = ": working\n\n" + "".join(f"data: {event}\n\n" for event in events)
    return SimReply(200, body.encode(), {"content-type": "text/event-stream"})


def html_reply(body: str, status: int = 200) -> SimReply:
    page = f"<!DOCTYPE html><html><head><title>Simulated</title></head><body>{body}</body></html>"
    return SimReply(status, page.encode(errors="replace"), {"content-type": "text/html; charset=utf-8"})
