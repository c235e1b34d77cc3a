"""Kagi's search API."""

from providers.declared.adapter import Declared


class Kagi(Declared):
    kind = "kagi"
    label = "Kagi"
    base_url = "https://kagi.com/api/v1"
    key_page = "https://kagi.com/api"
    price = 0.012
    request = {
        "path": "/search",
        "headers": {"Authorization": "Bearer {key}"},
        "json": {
            "query": "{query}",
            "workflow": "{topic}",
            "limit": "{max_results}",
            "filters": {"region": "{country}", "after": "{since}", "before": "{end_date}"},
            "lens": {"sites_included": "{include_domains}", "sites_excluded": "{exclude_domains}"},
        },
        "values": {"topic": {"general": "search", "news": "news"}},
    }
    response = {
        "results": "data.search || data.news",
        "title": "title",
        "url": "url",
        "snippet": "snippet",
        "published": "time",
        "markup": "html",
        "errors": [
            {"when": "(errors || error)[?code == 'general.invalid_token']", "outcome": "rejected"},
            {"status": 200, "when": "meta && !(data.search || data.news)", "outcome": "empty"},
        ],
    }
