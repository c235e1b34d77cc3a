"""Runs an MCP server on stdin and stdout, answering in the framing that the client uses. Loads no Django."""

import asyncio
import concurrent.futures
import json
import os
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import IO, Any, cast

import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from mcpapi.mcp.framing import Frame, framed, read_frames

# Called for each message with ("in" or "out", its method or "", its id or None, its size in bytes), and at the end
# of input with ("end", "", None, 0).
Observer = Callable[[str, str, object, int], None]


def claim_stdout() -> IO[bytes]:
    """Keeps the real stdout for MCP messages, and sends every stray print to stderr."""
    sys.stdout.flush()
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return output


async def serve_stdio(server: Server[Any], output: IO[bytes], observe: Observer = lambda *_: None) -> None:
    """Returns once the input has ended and every request in it has its answer."""
    pipes = cast(Any, _Pipes(output, observe))  # has the text-file methods that the SDK uses
    async with stdio_server(pipes, pipes) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


class _Pipes:
    def __init__(self, output: IO[bytes], observe: Observer) -> None:
        self._output, self._observe = output, observe
        self._counted = False
        self._open_ids: set[str | int] = set()
        self._answered = asyncio.Event()
        self._writing = asyncio.Lock()

    async def __aiter__(self) -> AsyncIterator[str]:
        async for frame in _frames():
            self._counted = frame.counted
            if text := await self._accept(frame):
                yield text
        self._observe("end", "", None, 0)
        # The SDK would abort running calls at the end of input, which breaks piped scripts.
        while self._open_ids:
            self._answered.clear()
            await self._answered.wait()

    async def write(self, text: str) -> None:
        body = text.rstrip("\n").encode()
        message = json.loads(body)
        self._observe("out", message.get("method", ""), message.get("id"), len(body))
        async with self._writing:
            await asyncio.to_thread(self._write, framed(body, counted=self._counted))
        if "method" not in message:
            self._close(message.get("id"))

    async def flush(self) -> None:
        """Does nothing, since each write is flushed."""

    def _write(self, frame: bytes) -> None:
        with suppress(OSError):  # the client has gone, and the end of its input follows
            self._output.write(frame)
            self._output.flush()

    async def _accept(self, frame: Frame) -> str | None:
        if frame.fault:
            return await self._refuse(types.INVALID_REQUEST, frame.fault)
        try:
            text = frame.body.decode()
            message = json.loads(text)
        except (ValueError, RecursionError):
            return await self._refuse(types.PARSE_ERROR, "The frame is not JSON in UTF-8.")
        request_id = message.get("id") if isinstance(message, dict) else None
        request_id = request_id if type(request_id) in (str, int) else None
        try:
            parsed = types.jsonrpc_message_adapter.validate_json(text, by_name=False)
        except ValueError:
            return await self._refuse(types.INVALID_REQUEST, "The frame is not one JSON-RPC message.", request_id)
        self._observe("in", str(message.get("method", "")), request_id, len(frame.body))
        if isinstance(parsed, types.JSONRPCRequest) and request_id is not None:
            self._open_ids.add(request_id)
        elif isinstance(parsed, types.JSONRPCNotification) and parsed.method == "notifications/cancelled":
            self._close((parsed.params or {}).get("requestId"))  # a cancelled request gets no answer
        return text

    async def _refuse(self, code: int, message: str, request_id: object = None) -> str | None:
        await self.write(json.dumps({"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}))
        return None

    def _close(self, request_id: object) -> None:
        self._open_ids = {each for each in self._open_ids if str(each) != str(request_id)}
        self._answered.set()


async def _frames() -> AsyncIterator[Frame]:
    """Yields the frames on stdin. Blocking reads are portable, and in a daemon thread they cannot delay exit."""
    loop, queue = asyncio.get_running_loop(), asyncio.Queue[Frame | None](16)

    def pump() -> None:
        with suppress(RuntimeError, concurrent.futures.CancelledError):  # the loop has ended
            with suppress(OSError), os.fdopen(os.dup(0), "rb") as stdin:
                for frame in read_frames(stdin):
                    asyncio.run_coroutine_threadsafe(queue.put(frame), loop).result()
            asyncio.run_coroutine_threadsafe(queue.put(None), loop)

    threading.Thread(target=pump, name="bowen-stdin", daemon=True).start()
    while frame := await queue.get():
        yield frame
