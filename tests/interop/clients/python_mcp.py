"""Lists the tools, searches, and makes a bad call, with either major version of the `mcp` SDK."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager

import mcp
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

given = json.load(sys.stdin)
headers = {"Authorization": f"Bearer {given['token']}"}
IS_VERSION_2 = hasattr(mcp, "Client")


def transport():
    if given["interface"] == "stdio":
        return stdio_client(mcp.StdioServerParameters(**given["stdio"]))
    if given["interface"] == "sse":
        return sse_client(f"{given['url']}/sse", headers=headers)
    http = __import__("httpx2" if IS_VERSION_2 else "httpx")
    return streamable_http_client(f"{given['url']}/mcp", http_client=http.AsyncClient(headers=headers, timeout=60))


@asynccontextmanager
async def connected():
    if IS_VERSION_2:
        async with mcp.Client(transport(), mode=given["mode"]) as client:
            yield client, client.protocol_version
    else:
        async with transport() as streams, mcp.ClientSession(*streams[:2]) as session:
            yield session, (await session.initialize()).protocolVersion


async def main():
    async with connected() as (client, revision):
        seen = {
            "listed": await client.list_tools(),
            "found": await client.call_tool("web_search", {"query": given["query"], "max_results": 3}),
            "refused": await client.call_tool("web_search", {"query": " "}),
        }
    seen = {name: reply.model_dump(mode="json", by_alias=True) for name, reply in seen.items()}
    print(json.dumps(seen | {"revision": revision}))


asyncio.run(main())
