"""One index of Meilisearch."""

from providers.declared.adapter import Declared


class Meilisearch(Declared):
    kind = "meilisearch"
    label = "Meilisearch"
    notice = "Set the option index. Its documents need title, url and content, or say where they are under Response."
    key_is_optional = True
    request = {
        "path": "/indexes/{options.index}/search",
        "headers": {"Authorization": "Bearer {key}"},
        "json": {
            "q": "{query}",
            "limit": "{max_results}",
            "offset": "{offset}",
            "attributesToCrop": ["content"],
            "cropLength": 60,
        },
    }
    response = {
        "results": "hits",
        "title": "title",
        "url": "url",
        "snippet": "_formatted.content",
        "content": "content",
        "published": "published",
        "errors": [{"status": 403, "outcome": "rejected"}],
    }
