"""Blocking calls to an MCP server's tools. They start no event loop, so they also work inside a running loop."""

import itertools
import json
import threading
import time
from collections.abc import Mapping
from typing import Any

import httpx

from providers.errors import ProviderError
from providers.exchange import Reply
from providers.parsing.complaints import read_complaint
from providers.relay import rpc
from tavily_mcp.config import LOCAL_URL, REDACTED, TavilyConfig

_MAX_REPLY_BYTES = 64 * 1024 * 1024


class CallError(Exception):
    """A call that failed. Its text is for the user, and holds no secret."""


class McpConnection:
    """One MCP connection, which is safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._clients: dict[bool, httpx.Client] = {}
        self._sessions: dict[tuple[str, str, str], dict[str, str]] = {}
        self._numbers = itertools.count(1)

    def close(self) -> None:
        with self._lock:
            while self._clients:
                self._clients.popitem()[1].close()
            self._sessions.clear()

    def call(self, config: TavilyConfig, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Calls a tool, and returns its result as the server sent it. Raises CallError on failure."""
        try:
            _check(config)
            return self._call(config, rpc.tool_call(next(self._numbers), tool, arguments))
        except ProviderError as error:
            raise CallError(error.message) from None
        except httpx.TimeoutException:
            raise CallError(f"timeout: no reply in {config.timeout_s:g} s") from None
        except httpx.ConnectError:
            advice = " Start `bowen serve`, or set TAVILY_MCP_URL." if config.url == LOCAL_URL else ""
            raise CallError(f"cannot connect to {config.safe_dict()['url']}.{advice}") from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            raise CallError("url (TAVILY_MCP_URL) must be an http or https address") from None
        except (httpx.HTTPError, OSError, ValueError, TypeError) as error:
            # Report only the error's type, since its message can quote a header that holds the key.
            raise CallError(f"the call failed ({type(error).__name__})") from None

    def _call(self, config: TavilyConfig, body: Mapping[str, Any]) -> dict[str, Any]:
        known = (config.url, config.auth_header_name, config.auth_header_value)
        until = time.monotonic() + config.timeout_s
        stale = None
        for _ in range(2):
            with self._lock:
                # A local server gets a client that ignores proxy settings, since a proxy cannot reach our loopback.
                if (local := config.is_local) not in self._clients:
                    self._clients[local] = httpx.Client(trust_env=not local)
                client = self._clients[local]
                if self._sessions.get(known, stale) is stale:
                    self._sessions[known] = _shake_hands(client, config, until)
                session = self._sessions[known]
            reply = _post(client, config, session, body, until)
            if not rpc.lost_session(reply):
                break
            stale = session
        return rpc.result_of(_successful(reply))


def _check(config: TavilyConfig) -> None:
    if not config.enabled:
        raise CallError("tavily disabled")
    if config.url == LOCAL_URL and config.auth_header_value.removeprefix("Bearer ").startswith("thb-"):
        raise CallError("A thb- key belongs to a relay. Set TAVILY_MCP_URL (or url) to that relay's address.")
    if not (config.auth_header_value or config.is_local):
        raise CallError("no session")


def _shake_hands(client: httpx.Client, config: TavilyConfig, until: float) -> dict[str, str]:
    """Performs the MCP handshake, and returns the auth and session headers for every later request."""
    name, key = config.auth_header_name, config.auth_header_value
    credentials = [{name: key} if key else {}]
    if key and " " not in key and name.lower() == "authorization":
        credentials.append({name: f"Bearer {key}"})

    async def post(headers: rpc.Headers, body: Mapping[str, Any]) -> Reply:
        return _post(client, config, headers, body, until)

    try:
        rpc.open_session(post, "tavily-mcp", credentials).send(None)  # `post` never pauses, so no event loop is needed
    except StopIteration as finished:
        reply, headers = finished.value
    _successful(reply)
    return dict(headers)


def _post(
    client: httpx.Client, config: TavilyConfig, session: Mapping[str, str], body: Mapping[str, Any], until: float
) -> Reply:
    headers = {**session, "content-type": "application/json"}
    seconds, content = max(until - time.monotonic(), 0.001), bytearray()
    with client.stream("POST", config.url, content=json.dumps(body), headers=headers, timeout=seconds) as response:
        for chunk in response.iter_bytes():
            content += chunk
            # Enforce the overall deadline: httpx's timeout is per read, so keep-alives could extend it forever.
            if time.monotonic() > until:
                raise httpx.ReadTimeout("")
            if len(content) > _MAX_REPLY_BYTES:
                raise CallError("the reply is over the limit of 64 MiB")
    if len(key := config.auth_header_value.removeprefix("Bearer ")) >= 8:  # redact the key if the server echoes it
        content = content.replace(key.encode(), REDACTED.encode())
    return Reply(response.status_code, bytes(content), dict(response.headers.items()))


def _successful(reply: Reply) -> Reply:
    if not 200 <= reply.status < 300:
        raise CallError(read_complaint(reply).summary)
    return reply
