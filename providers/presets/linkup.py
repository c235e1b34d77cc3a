"""Linkup's standard search. Its deep one costs ten times as much, and is not asked for."""

from providers.declared.adapter import Declared


class Linkup(Declared):
    kind = "linkup"
    label = "Linkup"
    base_url = "https://api.linkup.so/v1"
    key_page = "https://app.linkup.so"
    price = 0.00587
    request = {
        "path": "/search",
        "headers": {"Authorization": "Bearer {key}"},
        "json": {
            "q": "{query}",
            "depth": "standard",
            "outputType": "searchResults",
            "maxResults": "{max_results}",
            "fromDate": "{since}",
            "toDate": "{end_date}",
            "includeDomains": "{include_domains}",
            "excludeDomains": "{exclude_domains}",
        },
    }
    response = {
        "results": "results",
        "title": "name",
        "url": "url",
        "snippet": "content",
        "errors": [
            {"when": "error.code == 'SEARCH_QUERY_NO_RESULT'", "outcome": "empty"},
            {"when": "contains(['INSUFFICIENT_FUNDS_CREDITS', 'EXCEED_BUDGET_LIMIT'], error.code)", "outcome": "spent"},
            {"status": 403, "outcome": "rejected"},
        ],
    }
