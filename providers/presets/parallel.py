"""Parallel's search API."""

from providers.declared.adapter import Declared


class Parallel(Declared):
    kind = "parallel"
    label = "Parallel"
    base_url = "https://api.parallel.ai"
    key_page = "https://platform.parallel.ai"
    price = 0.005
    request = {
        "path": "/v1/search",
        "headers": {"x-api-key": "{key}"},
        "json": {
            "search_queries": ["{query}"],
            "mode": "{search_depth}",
            "advanced_settings": {
                "max_results": "{max_results}",
                "location": "{country}",
                "source_policy": {
                    "after_date": "{since}",
                    "include_domains": "{include_domains}",
                    "exclude_domains": "{exclude_domains}",
                },
            },
        },
        "max_hits": 20,
    }
    response = {
        "results": "results",
        "title": "title",
        "url": "url",
        "snippet": "excerpts",
        "published": "publish_date",
        "markup": "markdown",
    }
