"""Parallel's free tier: the search tool of its MCP server."""

from collections.abc import Mapping
from typing import Any

from pagetext.dates import published
from providers.adapters.free_tier import FreeMcpTier
from providers.exchange import Reply
from providers.parsing.markup import from_markdown
from providers.parsing.shapes import read_hits, text
from providers.query_text import shorten
from providers.values import Endpoint, Found, Hit, Query

_MAX_KEYWORD_CHARS = 200


class ParallelFree(FreeMcpTier):
    kind = "parallel_free"
    label = "Parallel's free tier"
    keyed_kind = "parallel"
    base_url = "https://search.parallel.ai"
    tool = "web_search"
    max_hits = 10

    def arguments(self, query: Query, endpoint: Endpoint) -> Mapping[str, Any]:
        keywords = shorten(query.text, _MAX_KEYWORD_CHARS, self.max_query_words)
        # Parallel counts the allowance by session, so an install has only one.
        return {"objective": query.text, "search_queries": [keywords], "session_id": endpoint.install_id}

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(row: Any) -> Hit:
            snippet = from_markdown("\n".join(map(text, row.get("excerpts") or ())))
            return Hit(text(row.get("title")), row["url"], snippet, published(row.get("publish_date"), query.today))

        return Found(read_hits(self.tool_result(reply).document["results"], read))
