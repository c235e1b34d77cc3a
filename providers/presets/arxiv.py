"""arXiv's API, which answers in Atom."""

import re
from dataclasses import replace
from typing import Any

from providers.declared.adapter import Declared
from providers.exchange import Call, Reply
from providers.values import Endpoint, Query

_ATOM = "{http://www.w3.org/2005/Atom}"
_SYNTAX = re.compile(r'[()\[\]{}":?*^~\\]')


class Arxiv(Declared):
    kind = "arxiv"
    label = "arXiv"
    base_url = "https://export.arxiv.org"
    rate_limit = "20/min"  # as its terms of use ask
    timeout = 20.0
    request = {
        "path": "/api/query",
        "headers": {"Accept": "application/atom+xml"},
        "params": {
            "search_query": "{query}",
            "sortBy": "relevance",
            "start": "{offset}",
            "max_results": "{max_results}",
        },
        "topics": ["academic"],
    }
    response = {"results": "@", "title": "title", "url": "id", "snippet": "summary", "published": "published"}

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        """Builds the request without arXiv's syntax characters, since arXiv rejects an unmatched bracket or quote."""
        return super().build(replace(query, text=" ".join(_SYNTAX.sub(" ", query.text).split())), endpoint)

    def document(self, reply: Reply) -> Any:
        from xml.etree import ElementTree

        try:
            feed = ElementTree.fromstring(reply.body)
        except ElementTree.ParseError:
            raise ValueError("the reply is not XML") from None
        fields = ("id", "title", "summary", "published")
        entries = feed.findall(f"{_ATOM}entry")
        rows = [{name: " ".join(entry.findtext(_ATOM + name, "").split()) for name in fields} for entry in entries]
        is_an_error = feed.tag != f"{_ATOM}feed" or any("/api/errors" in row["id"] for row in rows)
        return None if is_an_error else rows
