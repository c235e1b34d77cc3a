"""Ollama's hosted web search."""

from providers.declared.adapter import NO_LIST_PRICE, Declared


class Ollama(Declared):
    kind = "ollama"
    label = "Ollama web search"
    base_url = "https://ollama.com"
    key_page = "https://ollama.com/settings/keys"
    notice = NO_LIST_PRICE
    request = {
        "path": "/api/web_search",
        "headers": {"Authorization": "Bearer {key}"},
        "json": {"query": "{query}", "max_results": "{max_results}"},
        "max_hits": 10,
    }
    response = {"results": "results", "title": "title", "url": "url", "snippet": "content", "content": "content"}
