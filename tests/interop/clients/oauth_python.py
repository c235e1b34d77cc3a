"""Connects by OAuth with the Python SDK, searches, lets its token expire, and searches again.

It prints the address to open in a browser, and reads the address that the browser came back to.
"""

import asyncio
import json
import sys
import time
from urllib.parse import parse_qsl, urlsplit

import httpx2
from mcp import Client
from mcp.client.auth import AuthorizationCodeResult, OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import OAuthClientMetadata

url, return_to = sys.argv[1:]


class Storage:
    def __init__(self):
        self.issued, self.client = [], None

    async def get_tokens(self):
        return self.issued[-1] if self.issued else None

    async def set_tokens(self, tokens):
        self.issued.append(tokens)

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


async def show(address):
    print(address, flush=True)


async def read_answer():
    answer = dict(parse_qsl(urlsplit(sys.stdin.readline().strip()).query))
    return AuthorizationCodeResult(code=answer["code"], state=answer["state"], iss=answer["iss"])


async def main():
    storage, metadata = Storage(), OAuthClientMetadata(client_name="Python SDK", redirect_uris=[return_to])
    auth = OAuthClientProvider(url, metadata, storage, show, read_answer)
    async with httpx2.AsyncClient(auth=auth) as http, Client(streamable_http_client(url, http_client=http)) as client:
        first = await client.call_tool("web_search", {"query": "tides"})
        auth.context.token_expiry_time = time.time() - 1
        second = await client.call_tool("web_search", {"query": "kilns"})
    tokens = {each.refresh_token for each in storage.issued}
    print(json.dumps({"failed": [first.is_error, second.is_error], "refreshTokens": len(tokens)}))


asyncio.run(main())
