"""Bounded loads, with every reply checked."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import aiohttp
import orjson

from tests.support.replies import INITIALIZED, ROUTING, in_an_envelope, initialize, tool_call

RESULTS = 10

_numbers = itertools.count()

# Makes one search with these fields. Gives the reply, or None if there was none with results.
Search = Callable[[dict[str, Any]], Awaitable[dict[str, Any] | None]]


class Timed(NamedTuple):
    began: float
    seconds: float
    id: str | None  # None when the search failed

    @property
    def ended(self) -> float:
        return self.began + self.seconds


@dataclass
class Target:
    """A running gateway."""

    url: str
    pid: int
    token: str
    search_path: str = "/api/v1/search"
    tokens: Sequence[str] = ()  # REST searches take these in turn, in place of `token`
    _turns: Iterator[int] = field(default_factory=itertools.count)

    def session(self) -> aiohttp.ClientSession:
        headers = {"authorization": f"Bearer {self.token}", "content-type": "application/json"}
        connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(sock_read=120)
        return aiohttp.ClientSession(self.url, headers=headers, connector=connector, timeout=timeout)

    @asynccontextmanager
    async def rest(self) -> AsyncIterator[Search]:
        async def search(fields: dict[str, Any]) -> dict[str, Any] | None:
            headers = (
                {"authorization": f"Bearer {self.tokens[next(self._turns) % len(self.tokens)]}"} if self.tokens else {}
            )
            async with http.post(self.search_path, data=orjson.dumps(fields), headers=headers) as reply:
                body = await reply.read()
                return orjson.loads(body) if reply.status == 200 else None

        async with self.session() as http:
            yield search

    @asynccontextmanager
    async def mcp(self) -> AsyncIterator[Search]:
        headers = {"accept": "application/json, text/event-stream", "mcp-protocol-version": "2025-11-25"}

        async def search(fields: dict[str, Any]) -> dict[str, Any] | None:
            async with http.post("/mcp", data=orjson.dumps(tool_call(fields)), headers=headers) as reply:
                return _structured(orjson.loads(await reply.read()))

        async with self.session() as http:
            yield search

    @asynccontextmanager
    async def latest_mcp(self) -> AsyncIterator[Search]:
        """At the revision that has no handshake, and wraps each call in an envelope."""

        async def search(fields: dict[str, Any]) -> dict[str, Any] | None:
            message = in_an_envelope(tool_call(fields))
            async with http.post("/mcp", data=orjson.dumps(message), headers=ROUTING) as reply:
                return _structured(orjson.loads(await reply.read()))

        async with self.session() as http:
            yield search

    @asynccontextmanager
    async def sse(self) -> AsyncIterator[Search]:
        waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}

        async def read() -> None:
            async for line in stream.content:
                if line.startswith(b"data: "):
                    message = orjson.loads(line[6:])
                    waiting.pop(message["id"]).set_result(message)

        async def call(message: dict[str, Any]) -> dict[str, Any]:
            answer = waiting[message["id"]] = asyncio.Future[dict[str, Any]]()
            async with http.post(endpoint, data=orjson.dumps(message)) as reply:
                reply.raise_for_status()
            return await answer

        async def search(fields: dict[str, Any]) -> dict[str, Any] | None:
            return _structured(await call(tool_call(fields, id=next(_numbers) + 1)))

        async with self.session() as http, http.get("/sse") as stream:
            endpoint = "/" + (await stream.content.readuntil(b"\n\n")).split()[-1].decode()
            reading = asyncio.create_task(read())
            await call(initialize("2025-11-25"))
            (await http.post(endpoint, data=orjson.dumps(INITIALIZED))).release()
            yield search
            reading.cancel()


def _structured(message: dict[str, Any]) -> dict[str, Any] | None:
    structured: dict[str, Any] | None = message.get("result", {}).get("structuredContent")
    return structured


def fresh(count: int, **fields: Any) -> Iterable[dict[str, Any]]:
    return ({"query": f"tides {next(_numbers)}", **fields} for _ in range(count))


def repeated(count: int) -> Iterable[dict[str, Any]]:
    return itertools.repeat({"query": "tides"}, count)


async def load(search: Search, requests: Iterable[dict[str, Any]], at_once: int, pause: float = 0) -> list[Timed]:
    """A search counts as served only if it has all its results, and they are about its own query."""
    left, timings = iter(requests), []

    async def work() -> None:
        for fields in left:
            began = time.monotonic()
            try:
                reply = await search({"max_results": RESULTS, **fields}) or {}
            except (aiohttp.ClientError, TimeoutError):
                reply = {}
            results = reply.get("results", ())
            right = len(results) == RESULTS and results[-1]["title"].startswith(f"{fields['query']} (")
            timings.append(Timed(began, time.monotonic() - began, reply.get("id", "") if right else None))
            if pause:
                await asyncio.sleep(pause)

    await asyncio.gather(*(work() for _ in range(at_once)))
    return timings


def served(timings: Sequence[Timed]) -> int:
    return sum(each.id is not None for each in timings)


def share_served(timings: Sequence[Timed]) -> str:
    return f"{100 * served(timings) / len(timings):.4g}% served"


def slowest(timings: Sequence[Timed], share: float = 1) -> float:
    return sorted(each.seconds for each in timings)[round(share * len(timings)) - 1]
