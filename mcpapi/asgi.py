"""Helpers for the routes that speak ASGI themselves, without Django's handler."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qs

import orjson

from balancer.core.errors import ErrorCode, SearchError

Scope = MutableMapping[str, Any]
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]

MAX_BODY_BYTES = 1024 * 1024
SMALL_BODY_BYTES = 16 * 1024  # a body up to this size is read at once, and is exempt from `mcpapi.entry.bodies`


def body_too_large() -> SearchError:
    return SearchError(413, ErrorCode.BODY_TOO_LARGE, "The request body is over the limit of 1 MiB.")


def method_not_allowed(*allowed: str) -> SearchError:
    error = SearchError(405, ErrorCode.METHOD_NOT_ALLOWED, f"Use {' or '.join(allowed)}.")
    error.extra_headers["Allow"] = ", ".join(allowed)
    return error


def query_value(scope: Scope, name: str) -> str:
    return ",".join(parse_qs(scope["query_string"].decode("latin-1")).get(name, ())) if scope["query_string"] else ""


async def read_body(receive: Receive) -> bytes:
    """Reads the whole request body. Raises SearchError if it exceeds a limit on bodies, or is cut short."""
    body = bytearray()
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise SearchError.bad_input(None, "The connection closed before the body was complete.")
        body += message.get("body", b"")
        if not message.get("more_body"):
            return bytes(body)


def parse_json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except UnicodeDecodeError:
        raise SearchError.bad_input(None, "The body is not UTF-8. Send JSON encoded as UTF-8.") from None
    except RecursionError:
        raise SearchError.bad_input(None, "The body's JSON is nested too deeply.") from None
    except ValueError as error:
        raise SearchError.bad_input(None, f"The body is not valid JSON: {error}") from None


def replaying(body: bytes, receive: Receive) -> Receive:
    """A `receive` that first gives a body that has already been read."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


@contextmanager
def cancelled_if_the_caller_leaves(receive: Receive) -> Iterator[None]:
    """Cancels the running task if the caller disconnects during the block. The body must have been read."""
    # After the body, the only message left is the one that says the caller has gone.
    task, gone = asyncio.current_task(), asyncio.ensure_future(receive())

    def stop(_: object) -> None:
        if task:
            task.cancel()

    gone.add_done_callback(stop)
    try:
        yield
    finally:
        gone.remove_done_callback(stop)
        gone.cancel()


async def respond(
    send: Send, status: int, body: bytes, content_type: str, headers: Mapping[str, str] | None = None
) -> None:
    pairs = [(b"content-type", content_type.encode()), (b"content-length", b"%d" % len(body))]
    pairs.append((b"x-content-type-options", b"nosniff"))
    pairs += [(name.lower().encode(), value.encode()) for name, value in (headers or {}).items()]
    await send({"type": "http.response.start", "status": status, "headers": pairs})
    await send({"type": "http.response.body", "body": body})


async def respond_json(send: Send, status: int, body: object, headers: Mapping[str, str] | None = None) -> None:
    await respond(send, status, orjson.dumps(body), "application/json", headers)


async def refuse(send: Send, error: SearchError) -> None:
    await respond_json(send, error.status, error.body(), error.headers())
