"""A view's reply as server-sent events."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

import orjson

from balancer.core.answer_reply import AnswerEvent
from balancer.core.errors import SearchError
from mcpapi.asgi import Receive, Send, cancelled_if_the_caller_leaves

_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-store"),
    (b"x-accel-buffering", b"no"),  # or nginx would hold the events back
    (b"x-content-type-options", b"nosniff"),
]


def sse(data: Any, event: str = "") -> bytes:
    """One event. Bytes are sent as they are, and anything else as JSON."""
    name = f"event: {event}\n".encode() if event else b""
    return name + b"data: " + (data if isinstance(data, bytes) else orjson.dumps(data)) + b"\n\n"


async def answer_frames(
    events: AsyncGenerator[AnswerEvent, None],
    frames_of: Callable[[AnswerEvent], bytes],
    failure: Callable[[SearchError], bytes],
) -> AsyncGenerator[bytes, None]:
    """An answer's events as frames. An error is raised before the first event, and is the last frame after it."""
    async with aclosing(events):
        yield frames_of(await anext(events))
        try:
            async for event in events:
                if frames := frames_of(event):
                    yield frames
        except SearchError as error:
            yield failure(error)


async def send_events(frames: AsyncGenerator[bytes, None], send: Send, receive: Receive) -> None:
    """Sends the headers with the first frame, so that an error before it can still be an ordinary reply."""
    async with aclosing(frames):
        with cancelled_if_the_caller_leaves(receive):
            first = await anext(frames)
            await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            await send({"type": "http.response.body", "body": first, "more_body": True})
            async for frame in frames:
                await send({"type": "http.response.body", "body": frame, "more_body": True})
    await send({"type": "http.response.body", "body": b""})
