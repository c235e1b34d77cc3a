"""A remote MCP server with tavily_mcp's `search` tool: a relay of Tavily, or another Bowen."""

import itertools
import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from cachetools import LRUCache

from providers.adapters.tavily import TavilySearch, read_hit, read_images, search_body, search_notes
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.parsing.markup import from_markdown, one_line
from providers.parsing.shapes import amount, read_hits, text
from providers.relay import loops, rpc
from providers.relay.text import extract_answer, has_form, parse_items
from providers.values import Endpoint, Found, Hit, Query

_HEADER_NAME = re.compile(r"[A-Za-z0-9_-]+")


class RelaySession(NamedTuple):
    headers: dict[str, str]
    is_bowen: bool


class TavilyMcp(TavilySearch):
    kind = "tavily_mcp"
    label = "The tavily_mcp server"
    base_url = ""
    timeout = 15.0
    filters = TavilySearch.filters - {"include_paths"}  # an upstream Bowen would reduce a path to its host
    notice = "It needs the server's MCP address, such as https://relay.example/api/mcp."

    def __init__(self) -> None:
        self._sessions: LRUCache[tuple[str, str, str], RelaySession] = LRUCache(1000)
        self._numbers = itertools.count(1)

    def check_options(self, options: Mapping[str, Any]) -> None:
        header = options.get("auth_header", "Authorization")
        if set(options) - {"auth_header"} or not (isinstance(header, str) and _HEADER_NAME.fullmatch(header)):
            raise ValueError('The only option is the header that carries the key: {"auth_header": "X-API-Key"}.')

    async def search(self, query: Query, endpoint: Endpoint, send: Send) -> Found:
        self.require_options(endpoint)
        query, notes = self._fit(query)
        # A relay's own defaults are unknown, so Bowen's are spelt out.
        arguments = {"topic": "general", "search_depth": "basic", "include_answer": False} | search_body(query)
        header = endpoint.options.get("auth_header", "Authorization").lower()
        known = (endpoint.base_url, header, endpoint.key)
        for _ in range(2):
            session = self._sessions.get(known) or await self._shake_hands(endpoint, header, send)
            self._sessions[known] = session
            via = {loops.VIA: [*loops.passed(query.extras), loops.THIS_PROCESS]} if session.is_bowen else {}
            body = rpc.tool_call(next(self._numbers), "search", arguments | via)
            reply = await send(Call("POST", endpoint.base_url, session.headers, json=body))
            if not rpc.lost_session(reply):
                break
            self._sessions.pop(known, None)
        found = await self.parse_or_raise(reply, lambda reply: self.parse(reply, query))
        found.notes[:0] = notes + search_notes(query)
        return found

    async def _shake_hands(self, endpoint: Endpoint, header: str, send: Send) -> RelaySession:
        async def post(headers: rpc.Headers, body: Mapping[str, Any]) -> Reply:
            return await send(Call("POST", endpoint.base_url, headers, json=body))

        # Most servers want the scheme before the key, and some want the key alone.
        schemes = ("Bearer ", "") if header == "authorization" else ("",)
        reply, headers = await rpc.open_session(post, "bowen", [{header: each + endpoint.key} for each in schemes])
        name = await self.parse_or_raise(
            reply, lambda reply: text((rpc.result_of(reply).get("serverInfo") or {}).get("name"))
        )
        return RelaySession(headers, name.startswith("bowen"))

    def parse(self, reply: Reply, query: Query) -> Found:
        result = rpc.tool_result(rpc.result_of(reply))
        document = result.document
        if result.failed:
            status = int(amount(document, "status") or 0)
            relayed = self.classify(Reply(status, json.dumps(document).encode())) if status >= 400 else None
            raise relayed or ProviderError(Outcome.OUTAGE, one_line(result.text) or "the tool failed")
        if "results" in document:
            hits = read_hits(document["results"], lambda row: read_hit(_in_tavilys_words(row), query))
            return Found(hits, text(document.get("answer")) or None, images=read_images(document))
        if not has_form(result.text):
            raise ValueError("the text is not a search's")
        hits = [
            Hit(item["title"], item["url"], from_markdown(re.sub(r"\n[ \t]+", "\n", item["snippet"])))
            for item in parse_items(result.text)
        ]
        return Found(hits, extract_answer(result.text) or None)


def _in_tavilys_words(row: Any) -> Any:
    """Renames the fields of a result from another Bowen to Tavily's."""
    if "snippet" not in row:
        return row
    names = {"content": "snippet", "raw_content": "content", "published_date": "published", "score": "provider_score"}
    return row | {tavilys: row.get(bowens) for tavilys, bowens in names.items()}
