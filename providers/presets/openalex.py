"""OpenAlex's index of scholarly works."""

import re
from dataclasses import replace
from typing import Any

from providers.declared.adapter import Declared
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.values import Endpoint, Query

_WILDCARDS = re.compile(r"[?*]")


class OpenAlex(Declared):
    kind = "openalex"
    label = "OpenAlex"
    base_url = "https://api.openalex.org"
    key_page = "https://openalex.org/settings/api"
    price = 0.001
    request = {
        "path": "/works",
        "headers": {"Authorization": "Bearer {key}"},
        "params": {
            "search": "{query}",
            "filter": "from_publication_date:{first_day},to_publication_date:{last_day}",
            "select": "id,doi,display_name,publication_date,relevance_score,abstract_inverted_index",
            "per-page": "{max_results}",
            "page": "{page}",
        },
        "topics": ["academic"],
        "max_query_chars": 1500,
    }
    response = {
        "results": "results",
        "title": "display_name",
        "url": "doi || id",
        "snippet": "abstract",
        "published": "publication_date",
        "score": "relevance_score",
        "markup": "html",
    }

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        """Builds the request without `?` and `*`, which OpenAlex reads as wildcards and refuses."""
        text = " ".join(_WILDCARDS.sub(" ", query.text).split())
        if not text:  # an empty search would list every work
            raise ProviderError(Outcome.REFUSED, "the query has no word to search for")
        return super().build(replace(query, text=text), endpoint)

    def document(self, reply: Reply) -> Any:
        """The reply, with each work's `abstract` rebuilt from OpenAlex's index of word positions."""
        document = reply.json()
        for work in document["results"]:
            places = work.get("abstract_inverted_index") or {}
            work["abstract"] = " ".join(
                word for _, word in sorted((at, word) for word in places for at in places[word])
            )
        return document
