"""SearchApi's API for Google's results."""

from providers.declared.adapter import NO_LIST_PRICE, Declared


class SearchApi(Declared):
    kind = "searchapi"
    label = "SearchAPI"
    base_url = "https://www.searchapi.io"
    key_page = "https://www.searchapi.io"
    notice = NO_LIST_PRICE
    timeout = 20.0
    request = {
        "path": "/api/v1/search",
        "headers": {"Authorization": "Bearer {key}"},
        "params": {
            "engine": "google",
            "q": "{query}",
            "page": "{page}",
            "time_period": "last_{time_range}",
            "time_period_min": "{start_date:%m/%d/%Y}",
            "time_period_max": "{end_date:%m/%d/%Y}",
            "gl": "{country:lower}",
            "hl": "{language}",
            "safe": "{safe_search}",
        },
        "values": {"safe_search": {"off": "off", "moderate": "active", "strict": "active"}},
        "site_operators": True,
        "max_hits": 10,
    }
    response = {
        "results": "organic_results",
        "title": "title",
        "url": "link",
        "snippet": "snippet",
        "published": "date",
        "errors": [
            {"status": 200, "when": "contains(error, 'any results')", "outcome": "empty"},
            {"status": 429, "when": "contains(error, 'all of the searches')", "outcome": "spent"},
        ],
    }
