"""A client that floods reading, and the site that it reads. Both run in a process apart from the one that measures."""

import asyncio
import itertools
import random
import time
from contextlib import suppress
from typing import Any, NamedTuple

import aiohttp
import orjson
from aiohttp import web

from bench.load import Target

PAGES_A_CALL = 20

_PIECE_BYTES = 64 * 1024
_PAUSE_AFTER_A_REFUSAL = 1.0  # shorter than Retry-After asks for
_WORDS = "the kiln is fired slowly so that a glaze melts and clay does not crack when shelves cool overnight".split()  # noqa: SIM905


class Flood(NamedTuple):
    callers: int
    page_bytes: int
    seconds: float  # each caller makes one call, and starts more until then
    fields: dict[str, Any]
    media_type: str = "text/html"


class Call(NamedTuple):
    seconds: float
    status: int
    pages: int
    unread: int  # URLs that came back with a cause
    code: str
    retry_after: bool


def page(size: int, media_type: str = "text/html") -> bytes:
    """An article of about `size` bytes, in paragraphs that all differ."""
    choose, frame = random.Random(size).choices, "<p>{}.</p>\n" if media_type == "text/html" else "{}.\n\n"
    text = "".join(frame.format(" ".join(choose(_WORDS, k=80))) for _ in range(size // 300 + 1))[:size]
    return (f"<title>Kilns</title><article>{text}" if media_type == "text/html" else text).encode()


def run_flood(target: Target, flood: Flood) -> list[Call]:
    return asyncio.run(_flood(target, flood))


async def _flood(target: Target, flood: Flood) -> list[Call]:
    body, numbers, calls = page(flood.page_bytes, flood.media_type), itertools.count(), []

    async def serve(request: web.BaseRequest) -> web.StreamResponse:
        # Sent in pieces: copying hundreds of whole pages would stall this loop, which also times the calls.
        response = web.StreamResponse(headers={"Content-Type": f"{flood.media_type}; charset=utf-8"})
        response.content_length = len(body)
        with suppress(ConnectionError):
            await response.prepare(request)
            for start in range(0, len(body), _PIECE_BYTES):
                await response.write(body[start : start + _PIECE_BYTES])
                await asyncio.sleep(0)
        return response

    async def call(http: aiohttp.ClientSession) -> Call:
        # No URL repeats, so the page cache cannot help.
        fields = {"urls": [f"{site}/{next(numbers)}" for _ in range(PAGES_A_CALL)], **flood.fields}
        began = time.monotonic()
        async with http.post("/api/v1/extract", data=orjson.dumps(fields)) as response:
            reply = orjson.loads(await response.read())
        pages, unread = len(reply.get("results", ())), len(reply.get("failed", ()))
        code = reply.get("error", {}).get("code", "")
        return Call(time.monotonic() - began, response.status, pages, unread, code, "retry-after" in response.headers)

    async def caller(http: aiohttp.ClientSession) -> None:
        while True:
            calls.append(last := await call(http))
            if time.monotonic() >= end:
                return
            if last.status != 200:
                await asyncio.sleep(_PAUSE_AFTER_A_REFUSAL * random.uniform(0.5, 1.5))

    runner = web.ServerRunner(web.Server(serve, access_log=None), shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        site, end = f"http://127.0.0.1:{runner.addresses[0][1]}", time.monotonic() + flood.seconds
        async with target.session() as http:
            await asyncio.gather(*(caller(http) for _ in range(flood.callers)))
    finally:
        await runner.cleanup()
    return calls
