"""The official MCP client on each transport, and a bare SSE client for what that one hides."""

import json
import os
from contextlib import asynccontextmanager
from urllib.parse import urljoin

import httpx
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client


@asynccontextmanager
async def official_client(transport, install, server=None, *, token=None, **options):
    headers = {"authorization": f"Bearer {token}"} if token else {}
    if transport == "stdio":
        command = StdioServerParameters(command=install.program, args=["stdio"], env=install.env, cwd=install.folder)
        with open(os.devnull, "w") as quiet:  # noqa: ASYNC230
            async with Client(stdio_client(command, errlog=quiet), **options) as client:
                yield client
    elif transport == "sse":
        async with Client(sse_client(f"{server.url}/sse", headers=headers), **options) as client:
            yield client
    else:
        async with (
            httpx2.AsyncClient(headers=headers, timeout=120) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http), **options) as client,
        ):
            yield client


class SseStream:
    def __init__(self, http, lines, endpoint):
        self._http, self._lines, self.endpoint = http, lines, endpoint

    async def post(self, message, base_url=None, **headers):
        url = urljoin(base_url, self.endpoint.split("/", 3)[3]) if base_url else self.endpoint
        return await self._http.post(url, json=message, headers=headers)

    async def receive(self):
        return json.loads(await _data(self._lines))

    async def call(self, message, base_url=None):
        assert (await self.post(message, base_url)).status_code == 202
        return await self.receive()


@asynccontextmanager
async def sse_stream(url, **headers):
    async with (
        httpx.AsyncClient(headers=headers, timeout=60, trust_env=False, verify=False) as http,
        http.stream("GET", url) as reply,
    ):
        lines = reply.aiter_lines()
        yield SseStream(http, lines, urljoin(url, await _data(lines)))


async def _data(lines):
    while not (line := await anext(lines)).startswith("data: "):
        pass
    return line.removeprefix("data: ")
