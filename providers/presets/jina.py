"""Jina's search API. It bills by tokens, so it is not asked for the pages' text."""

from providers.declared.adapter import NO_LIST_PRICE, Declared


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
        "max_hits": 20,
    }
    response = {"results": "data", "title": "title", "url": "url", "snippet": "description", "published": "date"}
