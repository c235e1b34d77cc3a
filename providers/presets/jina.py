"""Jina's search API. It bills by tokens, so it is not asked for the pages' text."""

from math import ceil

from providers.declared.adapter import NO_LIST_PRICE, Declared
from providers.exchange import Reply
from providers.languages import GOOGLE_LANGUAGES
from providers.values import Found, Query

_HITS_A_CREDIT = 10  # a credit stands for the 10,000 tokens that each started ten results cost


class Jina(Declared):
    kind = "jina"
    label = "Jina"
    base_url = "https://s.jina.ai"
    key_page = "https://jina.ai"
    notice = NO_LIST_PRICE
    request = {
        "path": "/",
        "headers": {"Authorization": "Bearer {key}", "X-Respond-With": "no-content"},
        "json": {"q": "{query}", "num": "{max_results}", "gl": "{country}", "hl": "{language}"},
        "values": {"language": GOOGLE_LANGUAGES},
        "max_hits": 20,
    }
    response = {
        "results": "data",
        "title": "title",
        "url": "url",
        "snippet": "description",
        "published": "date",
        # Its status 42206 is any failed assertion, so only the message tells that nothing was found.
        "errors": [{"status": 422, "when": "starts_with(message, 'No search results')", "outcome": "empty"}],
    }

    def credits(self, query: Query) -> float:
        return ceil(min(query.max_results, self.max_hits) / _HITS_A_CREDIT)

    def parse(self, reply: Reply, query: Query) -> Found:
        found = super().parse(reply, query)
        found.credits = min(ceil(len(found.hits) / _HITS_A_CREDIT), self.credits(query))
        return found
