"""Exa's free tier: the search tool of its MCP server, which answers in text."""

import re
from collections.abc import Mapping
from typing import Any

from pagetext.dates import published
from providers.adapters.free_tier import FreeMcpTier
from providers.errors import Outcome, ProviderError
from providers.exchange import Reply
from providers.parsing.markup import from_markdown
from providers.values import Endpoint, Found, Hit, Query

# A page's text can hold a rule of its own, so only a rule before a whole header starts a record.
_HEADER = re.compile(
    r"(?:\A|\n\n---\n\n)Title: (.*)\nURL: (\S+)\nPublished: (.*)(?:\nAuthor: .*)?(?:\nHighlights:\n|\nText: )?"
)
_MISSING = "N/A"
_NOTHING_FOUND = "No search results found"


class ExaFree(FreeMcpTier):
    kind = "exa_free"
    label = "Exa's free tier"
    keyed_kind = "exa"
    base_url = "https://mcp.exa.ai"
    tool = "web_search_exa"
    rate_limit = "2/s"
    filters = frozenset({"topic"})

    def arguments(self, query: Query, endpoint: Endpoint) -> Mapping[str, Any]:
        text = f"category:news {query.text}" if query.topic == "news" else query.text
        return {"query": text, "numResults": min(query.max_results, self.max_hits)}

    def parse(self, reply: Reply, query: Query) -> Found:
        text = self.tool_result(reply).text
        if text.startswith(_NOTHING_FOUND):
            return Found([])
        if not _HEADER.match(text):
            raise ValueError("the text is not a search's")
        # Exa does not escape a page's text, so only their number can show that some records are imitations.
        if len(_HEADER.findall(text)) > min(query.max_results, self.max_hits):
            raise ProviderError(Outcome.REFUSED, "it gave more results than were asked for, so a page may pose as one")
        parts = _HEADER.split(text)
        records = zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True)
        return Found(
            [
                Hit("" if title == _MISSING else title, url, from_markdown(body.strip()), published(day, query.today))
                for title, url, day, body in records
            ]
        )
