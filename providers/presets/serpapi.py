"""SerpApi's API for Google's results."""

from providers.declared.adapter import NO_LIST_PRICE, Declared
from providers.languages import GOOGLE_LANGUAGES


class SerpApi(Declared):
    kind = "serpapi"
    label = "SerpApi"
    base_url = "https://serpapi.com"
    key_page = "https://serpapi.com/manage-api-key"
    notice = NO_LIST_PRICE
    timeout = 20.0
    request = {
        "path": "/search",
        "params": {
            "engine": "google",
            "q": "{query}",
            "start": "{offset}",
            "tbm": "{topic}",
            "tbs": "cdr:1,cd_min:{first_day:%m/%d/%Y},cd_max:{last_day:%m/%d/%Y}",
            "gl": "{country:lower}",
            "hl": "{language}",
            "safe": "{safe_search}",
            "api_key": "{key}",
        },
        "values": {
            "topic": {"news": "nws"},
            "language": GOOGLE_LANGUAGES,
            "safe_search": {"off": "off", "moderate": "active", "strict": "active"},
        },
        "site_operators": True,
        "max_hits": 10,
    }
    response = {
        "results": "not_null(organic_results, news_results)",
        "title": "title",
        "url": "link",
        "snippet": "snippet",
        "published": "date",
        "errors": [
            {"status": 200, "when": "contains(error, 'any results')", "outcome": "empty"},
            {"status": 429, "when": "contains(error, 'run out of searches')", "outcome": "spent"},
        ],
    }
