"""A wiki that runs MediaWiki. Its address is the folder that holds `api.php`."""

from providers.declared.adapter import Declared


class MediaWiki(Declared):
    kind = "mediawiki"
    label = "MediaWiki"
    notice = "Its address is the folder that holds api.php, such as https://en.wikipedia.org/w."
    key_is_optional = True
    request = {
        "path": "/api.php",
        "headers": {"Authorization": "Bearer {key}"},
        "params": {
            "action": "query",
            "format": "json",
            "formatversion": "2",
            "generator": "search",
            "gsrsearch": "{query}",
            "gsrwhat": "text",
            "gsrprop": "snippet|timestamp",
            "gsrlimit": "{max_results}",
            "gsroffset": "{offset}",
            "prop": "info",
            "inprop": "url",
        },
        "max_query_chars": 300,
    }
    response = {
        "results": "sort_by(query.pages, &index)",
        "title": "title",
        "url": "fullurl",
        "snippet": "snippet",
        "published": "timestamp",
        "markup": "html",
        "errors": [
            {"when": "batchcomplete && !(query.pages)", "outcome": "empty"},
            {"when": "error.code == 'ratelimited'", "outcome": "throttled"},
            {"status": 200, "when": "error", "outcome": "refused"},
        ],
    }
